package io.gangway.io;

import static io.gangway.io.Concurrently.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

class BackgroundWorkTest {
    private static final Environment STEPPED = new Environment(new SimulatedDisk(), new SteppedClock(), false);

    private final AtomicInteger count = new AtomicInteger();

    @Test
    void aWorkerLosesNoWake() {
        AtomicInteger seen = new AtomicInteger();
        try (Worker worker = new Worker(Environment.SYSTEM, "test", () -> {
            seen.set(count.get());
            return Worker.IDLE;
        })) {
            for (int round = 0; round < 200; round++) {
                for (int i = 0; i < 50; i++) {
                    count.incrementAndGet();
                    worker.wake();
                }
                awaitThat(() -> seen.get() == count.get());
            }
        }
    }

    @Test
    void aWorkerOutlivesAStepThatThrowsAndEndsAtClose() {
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        try (Worker worker = new Worker(Environment.SYSTEM, "test", () -> {
            if (thread.complete(Thread.currentThread())) {
                throw new IllegalStateException("thrown on purpose");
            }
            count.incrementAndGet();
            return Worker.IDLE;
        })) {
            worker.wake();
            awaitThat(() -> count.get() > 0);
        }
        assertThat(thread.join().isAlive()).isFalse();
    }

    @Test
    void withoutThreadsAllWorkRunsInTheCaller() {
        List<Thread> runners = new CopyOnWriteArrayList<>();
        try (Callbacks callbacks = new Callbacks(STEPPED);
                ThreadPool pool = new ThreadPool(STEPPED, "test", 4)) {
            callbacks.execute(() -> runners.add(Thread.currentThread()));
            pool.execute(() -> runners.add(Thread.currentThread()));
        }
        assertThat(runners).containsExactly(Thread.currentThread(), Thread.currentThread());
    }

    @Test
    void aFullPoolRefusesAnOffer() {
        CompletableFuture<Void> release = new CompletableFuture<>();
        try (ThreadPool pool = new ThreadPool(Environment.SYSTEM, "test", 1)) {
            assertThat(pool.offer(release::join)).isTrue();
            assertThat(pool.offer(release::join)).isFalse();
            release.complete(null);
        }
    }

    @Test
    void everyCallbackRunsOnce() {
        try (Callbacks callbacks = new Callbacks(Environment.SYSTEM)) {
            Concurrently.start(4, thread -> {
                        for (int i = 0; i < 5_000; i++) {
                            callbacks.execute(count::incrementAndGet);
                        }
                    })
                    .join();
            awaitThat(() -> count.get() >= 20_000);
        }
        assertThat(count).hasValue(20_000);
    }

    @Test
    void aCallbackMayWaitForALaterOne() {
        CompletableFuture<Void> later = new CompletableFuture<>();
        try (Callbacks callbacks = new Callbacks(Environment.SYSTEM)) {
            callbacks.execute(() -> later.thenRun(count::incrementAndGet).join());
            callbacks.execute(() -> later.complete(null));
            awaitThat(() -> count.get() == 1);
        }
    }

    @Test
    void aGateShutsOnlyWhenTheLastThreadHasLeft() {
        Gate gate = new Gate();
        int stripe = gate.enter();
        CompletableFuture<Void> shut = Concurrently.start(gate::shut);
        awaitThat(() -> turnsAway(gate));
        assertThat(shut).isNotDone();
        gate.leave(stripe);
        shut.join();
        assertThatIllegalStateException().isThrownBy(gate::checkOpen);
    }

    @Test
    void aWaitForALockIsShownWhileItLastsAndCountedAfter() {
        Waits waits = new Waits();
        ReentrantLock lock = new ReentrantLock();
        waits.lock(lock, WaitEvent.COMMIT_LOCK);
        CompletableFuture<Void> second = Concurrently.start(() -> waits.lock(lock, WaitEvent.COMMIT_LOCK));
        awaitThat(() -> waits.waiting(WaitEvent.COMMIT_LOCK) == 1);
        lock.unlock();
        second.join();
        assertThat(waits.count(WaitEvent.COMMIT_LOCK)).isEqualTo(1);
        assertThat(waits.waiting(WaitEvent.COMMIT_LOCK)).isZero();
    }

    private static boolean turnsAway(Gate gate) {
        try {
            gate.leave(gate.enter());
            return false;
        } catch (IllegalStateException e) {
            return true;
        }
    }
}
