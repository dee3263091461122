package io.gangway.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.ConflictException;
import io.gangway.Isolation;
import io.gangway.Range;
import io.gangway.Transaction;
import io.gangway.testing.Seeds;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LockTest extends StoreFixture {
    @Test
    void writersOfALockedKeyWaitAndReadersDoNot() {
        Transaction holder = locking("a");
        List<Task<Void>> writers = List.of(
                Task.run(() -> put("a", 1)).queued(),
                Task.run(() -> store.update(tx -> tx.deleteRange(table, Range.before("b"))))
                        .queued());
        assertThat(get("a")).isNull();
        reading("a").commit();
        put("b", 1);
        holder.rollback();
        writers.forEach(Task::join);
    }

    @Test
    void putAndDeleteTakeNoLockBeforeCommit() {
        writing("a").delete(table, "b");
        locking("a").getForUpdate(table, "b");
        assertThat(writing("a").get(table, "a")).isEqualTo(1);
    }

    @Test
    void waitersGetTheLockInTheOrderTheyCame() {
        put("order", 0);
        Transaction holder = locking("order");
        List<Task<Void>> waiters = new ArrayList<>();
        for (int i = 1; i <= 6; i++) {
            int digit = i;
            Runnable append =
                    () -> store.update(tx -> tx.put(table, "order", tx.getForUpdate(table, "order") * 10 + digit));
            waiters.add(Task.run(append).queued());
        }
        holder.commit();
        long seenByLatecomer = locking("order").get(table, "order");
        waiters.forEach(Task::join);
        assertThat(seenByLatecomer).isEqualTo(123456);
    }

    @Test
    void aLockWaitTimesOutAndUpdateGivesUp() {
        reopen(options.lockTimeout(Duration.ofMillis(20)));
        locking("busy");
        AtomicInteger runs = new AtomicInteger();
        assertConflicts(() -> store.update(tx -> tx.put(table, "busy", (long) runs.incrementAndGet())))
                .hasMessageContainingAll(TABLE, "busy");
        assertThat(runs).hasValue(1);
        assertConflicts(() -> locking("busy"));
        assertConflicts(() -> put("busy", 1));
        assertConflicts(() -> store.dropTable(TABLE));
        assertThatThrownBy(writing("busy").commitAsync()::join).hasCauseInstanceOf(ConflictException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 6})
    void aDeadlockCostsOneTransactionAndNoTimeout(int size) {
        List<Transaction> ring = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            ring.add(locking("key" + i));
        }
        List<Throwable> failures = Task.start(size, i -> {
                    ring.get(i).getForUpdate(table, "key" + (i + 1) % size);
                    ring.get(i).commit();
                })
                .stream()
                .map(task -> catchThrowable(task::join))
                .filter(Objects::nonNull)
                .toList();
        assertThat(failures).singleElement().isInstanceOf(ConflictException.class);
    }

    @Test
    void aDeadlockBetweenCommitsIsBrokenToo() {
        Transaction first = locking("a");
        Transaction second = locking("b");
        first.put(table, "b", 1L);
        second.put(table, "a", 1L);
        Task<Void> waiter = Task.run(first::commit).queued();
        assertConflicts(second::commit).hasMessageContaining("eadlock");
        waiter.join();
    }

    @Test
    void rollbackFromAnotherThreadWakesALockWaitAndFreesItsLocks() {
        locking("a");
        Transaction victim = locking("b");
        Task<Long> waiter = Task.call(() -> victim.getForUpdate(table, "a")).queued();
        victim.rollback();
        assertThatThrownBy(waiter::join).isInstanceOfAny(IllegalStateException.class, ConflictException.class);
        put("b", 1);
    }

    @Test
    void closeFromAnotherThreadStopsACommitThatWaitsForALock() {
        Transaction holder = locking("a");
        Transaction victim = writing("a");
        Task<Void> waiter = Task.run(victim::commit).queued();
        victim.close();
        assertThatThrownBy(waiter::join).isInstanceOfAny(IllegalStateException.class, ConflictException.class);
        holder.rollback();
        assertThat(get("a")).isNull();
    }

    @Test
    void aCommitThatRacesARollbackTellsTheTruth() {
        for (int i = 0; i < 300; i++) {
            String key = "key" + i;
            Transaction tx = locking(key);
            tx.put(table, key, 1L);
            Task<Void> committer = Task.run(tx::commit);
            for (int spins = i * 20; spins > 0; spins--) {
                Thread.onSpinWait();
            }
            tx.close();
            boolean committed = catchThrowable(committer::join) == null;
            assertThat(locking(key).get(table, key) != null).isEqualTo(committed);
        }
    }

    @Test
    void anInterruptEndsALockWaitWithoutARetryAndStaysSet() {
        locking("a");
        AtomicInteger runs = new AtomicInteger();
        Task<Boolean> waiter = Task.call(() -> {
            assertConflicts(() -> store.update(tx -> tx.put(table, "a", (long) runs.incrementAndGet())));
            return Thread.currentThread().isInterrupted();
        });
        waiter.queued().interrupt();
        assertThat(waiter.join()).isTrue();
        assertThat(runs).hasValue(1);
    }

    @Test
    void closingTheStoreEndsEveryLockWait() {
        locking("a");
        Task<Void> waiter = Task.run(() -> put("a", 1)).queued();
        CompletableFuture<Void> async = writing("a").commitAsync();
        store.close();
        assertThatIllegalStateException().isThrownBy(waiter::join);
        assertThatThrownBy(async::join).hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void commitAsyncDoesNotBlockItsCallerForALock() {
        Transaction holder = locking("a");
        CompletableFuture<Void> future;
        try (Transaction tx = writing("a")) {
            future = tx.commitAsync();
        }
        assertThat(future).isNotDone();
        holder.rollback();
        future.join();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void closeCompletesAsynchronousCommitsThatNothingBlocksAnyMore() {
        Transaction holder = locking("a");
        List<CompletableFuture<Void>> futures =
                Stream.generate(() -> writing("a").commitAsync()).limit(1000).toList();
        holder.commit();
        store.close();
        futures.forEach(CompletableFuture::join);
        open();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void dropTableWaitsForLocks() {
        Transaction holder = locking("a");
        Task<Void> dropper = Task.run(() -> store.dropTable(TABLE)).queued();
        holder.put(table, "a", 1L);
        holder.commit();
        dropper.join();
        assertThat(store.tableNames()).isEmpty();
    }

    @Test
    void getForUpdateMovesTheSnapshotIfNothingReadHasChanged() {
        Transaction tx = reading("unchanged");
        put("b", 2);
        store.checkpoint();
        put("a", 1);
        assertThat(tx.getForUpdate(table, "a")).isEqualTo(1);
        assertThat(tx.get(table, "b")).isEqualTo(2);
        tx.put(table, "a", 3L);
        tx.commit();
    }

    @Test
    void anOpenCursorFollowsTheSnapshotWhenItMoves() {
        putAll("a", "c");
        Transaction tx = store.begin();
        var cursor = tx.scan(table, Range.all());
        cursor.next();
        putAll("b", "z");
        store.checkpoint();
        tx.getForUpdate(table, "z");
        assertThat(keys(cursor)).containsExactly("b", "c", "z");
    }

    @Test
    void getForUpdateOfAChangedKeyConflictsIfTheSnapshotCannotMove() {
        Transaction stale = reading("b");
        Transaction fixed = store.begin(Isolation.SNAPSHOT);
        putAll("a", "b");
        assertConflicts(() -> stale.getForUpdate(table, "a"));
        assertConflicts(() -> fixed.getForUpdate(table, "a"));
        put("a", 2);
    }

    static LongStream seeds() {
        return Seeds.first(1);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void locksTakenInAnyOrderExcludeEachOtherAndNeverHang(long seed) {
        AtomicIntegerArray holders = new AtomicIntegerArray(5);
        Task.inParallel(8, thread -> {
            Random random = new Random(seed * 100 + thread);
            for (int i = 0; i < 300; i++) {
                int[] wanted = random.ints(0, 5).distinct().limit(3).toArray();
                store.update(tx -> {
                    for (int key : wanted) {
                        tx.getForUpdate(table, "key" + key);
                    }
                    for (int key : wanted) {
                        assertThat(holders.incrementAndGet(key)).isOne();
                        Thread.onSpinWait();
                        holders.decrementAndGet(key);
                        tx.put(table, "key" + key, tx.getOrDefault(table, "key" + key, 0L) + 1);
                    }
                });
            }
        });
        assertThat(contents().values().stream().mapToLong(Long::longValue).sum())
                .isEqualTo(8 * 300 * 3);
    }

    @Test
    void theLoserOfTwoDropsKeepsNoLock() {
        Transaction holder = locking("a");
        List<Task<Void>> drops = List.of(
                Task.run(() -> store.dropTable(TABLE)).queued(),
                Task.run(() -> store.dropTable(TABLE)).queued());
        Task<Transaction> behind = Task.call(() -> locking("a")).queued();

        holder.rollback();

        drops.forEach(Task::join);
        assertThatThrownBy(behind::join).isInstanceOfAny(IllegalStateException.class, ConflictException.class);
    }

    private Transaction locking(String key) {
        Transaction tx = store.begin();
        tx.getForUpdate(table, key);
        return tx;
    }
}
