package io.gangway;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.testing.Seeds;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A checkpoint overwrites values of equal length in a copy of their leaf, until a change alters its layout. */
class OverwriteTest {
    private static final int KEYS = 4000;

    static LongStream seeds() {
        return Seeds.first(3);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theNewTreeHasTheChangesAndTheOldOneDoesNot(long seed, @TempDir Path directory) {
        Random random = new Random(seed);
        Map<Integer, String> model = new TreeMap<>();
        try (Store store = Store.open(directory)) {
            Table<Integer, String> table = store.table("t", Codecs.INT, Codecs.STRING);
            for (int round = 0; round < 8; round++) {
                Map<Integer, String> before = new TreeMap<>(model);
                try (Snapshot snapshot = store.snapshot();
                        Transaction tx = store.begin()) {
                    for (int i = round == 0 ? 3 * KEYS : random.nextInt(KEYS); i > 0; i--) {
                        int key = random.nextInt(KEYS);
                        int kind = random.nextInt(100);
                        if (kind == 0) {
                            tx.delete(table, key);
                            model.remove(key);
                        } else {
                            model.put(key, String.valueOf(round).repeat(kind == 1 ? 5000 : kind == 2 ? 41 : 40));
                            tx.put(table, key, model.get(key));
                        }
                    }
                    tx.commit();
                    store.checkpoint();
                    store.verify();
                    assertThat(entries(store, table)).isEqualTo(model);
                    assertThat(entries(snapshot, table)).isEqualTo(before);
                }
            }
        }
    }

    private static Map<Integer, String> entries(ReadAccess reads, Table<Integer, String> table) {
        try (Cursor<Integer, String> cursor = reads.scan(table, Range.all())) {
            return cursor.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        }
    }
}
