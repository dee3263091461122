package io.gangway.transactions;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.buffer.LargeCommit;
import io.gangway.engine.common.Layer;
import io.gangway.engine.state.StoreState;
import io.gangway.io.Concurrently;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits that become a layer of their own: with the fixture's buffer, those of a few thousand keys. */
class LargeCommitTest extends StoreFixture {
    private static final int KEYS = 2000;

    @Test
    void itLiesBetweenTheCommitsBeforeAndAfterItThroughCrashAndCheckpoint() {
        putAll("before", key(1), "gone");
        Snapshot earlier = store.snapshot();
        Transaction tx = large(1);
        tx.deleteRange(table, Range.prefix("gone"));
        tx.commit();
        put(key(2), 2);

        assertThat(layers()).hasAtLeastOneElementOfType(LargeCommit.class);
        assertThat(keys(earlier.scan(table, Range.all()))).containsExactly("before", "gone", key(1));
        for (Runnable event : List.<Runnable>of(() -> {}, this::crash, () -> store.checkpoint(), this::crash)) {
            event.run();
            assertThat(contents()).hasSize(KEYS + 1).containsEntry(key(1), 1L).containsEntry(key(2), 2L);
            assertThat(store.last(table, Range.before(key(0))).getKey()).isEqualTo("before");
        }
    }

    @Test
    void itIsInvisibleUntilItIsDurable() {
        holdFlushes();
        Task<Void> commit = Task.run(large(1)::commit);
        Concurrently.awaitThat(() -> layers().size() > 1);

        assertThat(get(key(1))).isNull();
        assertThat(contents()).isEmpty();
        release();
        commit.join();
        assertThat(contents()).hasSize(KEYS);
    }

    @Test
    void itsUnloggedWritesStayOutOfTheLog() {
        Table<String, Long> scratch = scratch();
        Transaction tx = large(1);
        tx.put(scratch, "a", 1L);
        tx.commit();
        assertThat(store.get(scratch, "a")).isEqualTo(1);

        crash();

        assertThat(contents()).hasSize(KEYS);
        assertThat(store.get(scratch(), "a")).isNull();
    }

    @Test
    void readersOfWhatItWroteConflictEvenOnceItIsMerged() {
        Transaction point = reading(key(7));
        Transaction range = store.begin();
        range.first(table, Range.from(key(KEYS - 1)));
        Transaction other = reading("other");
        large(1).commit();
        store.checkpoint();

        Stream.of(point, range, other).forEach(tx -> tx.put(table, "result", 1L));
        assertConflicts(point::commit).hasMessageContaining(key(7));
        assertConflicts(range::commit);
        other.commit();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLargeReadSetMeetsASmallWrite(boolean asRangeDelete) {
        Transaction tx = writing("result");
        IntStream.range(0, KEYS).forEach(number -> tx.get(table, key(number)));
        put("other", 1);
        store.update(other -> {
            if (asRangeDelete) {
                other.deleteRange(table, Range.between(key(7), key(8)));
            } else {
                other.put(table, key(7), 1L);
            }
        });

        assertConflicts(tx::commit).hasMessageContaining(key(7));
    }

    @Test
    void itWaitsForALockAndThenForAPreparedKey() {
        Transaction holder = store.begin();
        holder.getForUpdate(table, key(9));
        PreparedTransaction prepared = writing(key(5)).prepare(bytes(1));

        Task<Void> commit = Task.run(large(2)::commit).queued();
        holder.close();
        commit.blocked();
        prepared.commit();

        commit.join();
        assertThat(get(key(5))).isEqualTo(2);
    }

    @Test
    void aLargePreparedTransactionKeepsItsClaimsAndCommitsAsALayer() {
        reopen(options.lockTimeout(Duration.ofMillis(1)));
        Transaction tx = large(1);
        IntStream.range(0, KEYS).forEach(number -> tx.get(table, "read" + number));
        tx.prepare(bytes(1));

        for (Runnable event : List.<Runnable>of(() -> {}, this::crash, () -> store.checkpoint(), this::crash)) {
            event.run();
            assertConflicts(() -> put(key(5), 2)).hasMessageContaining("prepared");
            assertConflicts(() -> put("read5", 2));
            assertConflicts(large(2)::commit);
            put("free", 1);
        }
        store.checkpoint();
        store.prepared().get(0).commit();
        assertThat(layers()).hasAtLeastOneElementOfType(LargeCommit.class);
        put("read5", 2);
        crash();
        assertThat(contents()).hasSize(KEYS + 2);
    }

    @Test
    void aScanFindsItsKeysWhereAnEarlierOneFoundOnlyDeletes() {
        IntStream.range(0, 20).forEach(number -> store.delete(table, key(number)));
        assertThat(store.first(table, Range.all())).isNull();

        large(1).commit();

        assertThat(store.first(table, Range.all()).getKey()).isEqualTo(key(0));
    }

    @Test
    void manyCommitsAtOnceKeepToTheBufferAndTheLog() {
        Table<Integer, byte[]> blobs = store.table("blobs", Codecs.INT, Codecs.BYTES);
        for (int size : new int[] {60 * KIB, 600 * KIB}) {
            AtomicLong fullest = new AtomicLong();
            CyclicBarrier start = new CyclicBarrier(48);
            disk.faults().beforeEachCall(call -> fullest.accumulateAndGet(state().fillingBytes(), Math::max));
            List<Task<Integer>> writers = IntStream.range(0, start.getParties())
                    .mapToObj(number -> Task.call(() -> {
                        Transaction tx = store.begin();
                        tx.put(blobs, number, new byte[size]);
                        start.await();
                        tx.commit();
                        return number;
                    }))
                    .toList();
            writers.forEach(Task::join);

            assertThat(fullest.get()).isBetween((long) size, 2L * MIB);
            assertThat(logBytes()).isLessThanOrEqualTo(16 * MIB);
        }
    }

    private List<Layer> layers() {
        return state().views().current().layers();
    }

    private StoreState state() {
        return TestStores.engine(store).state();
    }

    private Transaction large(long value) {
        Transaction tx = store.begin();
        IntStream.range(0, KEYS).forEach(number -> tx.put(table, key(number), value));
        return tx;
    }

    private static String key(int number) {
        return "key" + (100_000 + number);
    }
}
