package io.gangway;

import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.io.Concurrently;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Compaction where it has the hardest time. */
class CompactionTest extends StoreFixture {
    @Test
    void itGivesBackTheSpaceBetweenLargeValues() {
        Table<Integer, byte[]> blobs = store.table("blobs", Codecs.INT, Codecs.BYTES);
        store.update(tx -> IntStream.range(0, 600).forEach(key -> tx.put(blobs, key, value(key))));
        store.checkpoint();
        store.update(tx -> IntStream.range(0, 300).forEach(half -> tx.delete(blobs, 2 * half)));

        store.compact();

        assertThat(store.stats().fileBytes()).isLessThan(store.stats().liveBytes() * 6 / 5);
        crash();
        store.verify();
        assertThat(store.scan(store.table("blobs", Codecs.INT, Codecs.BYTES), Range.all()).stream())
                .hasSize(300)
                .allMatch(row -> Arrays.equals(row.getValue(), value(row.getKey())));
    }

    private static byte[] value(int key) {
        return noise(key, key % 2 == 0 ? 8000 : 12_000);
    }

    @Test
    void twoAtOnceEndWhileCheckpointsFollowEachOther() {
        reopen(options.writeBufferBytes(256 << 10));
        Rows rows = Rows.of(store, 20_000, 200).write(0);
        AtomicBoolean done = new AtomicBoolean();
        List<Task<Void>> writers = Task.start(2, thread -> {
            SplittableRandom random = new SplittableRandom(thread);
            byte[] value = new byte[200];
            while (!done.get()) {
                try (Transaction tx = store.begin()) {
                    random.ints(50, 0, rows.count()).forEach(key -> tx.put(rows.table(), key, value));
                    tx.commit(Durability.DEFERRED);
                }
            }
        });
        long loaded = store.stats().checkpoints();
        Concurrently.awaitThat(() -> store.stats().checkpoints() > loaded + 2);
        long before = store.stats().checkpoints();

        try {
            Task.inParallel(2, thread -> store.compact());
            assertThat(store.stats().checkpoints() - before).isLessThan(200);
        } finally {
            done.set(true);
        }

        writers.forEach(Task::join);
        store.verify();
    }
}
