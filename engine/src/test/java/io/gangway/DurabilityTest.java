package io.gangway;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.Concurrently;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import io.gangway.wal.SyncMethod;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When a commit is applied, durable and visible. */
class DurabilityTest extends StoreFixture {
    @ParameterizedTest
    @EnumSource
    void aCommitThatReturnedSurvivesACrash(SyncMethod method) {
        reopen(options.syncMethod(method));
        put("a", 1);
        writing("b").commitAsync().join();
        crash();
        assertThat(contents()).containsOnlyKeys("a", "b");
    }

    @Test
    void readersNeitherWaitForAFlushNorSeeItsCommit() {
        holdFlushes();
        Task<Void> writer = Task.run(() -> put("a", 1));
        awaitHeldCall();
        assertThat(get("a")).isNull();
        assertThat(contents()).isEmpty();
        assertThat(store.snapshot().get(table, "a")).isNull();
        release();
        writer.join();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void aTransactionThatReadAnUnflushedCommitEndsOnlyAfterTheFlush() {
        holdFlushes();
        writing("a").commitAsync();
        Transaction committing = reading("a");
        Transaction preparing = reading("a");
        assertThat(committing.get(table, "a")).isNotNull();
        List<Task<Void>> readers = List.of(
                Task.run(committing::commit).blocked(),
                Task.run(() -> preparing.prepare(bytes(1))).blocked());
        release();
        readers.forEach(Task::join);
    }

    @Test
    void anExceptionFromWorkLeavesOnlyOnceWhatItReadIsDurable() {
        holdFlushes();
        writing("a").commitAsync();
        Task<Void> reader = Task.run(() -> store.update(tx -> {
                    throw new ArithmeticException("saw " + tx.get(table, "a"));
                }))
                .blocked();
        release();
        assertThatThrownBy(reader::join).hasMessage("saw 1");
    }

    @Test
    void aHotKeyCommitsManyTimesInOneFlush() {
        holdFlushes();
        long flushes = store.stats().logFlushes();
        CompletableFuture<Void> last = null;
        for (int i = 0; i < 50; i++) {
            Transaction tx = store.begin();
            tx.getForUpdate(table, "hot");
            tx.put(table, "hot", tx.getOrDefault(table, "hot", 0L) + 1);
            last = tx.commitAsync();
        }
        assertThat(last).isNotDone();
        release();
        last.join();
        assertThat(get("hot")).isEqualTo(50);
        assertThat(store.stats().logFlushes() - flushes).isBetween(1L, 3L);
    }

    @Test
    void aDeferredCommitIsVisibleAtOnceWithAllBeforeIt() {
        holdFlushes();
        writing("earlier").commitAsync();
        writing("deferred").commit(Durability.DEFERRED);
        assertThat(contents()).containsOnlyKeys("earlier", "deferred");
    }

    @Test
    void aDeferredCommitIsFlushedUnasked() {
        long flushes = store.stats().logFlushes();
        writing("a").commit(Durability.DEFERRED);
        Concurrently.awaitThat(() -> store.stats().logFlushes() > flushes);
    }

    @Test
    void syncAndCloseMakeDeferredCommitsDurable() {
        writing("synced").commit(Durability.DEFERRED);
        store.sync();
        crash();
        writing("closed").commit(Durability.DEFERRED);
        store.close();
        crash();
        assertThat(contents()).containsOnlyKeys("synced", "closed");
    }

    @Test
    void closeCompletesCommitsUnderWay() {
        holdFlushes();
        Task<Void> waiting = Task.run(() -> put("waiting", 1));
        awaitHeldCall();
        CompletableFuture<Void> async = writing("async").commitAsync();
        Task<Void> closer = Task.run(store::close).blocked();
        release();
        closer.join();
        waiting.join();
        async.join();
        crash();
        assertThat(contents()).containsOnlyKeys("waiting", "async");
    }

    @Test
    void aCallbackThatBlocksHoldsUpNoOtherCommit() {
        holdFlushes();
        CountDownLatch entered = new CountDownLatch(1);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        CompletableFuture<Void> blocked = writing("a").commitAsync().thenRun(() -> {
            entered.countDown();
            gate.join();
        });
        release();
        Concurrently.awaitThat(() -> entered.getCount() == 0);
        put("b", 1);
        writing("c").commitAsync().join();
        gate.complete(null);
        blocked.join();
        assertThat(contents()).containsOnlyKeys("a", "b", "c");
    }

    @Test
    void aCallbackMayReadCommitAndClose() {
        holdFlushes();
        CompletableFuture<Void> done = writing("a").commitAsync().thenRun(() -> {
            put("copy", get("a"));
            store.close();
        });
        release();
        done.join();
        reopen();
        assertThat(get("copy")).isEqualTo(1);
    }

    @Test
    void anAsynchronousConflictArrivesThroughTheFuture() {
        Transaction tx = reading("a");
        tx.put(table, "b", 1L);
        put("a", 1);
        CompletableFuture<Void> future = tx.commitAsync();
        assertThatThrownBy(future::join).hasCauseInstanceOf(ConflictException.class);
    }

    @Test
    void statsCountWhatHappened() {
        long commits = store.stats().commits();
        long checkpoints = store.stats().checkpoints();
        put("a", 1);
        writing("b").commit();
        writing("c").rollback();
        store.checkpoint();
        assertThat(store.stats().commits()).isEqualTo(commits + 2);
        assertThat(store.stats().checkpoints()).isEqualTo(checkpoints + 1);
        assertThat(store.stats().liveBytes()).isBetween(1L, store.stats().fileBytes());
    }
}
