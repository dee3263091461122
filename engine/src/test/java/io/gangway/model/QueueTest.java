package io.gangway.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Durability;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Snapshot;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.testing.Seeds;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever lets a reader jump over deleted keys must never let it jump over a live one. */
class QueueTest extends StoreFixture {
    private Table<Long, Long> queue;

    static LongStream seeds() {
        return Seeds.first(4);
    }

    @BeforeEach
    void create() {
        queue = store.table("queue", Codecs.LONG, Codecs.LONG);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theHeadIsRightDespitePutsBehindItAndForOldSnapshots(long seed) {
        Random random = new Random(seed);
        long sign = seed % 2 == 0 ? 1 : -1;
        NavigableSet<Long> model = new TreeSet<>();
        Map<Snapshot, NavigableSet<Long>> snapshots = new HashMap<>();
        for (long step = 1; step <= 6000; step++) {
            try (Transaction tx = store.begin()) {
                long key = sign * (random.nextInt(50) == 0 ? random.nextLong(step) : step);
                if (step % 1000 < 300 || random.nextBoolean()) {
                    tx.put(queue, key, key);
                    model.add(key);
                }
                if (step % 1000 >= 300 && !model.isEmpty()) {
                    tx.delete(queue, sign > 0 ? model.pollFirst() : model.pollLast());
                }
                assertEnds(tx, model, key);
                tx.commit(Durability.DEFERRED);
            }
            long bound = sign * random.nextLong(step);
            assertEnds(store, model, bound);
            if (step % 20 == 0) {
                snapshots.forEach((snapshot, past) -> assertEnds(snapshot, past, bound));
            }
            if (random.nextInt(700) == 0) {
                snapshots.put(store.snapshot(), new TreeSet<>(model));
            }
            if (random.nextInt(1500) == 0) {
                store.checkpoint();
            }
        }
    }

    @Test
    void deletesThatWereRolledBackHideNothing() {
        store.update(tx -> LongStream.range(0, 500).forEach(key -> tx.put(queue, key, key)));
        try (Transaction tx = store.begin()) {
            LongStream.range(0, 499).forEach(key -> tx.delete(queue, head(tx)));
        }
        assertThat(head(store)).isZero();
    }

    @Test
    void aQueueThatIsConsumedByRangeDeletesKeepsItsHead() {
        store.update(tx -> LongStream.range(0, 3000).forEach(key -> tx.put(queue, key, key)));
        store.checkpoint();
        Snapshot before = store.snapshot();
        for (long key = 0; key < 500; key++) {
            assertThat(head(store)).isEqualTo(key);
            Range<Long> taken = Range.between(key, key + 1);
            store.update(tx -> tx.deleteRange(queue, taken));
        }
        store.put(queue, 250L, 0L);
        assertThat(head(store)).isEqualTo(250);
        assertThat(head(before)).isZero();
    }

    @Test
    void competingConsumersTakeEachMessageOnce() {
        Queue<Long> taken = new ConcurrentLinkedQueue<>();
        Task.inParallel(6, thread -> {
            for (long i = 0; i < 400; i++) {
                store.put(queue, thread * 1000 + i, i);
                taken.add(store.compute(tx -> {
                    long head = head(tx);
                    tx.delete(queue, head);
                    return head;
                }));
            }
        });
        assertThat(new TreeSet<>(taken)).hasSize(2400);
        assertThat(head(store)).isNull();
    }

    private void assertEnds(ReadAccess reader, NavigableSet<Long> model, long bound) {
        assertThat(head(reader)).isEqualTo(model.ceiling(Long.MIN_VALUE));
        assertThat(keyOf(reader.last(queue, Range.all()))).isEqualTo(model.floor(Long.MAX_VALUE));
        assertThat(keyOf(reader.first(queue, Range.from(bound)))).isEqualTo(model.ceiling(bound));
        assertThat(keyOf(reader.last(queue, Range.before(bound)))).isEqualTo(model.lower(bound));
    }

    private Long head(ReadAccess reader) {
        return keyOf(reader.first(queue, Range.all()));
    }

    private static Long keyOf(Map.Entry<Long, Long> entry) {
        return entry == null ? null : entry.getKey();
    }
}
