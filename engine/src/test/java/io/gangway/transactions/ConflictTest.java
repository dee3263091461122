package io.gangway.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.Isolation;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ConflictTest extends StoreFixture {
    private static final int OPTIMISTIC_ATTEMPTS = 4;

    @Test
    void aConflictNamesTheTableAndTheKeyAndRollsBack() {
        Transaction tx = reading("contested");
        tx.put(table, "other", 1L);
        put("contested", 1);
        assertConflicts(tx::commit).hasMessageContainingAll(TABLE, "contested");
        assertThatIllegalStateException().isThrownBy(() -> tx.get(table, "other"));
        assertThat(get("other")).isNull();
    }

    @Test
    void aConflictIsFoundAcrossCheckpoints() {
        Transaction tx = reading("a");
        store.checkpoint();
        put("a", 1);
        store.checkpoint();
        put("unrelated", 1);
        store.checkpoint();
        assertWriteConflicts(tx);
    }

    @Test
    void aKeyThatCameAndWentConflicts() {
        Transaction tx = reading("a");
        put("a", 1);
        store.delete(table, "a");
        assertWriteConflicts(tx);
    }

    @Test
    void onlyTheVisitedPartOfARangeConflicts() {
        putAll("b", "d", "f");
        Transaction forward = store.begin();
        Transaction backward = store.begin();
        forward.first(table, Range.all());
        backward.last(table, Range.all());
        putAll("b\0", "e");
        forward.put(table, "c", 1L);
        backward.put(table, "c", 1L);
        forward.commit();
        backward.commit();
    }

    @Test
    void aPhantomInTheGapThatACursorCrossedConflicts() {
        putAll("d");
        Transaction forward = store.begin();
        Transaction backward = store.begin();
        forward.scan(table, Range.all()).next();
        backward.scanReverse(table, Range.all()).next();
        putAll("a", "z");
        assertWriteConflicts(forward);
        assertWriteConflicts(backward);
    }

    @Test
    void aRangeDeleteCountsAsAWrite() {
        putAll("b");
        Transaction point = reading("b");
        Transaction range = store.begin();
        range.first(table, Range.all());
        Transaction blind = store.begin(Isolation.SNAPSHOT);
        blind.put(table, "b", 1L);
        store.update(tx -> tx.deleteRange(table, Range.between("a", "c")));
        assertWriteConflicts(point);
        assertWriteConflicts(range);
        assertConflicts(blind::commit);
    }

    @Test
    void aRangeDeleteUnderSnapshotConflictsWithAnyChangeInside() {
        Transaction tx = store.begin(Isolation.SNAPSHOT);
        tx.deleteRange(table, Range.between("a", "c"));
        put("b", 1);
        assertConflicts(tx::commit);
    }

    @Test
    void aSerializableRangeDeleteIsBlindAndTakesLaterKeysToo() {
        Transaction tx = store.begin();
        tx.deleteRange(table, Range.between("a", "c"));
        putAll("b", "c");
        tx.commit();
        assertThat(contents()).containsOnlyKeys("c");
    }

    @Test
    void aDropCountsAsAWrite() {
        Table<String, Long> doomed = store.table("doomed", Codecs.STRING, Codecs.LONG);
        store.put(doomed, "a", 1L);
        Transaction tx = store.begin();
        tx.get(doomed, "a");
        store.dropTable("doomed");
        assertWriteConflicts(tx);
    }

    @Test
    void writesToAnUnloggedTableConflictLikeAnyOthers() {
        Transaction tx = store.begin();
        tx.get(scratch(), "a");
        store.put(scratch(), "a", 1L);
        assertWriteConflicts(tx);
    }

    @Test
    void updateRunsItsWorkAgainAfterAConflict() {
        AtomicInteger runs = new AtomicInteger();
        long result = store.compute(tx -> {
            long seen = tx.getOrDefault(table, "a", 0L);
            if (runs.incrementAndGet() == 1) {
                Task.run(() -> put("a", 5)).join();
            }
            tx.put(table, "a", seen + 1);
            return seen;
        });
        assertThat(result).isEqualTo(5);
        assertThat(runs).hasValue(2);
    }

    @Test
    void updateRollsBackAndRethrowsWhatItsWorkThrows() {
        Error failure = new Error("from the work");
        assertThatThrownBy(() -> store.update(tx -> {
                    tx.getForUpdate(table, "a");
                    tx.put(table, "a", 1L);
                    throw failure;
                }))
                .isSameAs(failure);
        put("b", 1);
        assertThat(store.begin().getForUpdate(table, "a")).isNull();
    }

    @Test
    void aSlowUpdateDoesNotStarveAmongFastWriters() {
        AtomicBoolean done = new AtomicBoolean();
        var writers = Task.start(3, thread -> {
            for (long i = 0; !done.get(); i++) {
                put("hot" + thread, i);
            }
        });
        try {
            Task.run(() -> store.update(tx -> {
                        int seen = keys(tx.scan(table, Range.all())).size();
                        LockSupport.parkNanos(20_000_000);
                        tx.put(table, "count", (long) seen);
                    }))
                    .join();
        } finally {
            done.set(true);
        }
        writers.forEach(Task::join);
        assertThat(get("count")).isNotNull();
    }

    @Test
    void noIncrementOfAHotKeyIsLost() {
        put("hot", 0);
        Task.inParallel(16, thread -> {
            for (int i = 0; i < 100; i++) {
                store.update(tx -> {
                    long seen = thread % 2 == 0 ? tx.get(table, "hot") : tx.getForUpdate(table, "hot");
                    tx.put(table, "hot", seen + 1);
                });
            }
        });
        assertThat(get("hot")).isEqualTo(1600);
    }

    @Test
    void aPlainPutAmongLocksAndStarvingUpdatesOnlyEverWaits() {
        Task.inParallel(12, thread -> {
            for (int i = 0; i < 200; i++) {
                String key = "hot" + i % 2;
                if (thread % 3 == 0) {
                    put(key, 0);
                } else {
                    store.update(tx -> {
                        tx.get(table, "hot0");
                        Thread.yield();
                        Long seen = thread % 3 == 1 ? tx.getForUpdate(table, key) : tx.get(table, key);
                        tx.put(table, key, seen == null ? 0 : seen + 1);
                        tx.put(table, "count", tx.getOrDefault(table, "count", 0L) + 1);
                    });
                }
            }
        });
        assertThat(get("count")).isEqualTo(8 * 200);
    }

    @Test
    void aStarvingUpdateDoesNotCostTheHolderOfALockItsCommit() {
        Transaction holder = writing("a");
        holder.getForUpdate(table, "a");
        Task<Void> update = starving(tx -> tx.put(table, "a", tx.getOrDefault(table, "a", 0L) + 1))
                .queued();
        holder.commit();
        update.join();
        assertThat(get("a")).isEqualTo(2);
    }

    @Test
    void anInterruptDoesNotFailAWriterThatAStarvingUpdateHoldsOff() {
        CompletableFuture<Void> holding = new CompletableFuture<>();
        CompletableFuture<Void> done = new CompletableFuture<>();
        Task<Void> update = starving(tx -> {
            holding.complete(null);
            done.join();
        });
        holding.join();
        Task<Boolean> writer = Task.call(() -> {
            Thread.currentThread().interrupt();
            put("a", 1);
            return Thread.interrupted();
        });
        writer.queued();
        done.complete(null);
        update.join();
        assertThat(writer.join()).isTrue();
    }

    /** Starts an update that loses until it holds other writers off, and then does some work. */
    private Task<Void> starving(Consumer<WriteAccess> work) {
        AtomicInteger attempts = new AtomicInteger();
        return Task.run(() -> store.update(tx -> {
            tx.put(table, "result", tx.getOrDefault(table, "contested", 0L));
            if (attempts.incrementAndGet() <= OPTIMISTIC_ATTEMPTS) {
                Task.run(() -> put("contested", attempts.get())).join();
            } else {
                work.accept(tx);
            }
        }));
    }

    private void assertWriteConflicts(Transaction tx) {
        tx.put(table, "result", 1L);
        assertConflicts(tx::commit);
    }
}
