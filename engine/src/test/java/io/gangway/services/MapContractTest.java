package io.gangway.services;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ConcurrentNavigableMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringSortedMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import io.gangway.Codecs;
import io.gangway.Store;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;
import junit.framework.TestResult;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Guava's suite for concurrent navigable maps, with the suites that it derives for every view. */
class MapContractTest {
    private static Store store;

    @BeforeAll
    static void open() {
        store = Store.openTemporary();
    }

    @AfterAll
    static void close() {
        store.close();
    }

    /** The suite has tens of thousands of cases, too many to report one by one. */
    @Test
    void passesGuavasSuite() {
        TestResult result = new TestResult();
        ConcurrentNavigableMapTestSuiteBuilder.using(new Maps())
                .named("asMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE,
                        CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionSize.ANY)
                .createTestSuite()
                .run(result);

        assertThat(Stream.of(result.errors(), result.failures())
                        .flatMap(found -> Collections.list(found).stream())
                        .limit(10))
                .isEmpty();
        assertThat(result.runCount()).isGreaterThan(10_000);
        System.out.println(result.runCount() + " cases passed");
    }

    private static final class Maps extends TestStringSortedMapGenerator {
        /** A case uses a few maps at once at most, so the tables can be used in turn. */
        private static final int TABLES = 16;

        private int made;

        @Override
        protected SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
            SortedMap<String, String> map =
                    store.asMap(store.table("map " + made++ % TABLES, Codecs.STRING, Codecs.STRING));
            map.clear();
            Stream.of(entries).forEach(entry -> map.put(entry.getKey(), entry.getValue()));
            return map;
        }
    }
}
