package io.gangway.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Durability;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.StoreFailedException;
import io.gangway.Transaction;
import io.gangway.engine.admin.Admin;
import io.gangway.io.Call;
import io.gangway.testing.Quiet;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

class WatchTest extends StoreFixture {
    private static final Range<String> MIDDLE = Range.between("m", "n");

    @Test
    void everyKindOfCommitInTheRangeCompletesIt() {
        assertWakes(() -> put("m", 1));
        assertWakes(() -> store.delete(table, "m"));
        assertWakes(() -> store.update(tx -> tx.deleteRange(table, Range.all())));
        assertWakes(() -> store.update(Durability.DEFERRED, tx -> tx.put(table, "m", 1L)));
        assertWakes(() -> assertThat(writing("m").commitAsync()).succeedsWithin(Task.PATIENCE));
        assertWakes(() -> store.update(tx -> IntStream.range(0, 20_000).forEach(i -> tx.put(table, "m" + i, 1L))));
        writing("m").prepare(new byte[] {1});
        crash();
        assertWakes(() -> store.prepared().get(0).commit());
    }

    @Test
    void aCommitToAnUnloggedTableCompletesIt() {
        CompletableFuture<Void> watch = store.watch(scratch(), MIDDLE);
        store.put(scratch(), "m", 1L);

        assertThat(watch).succeedsWithin(Task.PATIENCE);
    }

    @Test
    void commitsElsewhereLeaveItOpenAndCancellingFreesIt() {
        CompletableFuture<Void> watch = store.watch(table, MIDDLE);
        putAll("l", "n");
        store.put(scratch(), "m", 1L);
        assertThat(openWatches()).isEqualTo(1);

        watch.cancel(false);

        assertThat(openWatches()).isZero();
    }

    @Test
    void aCommitThatIsStillBeingFlushedCompletesItOnceVisible() {
        holdFlushes();
        Task<Void> writer = Task.run(() -> put("m", 1));
        awaitHeldCall();
        CompletableFuture<Long> seen = store.watch(table, MIDDLE).thenApply(done -> get("m"));
        assertThat(seen).isNotDone();

        release();

        assertThat(seen).succeedsWithin(Task.PATIENCE).isEqualTo(1L);
        writer.join();
    }

    @Test
    void theReleaseOfAKeyThatWasPassedOverCompletesIt() {
        put("m", 1);
        Transaction holder = store.begin();
        holder.getForUpdate(table, "m");
        assertWakes(() -> {
            passOver();
            holder.rollback();
        });
        PreparedTransaction prepared = writing("m").prepare(new byte[] {1});
        assertWakes(() -> {
            passOver();
            prepared.rollback();
        });
    }

    @Test
    void aDependentActionMayCommit() {
        CompletableFuture<Void> action = store.watch(table, MIDDLE).thenRun(() -> put("echo", 1));
        put("m", 1);

        assertThat(action).succeedsWithin(Task.PATIENCE);
        assertThat(get("echo")).isEqualTo(1);
    }

    @Test
    void failsWhenTheTableIsDroppedOrTheStoreCloses() {
        CompletableFuture<Void> dropped = store.watch(scratch(), MIDDLE);
        CompletableFuture<Void> closed = store.watch(table, MIDDLE);

        store.dropTable("scratch");
        assertFails(dropped, IllegalStateException.class);
        store.close();
        assertFails(closed, IllegalStateException.class);
    }

    @Test
    @ExtendWith(Quiet.class)
    void failsWhenTheStoreStops() {
        CompletableFuture<Void> watch = store.watch(table, MIDDLE);
        disk.faults().failFrom(Call::isSync);

        assertThatThrownBy(() -> put("a", 1)).isInstanceOf(StoreFailedException.class);

        assertFails(watch, StoreFailedException.class);
    }

    private void passOver() {
        store.update(tx -> assertThat(tx.firstForUpdate(table, MIDDLE)).isNull());
    }

    private void assertWakes(Runnable action) {
        CompletableFuture<Void> watch = store.watch(table, MIDDLE);
        assertThat(openWatches()).isEqualTo(1);
        action.run();
        assertThat(watch).succeedsWithin(Task.PATIENCE);
    }

    private static void assertFails(CompletableFuture<Void> watch, Class<? extends Throwable> type) {
        assertThat(watch)
                .failsWithin(Task.PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(type);
    }

    private long openWatches() {
        return Admin.of(store).monitor().watches();
    }
}
