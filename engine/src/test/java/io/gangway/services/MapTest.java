package io.gangway.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gangway.Codecs;
import io.gangway.TestStores;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What {@code asMap} promises beyond the contract of a map. */
class MapTest extends StoreFixture {
    @Test
    void mergesAreAtomicAndDurable() {
        Task.inParallel(
                4,
                thread ->
                        IntStream.range(0, 200).forEach(i -> store.asMap(table).merge("hits", 1L, Long::sum)));
        crash();

        assertThat(get("hits")).isEqualTo(800);
    }

    @Test
    void arraysAreComparedAndOrderedByTheirContent() {
        ConcurrentNavigableMap<byte[], byte[]> map = store.asMap(store.table("raw"));
        map.put(new byte[] {-1}, new byte[] {1});
        map.put(new byte[] {1}, new byte[] {2});

        assertThat(map.firstKey()).containsExactly(1);
        assertThat(map.comparator().compare(new byte[] {1}, new byte[] {-1})).isNegative();
        assertThat(map.replace(new byte[] {-1}, new byte[] {1}, new byte[] {3})).isTrue();
        assertThat(map.values().remove(new byte[] {3})).isTrue();
        assertThat(map.remove(new byte[] {1}, new byte[] {2})).isTrue();
        assertThat(map.isEmpty()).isTrue();
    }

    @Test
    void aValueInAnOlderEncodingCanStillBeReplaced() {
        store.put(store.table("names", Codecs.INT, Codecs.STRING), 1, " old ");
        ConcurrentMap<Integer, String> map =
                store.asMap(store.table("names", Codecs.INT, Codecs.STRING.map(Function.identity(), String::strip)));

        assertThat(map.replace(1, map.get(1), "new")).isTrue();
    }

    @Test
    void onlyAWriteMakesAKeyPermanent() {
        store.put(table, "a", 1L, Duration.ofDays(1));

        store.asMap(table).putIfAbsent("a", 2L);
        assertThat(store.expiry(table, "a")).isNotNull();
        store.asMap(table).compute("a", (key, value) -> value);
        assertThat(store.expiry(table, "a")).isNull();
    }

    @Test
    void iteratorsAndStreamsHoldNothingAndOutliveChanges() {
        putAll("a", "b", "c");
        Iterator<String> keys = store.asMap(table).keySet().iterator();
        assertThat(keys.next()).isEqualTo("a");
        assertThat(TestStores.engine(store).state().views().pins()).isEmpty();

        List<String> seen = store.asMap(table).keySet().stream()
                .peek(key -> store.delete(table, "c"))
                .toList();

        assertThat(seen).containsExactly("a", "b");
        assertThat(keys).toIterable().containsExactly("b");
    }

    @Test
    void putAllIsOneTransaction() {
        Map<String, Long> entries = new TreeMap<>(Map.of("a", 1L, "z", 2L));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> store.asMap(table).headMap("m").putAll(entries));

        assertThat(contents()).isEmpty();
    }
}
