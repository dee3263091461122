package io.gangway.wal;

import static io.gangway.io.Concurrently.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.Call;
import io.gangway.io.Clock;
import io.gangway.io.Concurrently;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.Survival;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The whole log under many threads. */
class LogThreadsTest {
    private final SimulatedDisk disk = new SimulatedDisk();
    private final Map<Long, ByteBuffer> appended = new ConcurrentHashMap<>();
    private final AtomicLong acknowledged = new AtomicLong();

    @ParameterizedTest
    @EnumSource
    void whatAnyThreadWasToldIsDurableSurvivesAPowerCutAtThatMoment(SyncMethod method) throws IOException {
        try (WriteAheadLog log = open(method)) {
            CompletableFuture<Void> writers = Concurrently.start(16, thread -> write(log, thread, 150));
            do {
                assertSurvivesAPowerCut();
            } while (!writers.isDone());
            writers.join();
            assertSurvivesAPowerCut();
            assertThat(acknowledged).hasValue(16 * 150);
        }
    }

    @Test
    void aReaderFollowsWritersAndDiscardsBehindItself() throws IOException {
        try (WriteAheadLog log = open(SyncMethod.FDATASYNC);
                LogReader reader = log.read(1)) {
            CompletableFuture<Void> writers = Concurrently.start(8, thread -> write(log, thread, 250));
            for (long lsn = 1; lsn <= 8 * 250; lsn++) {
                long wanted = lsn;
                awaitThat(() -> log.durableLsn() >= wanted && appended.containsKey(wanted));
                assertThat(reader.next()).isTrue();
                assertThat(reader.lsn()).isEqualTo(lsn);
                assertThat(reader.record()).isEqualTo(appended.get(lsn));
                log.discardBefore(lsn + 1);
            }
            writers.join();
        }
    }

    @RepeatedTest(10)
    void closeRacingWritersKeepsEveryRecordThatItAccepted() throws IOException {
        WriteAheadLog log = open(SyncMethod.FDATASYNC);
        CompletableFuture<Void> writers = Concurrently.start(
                8,
                thread -> assertThatThrownBy(() -> write(log, thread, Integer.MAX_VALUE))
                        .isInstanceOf(IllegalStateException.class));
        awaitThat(() -> acknowledged.get() > 20);
        log.close();
        writers.join();
        acknowledged.set(appended.size());
        assertSurvivesAPowerCut();
        assertThat(disk.openFiles()).isZero();
    }

    @RepeatedTest(10)
    void aFailedSyncReachesEveryWriterAndAcknowledgesNothing() throws IOException {
        WriteAheadLog log = open(SyncMethod.FDATASYNC);
        disk.faults().failOnce(call -> call.is(Call.Kind.SYNC, ".log") && acknowledged.get() > 50);
        Concurrently.start(
                        8,
                        thread -> assertThatThrownBy(() -> write(log, thread, Integer.MAX_VALUE))
                                .hasRootCauseInstanceOf(IOException.class))
                .join();
        assertThatThrownBy(log::close).isInstanceOf(IOException.class);
        assertSurvivesAPowerCut();
    }

    @Test
    void aFutureIsNotCompletedByAThreadThatFlushesAndMayWaitForAnother() throws IOException {
        Set<Thread> flushers = ConcurrentHashMap.newKeySet();
        CompletableFuture<Void> attached = new CompletableFuture<>();
        try (WriteAheadLog log = open(SyncMethod.FDATASYNC)) {
            disk.faults().beforeEachCall(call -> {
                flushers.add(Thread.currentThread());
                attached.join();
            });
            CompletableFuture<Thread> callback = log.syncAsync(log.append(Logs.record(0, 1)))
                    .thenApply(done -> {
                        log.syncAsync(1).join();
                        return Thread.currentThread();
                    });
            attached.complete(null);
            awaitThat(callback::isDone);
            assertThat(flushers).isNotEmpty().doesNotContain(callback.join());
        }
    }

    @Test
    void aDeferredFlushStartsWithin200Milliseconds() throws IOException {
        SteppedClock clock = new SteppedClock();
        LogOptions options = Logs.options(SyncMethod.FDATASYNC);
        try (StandaloneLog log = StandaloneLog.open(Logs.DIRECTORY, options, new Environment(disk, clock, false))) {
            log.append(Logs.record(0, 1));
            log.log().flushSoon();
            log.log().step();
            assertThat(log.durableLsn()).isZero();
            clock.advance(Duration.ofMillis(199));
            log.log().step();
            assertThat(log.durableLsn()).isEqualTo(1);
        }
    }

    private WriteAheadLog open(SyncMethod method) throws IOException {
        return StandaloneLog.open(Logs.DIRECTORY, Logs.options(method), new Environment(disk, Clock.SYSTEM, true));
    }

    /** One thread in four uses futures, and one in four is interrupted. */
    private void write(WriteAheadLog log, int thread, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            ByteBuffer record = Logs.record(thread * 1_000_000L + i, i % 50 == 49 ? 20_000 : 40);
            long lsn = log.append(record.duplicate());
            appended.put(lsn, record);
            if (thread % 4 == 1) {
                Thread.currentThread().interrupt();
            }
            if (thread % 4 == 0) {
                log.syncAsync(lsn).join();
            } else {
                log.sync(lsn);
            }
            assertThat(Thread.interrupted()).isEqualTo(thread % 4 == 1);
            acknowledged.accumulateAndGet(lsn, Math::max);
        }
    }

    private void assertSurvivesAPowerCut() throws IOException {
        int promised = (int) acknowledged.get();
        List<ByteBuffer> found = Logs.recover(disk.afterPowerCut(Survival.NOTHING, 0));
        assertThat(found.size()).isGreaterThanOrEqualTo(promised);
        appended.forEach((lsn, record) -> {
            if (lsn <= found.size()) {
                assertThat(found.get((int) (lsn - 1))).isEqualTo(record);
            }
        });
    }
}
