package io.gangway.transactions;

import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Durability;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.view.Gaps;
import io.gangway.testing.StoreFixture;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Work whose cost must not grow with its history. Each key that is stepped over is copied, so allocation shows it. */
class ScalingTest extends StoreFixture {
    private Table<Long, Long> numbers;
    private long sequence;

    @BeforeEach
    void openWithRoom() {
        reopen(options.writeBufferBytes(256 * MIB).maxLogBytes(1024 * MIB));
        numbers = store.table("numbers", Codecs.LONG, Codecs.LONG);
    }

    @Test
    void lockingManyFreshKeys() {
        Transaction tx = store.begin();
        Runnable lockOne = () -> {
            long fresh = sequence++;
            defer(other -> other.put(numbers, fresh, fresh));
            assertThat(tx.getForUpdate(numbers, fresh)).isEqualTo(fresh);
        };
        long few = allocatedBy(500, lockOne);
        allocatedBy(5000, lockOne);

        assertThat(allocatedBy(500, lockOne)).isLessThan(3 * few);
    }

    @Test
    void aPriorityQueueWithBursts() {
        Runnable burst = () -> {
            add(0, 40);
            add(1, 1);
            take(0, 40);
            take(1, 1);
        };
        long few = allocatedBy(50, burst);
        allocatedBy(50, () -> {
            add(1, 1000);
            take(1, 1000);
        });

        assertThat(allocatedBy(50, burst)).isLessThan(3 * few);
    }

    @Test
    void takingManyEntriesBehindALockedOne() {
        add(0, 3000);
        try (Transaction holder = store.begin();
                Transaction tx = store.begin()) {
            takeLocked(holder, Range.all());

            assertSteady(() -> takeLocked(tx, Range.all()));
        }
    }

    @Test
    void takingManyEntriesFromTwoRangesInTurnBesideAProducer() {
        add(0, 3000);
        add(1, 3000);
        try (Transaction tx = store.begin()) {
            assertSteady(() -> {
                takeLocked(tx, Range.between(0L, 1L << 48));
                takeLocked(tx, Range.between(1L << 48, 2L << 48));
                add(1, 1);
            });
        }
    }

    @Test
    void takingManyEntriesBetweenRollbacksToSavepoints() {
        add(0, 3000);
        try (Transaction tx = store.begin()) {
            assertSteady(() -> {
                Transaction.Savepoint before = tx.savepoint();
                takeLocked(tx, Range.all());
                before.rollback();
                tx.delete(numbers, tx.first(numbers, Range.all()).getKey());
            });
        }
    }

    private void takeLocked(Transaction tx, Range<Long> range) {
        tx.delete(numbers, tx.firstForUpdate(numbers, range).getKey());
    }

    private static void assertSteady(Runnable work) {
        long few = allocatedBy(100, work);
        allocatedBy(2000, work);

        assertThat(allocatedBy(100, work)).isLessThan(3 * few);
    }

    private static long allocatedBy(int times, Runnable work) {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        IntStream.range(0, times).forEach(time -> work.run());
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    @Test
    void insertsIntoARangeThatWasOnceEmptyLeaveNoGapsBehind() {
        Gaps gaps = new Gaps(() -> Long.MAX_VALUE);
        KeyRange all = KeyRange.ofTable(16);
        byte[] deleted = Keys.of(16, bytes(200));
        gaps.add(all, 1, part -> true);

        IntStream.range(0, 100).forEach(key -> gaps.cut(Keys.of(16, bytes(key, 1)), part -> part.contains(deleted)));

        byte[] between = Keys.of(16, bytes(50));
        assertThat(gaps.skip(between, Direction.FORWARD, 1)).isSameAs(between);
        assertThat(gaps.skip(deleted, Direction.FORWARD, 1)).isEqualTo(all.upper());
    }

    private void add(long priority, int count) {
        defer(tx -> IntStream.range(0, count).forEach(job -> tx.put(numbers, priority << 48 | sequence++, priority)));
    }

    private void take(long priority, int count) {
        defer(tx -> IntStream.range(0, count).forEach(job -> {
            Map.Entry<Long, Long> first = tx.first(numbers, Range.all());
            assertThat(first.getValue()).isEqualTo(priority);
            tx.delete(numbers, first.getKey());
        }));
    }

    private void defer(Consumer<Transaction> work) {
        try (Transaction tx = store.begin()) {
            work.accept(tx);
            tx.commit(Durability.DEFERRED);
        }
    }
}
