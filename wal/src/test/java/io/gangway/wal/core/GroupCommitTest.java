package io.gangway.wal.core;

import static io.gangway.io.Concurrently.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.gangway.io.Clock;
import io.gangway.io.Concurrently;
import io.gangway.io.Environment;
import io.gangway.io.Failure;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Group commit over a flush that the test controls. */
class GroupCommitTest {
    private final SteppedClock clock = new SteppedClock();
    private final Waits waits = new Waits();
    private final AtomicLong appended = new AtomicLong();
    private final AtomicLong flushed = new AtomicLong();
    private final AtomicInteger flushes = new AtomicInteger();
    private final AtomicBoolean flushing = new AtomicBoolean();

    @Test
    void allWhoArriveDuringAFlushShareTheNext() {
        GroupCommit group = group(clock, () -> {
            if (flushes.get() == 1) {
                awaitWaiting(WaitEvent.LOG_FLUSH_FOLLOWER, 9);
            }
        });
        CompletableFuture<Void> leader = Concurrently.start(() -> commit(group, 1));
        awaitThat(() -> flushes.get() == 1);
        Concurrently.start(9, thread -> commit(group, 1)).join();
        leader.join();
        assertThat(flushes).hasValue(2);
    }

    @Test
    void theNextFlushWaitsForTheClientThatTheLastReleased() throws IOException {
        GroupCommit group = group(clock, () -> {
            if (flushes.get() == 1) {
                awaitWaiting(WaitEvent.LOG_FLUSH_FOLLOWER, 4);
                clock.advance(Duration.ofHours(1));
            }
        });
        CompletableFuture<Void> others = Concurrently.start(4, thread -> {
            awaitThat(() -> flushes.get() == 1);
            commit(group, 1);
        });
        commit(group, 1);
        awaitWaiting(WaitEvent.LOG_GATHER, 1);
        commit(group, 1);
        others.join();
        assertThat(flushes).hasValue(2);
    }

    @Test
    void aLoneClientNeverParks() throws IOException {
        commit(group(clock, () -> clock.advance(Duration.ofMillis(8))), 100);
        assertThat(waits.count(WaitEvent.LOG_GATHER) + waits.count(WaitEvent.LOG_FLUSH_FOLLOWER))
                .isZero();
    }

    @Test
    void anErrorInTheLeaderFailsItsFollowersToo() {
        GroupCommit group = group(clock, () -> {
            awaitWaiting(WaitEvent.LOG_FLUSH_FOLLOWER, 4);
            throw new OutOfMemoryError("thrown on purpose");
        });
        Concurrently.start(5, thread -> assertThatIOException().isThrownBy(() -> commit(group, 1)))
                .join();
        assertThat(group.durableLsn()).isZero();
        assertThat(flushes).hasValue(1);
    }

    @Test
    void underStressThereIsOneLeaderAndNobodyReturnsEarlyOrHangs() {
        GroupCommit group = group(Clock.SYSTEM, () -> {
            if (flushes.get() % 16 == 0) {
                Clock.SYSTEM.sleep(50_000);
            }
        });
        Concurrently.start(32, thread -> commit(group, 40 * (1 + thread))).join();
        assertThat(group.durableLsn()).isEqualTo(appended.get());
    }

    private GroupCommit group(Clock time, Runnable duringFlush) {
        Environment environment = new Environment(new SimulatedDisk(), time, true);
        LogSettings settings = new LogSettings(Path.of("/"), SyncMethod.FDATASYNC, 0, environment, waits);
        return new GroupCommit(settings, 0, new Failure(), () -> {
            assertThat(flushing.getAndSet(true)).as("another leader").isFalse();
            long last = appended.get();
            flushes.incrementAndGet();
            duringFlush.run();
            flushed.set(last);
            flushing.set(false);
            return last;
        });
    }

    private void commit(GroupCommit group, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            long lsn = appended.incrementAndGet();
            group.sync(lsn);
            assertThat(flushed.get()).isGreaterThanOrEqualTo(lsn);
        }
    }

    private void awaitWaiting(WaitEvent event, int threads) {
        awaitThat(() -> waits.waiting(event) == threads);
    }
}
