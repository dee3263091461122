package io.gangway.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.PreparedTransaction;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.io.Environment;
import io.gangway.io.SteppedClock;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** When lock waits run out, on a stepped clock and with no threads. */
class LockTimeoutTest extends StoreFixture {
    private static final int OPTIMISTIC_ATTEMPTS = 4;

    private final SteppedClock clock = new SteppedClock();
    private CompletableFuture<Void> behindTheTurn;
    private CompletableFuture<Void> behindAKey;

    @Override
    protected Store openAt(Path directory) {
        options.lockTimeout(Duration.ofSeconds(10));
        return TestStores.open(directory, options.build(), new Environment(disk, clock, false));
    }

    @Test
    void aWaitForTheTurnNeitherShortensNorProlongsAWaitForAKey() {
        Table<String, Long> other = store.table("other", Codecs.STRING, Codecs.LONG);
        Transaction holder = store.begin();
        holder.getForUpdate(table, "a");
        holder.getForUpdate(other, "b");
        whileHoldingTheTurn(() -> {
            behindTheTurn = writing("a").commitAsync();
            Transaction tx = store.begin();
            tx.put(other, "b", 1L);
            behindAKey = tx.commitAsync();
            pass(0);
            pass(6);
        });
        pass(0);

        pass(3);
        assertThat(behindAKey).as("after 9 s").isNotDone();
        pass(2);
        assertThat(behindAKey).as("after 11 s").isCompletedExceptionally();
        assertThat(behindTheTurn).as("after 5 s of waiting for its key").isNotDone();
        pass(6);
        assertThat(behindTheTurn).as("after 11 s of it").isCompletedExceptionally();
    }

    private void whileHoldingTheTurn(Runnable work) {
        AtomicInteger attempts = new AtomicInteger();
        store.update(tx -> {
            tx.put(table, "result", tx.getOrDefault(table, "contested", 0L));
            if (attempts.incrementAndGet() <= OPTIMISTIC_ATTEMPTS) {
                Task.run(() -> put("contested", attempts.get())).join();
            } else {
                Task.run(work).join();
            }
        });
    }

    private void pass(int seconds) {
        clock.advance(Duration.ofSeconds(seconds));
        TestStores.step(store);
    }

    @Test
    void aTimeoutBehindTheTurnSaysSo() {
        whileHoldingTheTurn(() -> {
            behindTheTurn = writing("a").commitAsync();
            pass(0);
            pass(11);
        });

        assertThatThrownBy(behindTheTurn::join).hasMessageContainingAll("Timed out", "\"a\"", "the turn");
    }

    @Test
    void waitsForKeysShareOneTimeoutWhichNamesTheLast() {
        Transaction holder = store.begin();
        holder.getForUpdate(table, "a");
        Transaction tx = writing("a");
        tx.put(table, "b", 1L);
        PreparedTransaction prepared = writing("b").prepare(new byte[] {1});
        behindAKey = tx.commitAsync();
        pass(0);
        pass(1);
        holder.close();
        pass(0);

        pass(8);
        assertThat(behindAKey).isNotDone();
        pass(2);
        assertThatThrownBy(behindAKey::join).hasMessageContainingAll("\"b\"", "prepared transaction");
        prepared.rollback();
    }
}
