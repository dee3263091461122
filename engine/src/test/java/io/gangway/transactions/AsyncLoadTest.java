package io.gangway.transactions;

import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.PreparedTransaction;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.io.Clock;
import io.gangway.io.Concurrently;
import io.gangway.io.Environment;
import io.gangway.io.Memory;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Asynchronous commits that have not ended hold their producer back. */
class AsyncLoadTest extends StoreFixture {
    private static final int COMMITS = 5000;

    private final AtomicInteger sent = new AtomicInteger();

    @Override
    protected Store openAt(Path directory) {
        Environment small = new Environment(disk, Clock.SYSTEM, true, new Memory(16 * MIB, 16 * MIB));
        return TestStores.open(directory, options.build(), small);
    }

    @Test
    void whileTheyWaitForAPreparedKey() {
        PreparedTransaction prepared = writing("a").prepare(bytes(1));

        assertHeldBackUntil(prepared::commit, () -> {});
    }

    @Test
    void whileTheirCallbacksAreStuck() {
        CompletableFuture<Void> unstuck = new CompletableFuture<>();

        assertHeldBackUntil(() -> unstuck.complete(null), () -> {
            if (Thread.currentThread().getName().startsWith("gangway-")) {
                unstuck.join();
            }
        });
    }

    @Test
    void aCallbackThatCommitsIsNeverHeldBack() {
        PreparedTransaction prepared = writing("a").prepare(bytes(1));
        holdFlushes();
        CompletableFuture<List<CompletableFuture<Void>>> inner = writing("b")
                .commitAsync()
                .thenApply(done -> Stream.generate(() -> writing("a").commitAsync())
                        .limit(COMMITS)
                        .toList());
        release();

        List<CompletableFuture<Void>> commits = Task.call(inner::join).join();

        prepared.commit();
        commits.forEach(CompletableFuture::join);
        assertThat(get("a")).isOne();
    }

    private void assertHeldBackUntil(Runnable release, Runnable callback) {
        Waits waits = TestStores.engine(store).monitor().waits();
        Task<List<CompletableFuture<Void>>> producer = Task.call(() -> Stream.generate(() -> {
                    sent.incrementAndGet();
                    return writing("a").commitAsync().thenRun(callback);
                })
                .limit(COMMITS)
                .toList());

        Concurrently.awaitThat(() -> producer.isDone() || waits.waiting(WaitEvent.BACK_PRESSURE) > 0);
        assertThat(sent.get()).isLessThan(COMMITS / 2);
        release.run();

        producer.join().forEach(CompletableFuture::join);
    }
}
