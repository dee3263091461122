package io.gangway.checkpoint.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.DiskModel;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.checkpoint.policy.Schedule;
import io.gangway.checkpoint.policy.SyncPolicy;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Failure;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import io.gangway.io.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleConsumer;
import org.junit.jupiter.api.Test;

/** The checkpointer on a stepped clock, with a job that only notes what it is asked. */
class CheckpointerTest {
    private static final long BUFFER_BYTES = 100_000;
    private static final long LOG_BYTES = 100 << 20;
    private static final Duration INTERVAL = Duration.ofMinutes(1);

    private final SteppedClock clock = new SteppedClock();
    private final Environment environment = new Environment(new SimulatedDisk(), clock, false);
    private final Failure failure = new Failure();
    private final Waits waits = new Waits();
    private final Store store = new Store();
    private final Checkpointer checkpointer = new Checkpointer(
            new CheckpointSettings(
                    Path.of("store"),
                    environment,
                    new Schedule(INTERVAL.toNanos(), LOG_BYTES, BUFFER_BYTES),
                    SyncPolicy.RELATIVE,
                    () -> new DiskModel(DiskModel.MIN_SLICE_BYTES, DiskModel.MAX_SLICE_BYTES)),
            store,
            store,
            failure,
            waits);
    private final BackPressure backPressure = new BackPressure(checkpointer, failure, environment, waits);

    @Test
    void theIntervalCountsFromTheFirstChange() {
        clock.advance(INTERVAL.multipliedBy(5));
        assertThat(checkpointer.step()).isEqualTo(Worker.IDLE);
        store.buffered = 1;
        assertThat(checkpointer.step()).isEqualTo(INTERVAL.toNanos());

        clock.advance(INTERVAL);
        checkpointer.step();

        assertThat(store.calls).containsExactly("freeze", "write TIME", "release TIME");
        assertThat(checkpointer.reports().checkpoints()).isEqualTo(1);
    }

    @Test
    void runsAreDrainedOnlyOnceWritesHaveEased() {
        store.runs = 2;
        for (int watch = 0; watch < 3; watch++) {
            store.buffered += BUFFER_BYTES / 20;
            clock.advance(Duration.ofNanos(Lull.WATCH_NANOS));
            assertThat(checkpointer.step()).isEqualTo(Lull.WATCH_NANOS);
        }
        assertThat(store.drains).isZero();

        store.buffered += BUFFER_BYTES / 1000;
        clock.advance(Duration.ofNanos(Lull.WATCH_NANOS));

        assertThat(List.of(checkpointer.step(), checkpointer.step())).containsOnly(0L);
        assertThat(store.runs).isZero();
        assertThat(checkpointer.step()).as("the wait for the next checkpoint").isGreaterThan(Lull.WATCH_NANOS);
        assertThat(store.calls).isEmpty();
    }

    @Test
    void aDrainThatFailsIsTriedAgainLaterAndHoldsUpNoCheckpoint() throws IOException {
        store.runs = 1;
        store.drainFailure = new IOException("thrown on purpose");
        clock.advance(Duration.ofNanos(Lull.WATCH_NANOS));

        long wait = checkpointer.step();
        clock.advance(Duration.ofNanos(wait / 2));
        checkpointer.step();
        assertThat(store.drains).isOne();
        assertThat(checkpointer.setback()).isNull();

        store.drainFailure = null;
        clock.advance(Duration.ofNanos(wait));
        checkpointer.step();
        assertThat(store.runs).isZero();
    }

    @Test
    void aFullBufferOrAThirdOfTheLogStartsOne() {
        store.buffered = BUFFER_BYTES;
        checkpointer.step();
        store.buffered = 1;
        store.logged += LOG_BYTES * 34 / 100;
        checkpointer.step();
        assertThat(store.calls).hasSize(3);

        store.logged += LOG_BYTES * 2 / 100;
        checkpointer.step();

        assertThat(store.calls).containsSubsequence("write BUFFER", "write LOG");
    }

    @Test
    void aCheckpointOfAFullBufferStartsWithASmallSlice() {
        store.buffered = BUFFER_BYTES;

        checkpointer.step();

        assertThat(store.firstSliceBytes).isEqualTo(2 * DiskModel.MIN_SLICE_BYTES);
    }

    @Test
    void onASmallDiskTheLogsBudgetIsWhatItCanAfford() {
        store.affordable = 10 << 20;
        store.buffered = 1;
        store.logged = 4 << 20;

        checkpointer.step();

        assertThat(store.calls).contains("write LOG");
        assertThat(store.logBudget).isEqualTo(store.affordable);
    }

    @Test
    void aFailedCheckpointReleasesNothingAndIsResumedBeforeAnotherBegins() throws IOException {
        store.buffered = 1;
        store.trouble = new IOException("thrown on purpose");
        assertThatIOException().isThrownBy(() -> checkpointer.run(Cause.REQUEST));
        assertThat(checkpointer.step()).isEqualTo(1_000_000_000L);
        assertThat(checkpointer.progress()).hasValue(0.5);
        store.trouble = null;
        store.buffered = 1;

        checkpointer.run(Cause.CLOSE);

        assertThat(store.calls)
                .containsExactly(
                        "freeze",
                        "write REQUEST",
                        "write TIME",
                        "write CLOSE",
                        "release CLOSE",
                        "freeze",
                        "write CLOSE",
                        "release CLOSE");
        assertThat(checkpointer.progress()).isEmpty();
    }

    @Test
    void aRequestWithNoChangesOnlyReleases() throws IOException {
        checkpointer.run(Cause.REQUEST);

        assertThat(store.calls).containsExactly("release REQUEST");
    }

    @Test
    void aStoreThatHasStoppedIsNotCheckpointed() {
        store.buffered = BUFFER_BYTES;
        failure.set(new IOException("thrown on purpose"));

        assertThat(checkpointer.step()).isEqualTo(Worker.IDLE);
        assertThatIOException().isThrownBy(() -> checkpointer.run(Cause.REQUEST));
        assertThat(store.calls).isEmpty();
    }

    @Test
    void aWriterWaitsOnlyPastTheShareOfTheBufferThatTheProgressAllows() throws IOException {
        List<Long> waitsSoFar = new ArrayList<>();
        store.halfWay = () -> {
            for (long buffered : new long[] {64_000, 66_000}) {
                store.buffered = buffered;
                assertThatCode(() -> backPressure.leave(1, backPressure.admit(1, false)))
                        .doesNotThrowAnyException();
                waitsSoFar.add(waits.count(WaitEvent.BACK_PRESSURE));
            }
        };
        store.buffered = 1;

        checkpointer.run(Cause.REQUEST);

        assertThat(waitsSoFar).containsExactly(0L, 1L);
    }

    @Test
    void writersCountAgainstTheBudgetFromTheirAdmissionUntilTheyLeave() throws StalledException {
        long bytes = BUFFER_BYTES / 10;
        for (int i = 0; i < 11; i++) {
            assertThat(waitsToAdmit(bytes, false)).isFalse();
        }
        assertThat(waitsToAdmit(bytes, false)).isTrue();

        backPressure.leave(bytes, false);
        backPressure.leave(bytes, false);
        assertThat(waitsToAdmit(bytes, false)).isFalse();
    }

    @Test
    void whenCheckpointsFailAFullBufferRefusesAllButOutcomes() throws StalledException {
        store.trouble = new IOException("thrown on purpose");
        store.buffered = 1;
        assertThatIOException().isThrownBy(() -> checkpointer.run(Cause.REQUEST));
        store.buffered = BUFFER_BYTES;
        assertThat(waitsToAdmit(1, false)).isFalse();
        store.buffered++;

        assertThatThrownBy(() -> backPressure.admit(1, false))
                .isInstanceOf(StalledException.class)
                .hasCause(store.trouble);
        assertThat(waitsToAdmit(1, true)).isTrue();
        store.trouble = null;
        assertThat(waitsToAdmit(1, false))
                .as("a fresh attempt is made for each writer")
                .isTrue();
    }

    @Test
    void aLargeCommitThatDoesNotFitStartsACheckpointAndWaitsForIt() throws StalledException {
        store.buffered = BUFFER_BYTES * 7 / 10;

        assertThat(waitsToAdmit(BUFFER_BYTES / 2, false)).isTrue();
        assertThat(store.calls).contains("write BUFFER");
    }

    @Test
    void aCommitLargerThanTheBudgetGoesInWhenLittleElseIsThere() throws StalledException {
        store.buffered = BUFFER_BYTES / 10;

        assertThat(waitsToAdmit(3 * BUFFER_BYTES, false)).isFalse();
        assertThat(waitsToAdmit(BUFFER_BYTES / 2, false))
                .as("the first is still on its way")
                .isTrue();
    }

    @Test
    void smallCommitsKeepALaneBesideALargeOne() throws StalledException {
        store.large = 3 * BUFFER_BYTES;
        store.buffered = store.large + BUFFER_BYTES * 14 / 100;
        assertThat(waitsToAdmit(1, false)).isFalse();

        store.buffered = store.large + BUFFER_BYTES * 16 / 100;
        assertThat(waitsToAdmit(1, false)).isTrue();
    }

    @Test
    void aBufferThatMustShrinkIsFullSooner() {
        store.buffered = BUFFER_BYTES / 10;
        checkpointer.step();
        assertThat(store.calls).isEmpty();

        store.limit = store.buffered;
        checkpointer.step();
        assertThat(store.calls).contains("write BUFFER");
    }

    @Test
    void aWriterCanAskForACheckpointAtFullSpeed() {
        store.buffered = 1;

        backPressure.awaitCheckpoint();

        assertThat(store.calls).containsExactly("freeze", "write REQUEST", "release REQUEST");
    }

    private boolean waitsToAdmit(long bytes, boolean promised) throws StalledException {
        long before = waits.count(WaitEvent.BACK_PRESSURE);
        backPressure.admit(bytes, promised);
        return waits.count(WaitEvent.BACK_PRESSURE) > before;
    }

    private static final class Store implements Job, Load {
        int runs;
        int drains;
        IOException drainFailure;
        final List<String> calls = new ArrayList<>();
        long buffered;
        long large;
        long limit = Long.MAX_VALUE;
        long logged;
        long affordable = Long.MAX_VALUE;
        long logBudget;
        long firstSliceBytes;
        boolean frozen;
        IOException trouble;
        Runnable halfWay = () -> {};

        @Override
        public boolean hasChanges() {
            return buffered > 0 || frozen;
        }

        @Override
        public boolean isFrozen() {
            return frozen;
        }

        @Override
        public boolean hasRuns() {
            return runs > 0;
        }

        @Override
        public boolean drain(Pacer pacer, BooleanSupplier mustYield) throws IOException {
            drains++;
            if (drainFailure != null) {
                throw drainFailure;
            }
            runs -= mustYield.getAsBoolean() ? 0 : 1;
            return true;
        }

        @Override
        public void freeze() {
            calls.add("freeze");
            frozen = true;
            buffered = 0;
            large = 0;
        }

        @Override
        public void write(Cause cause, Pacer pacer, DoubleConsumer progress) throws IOException {
            calls.add("write " + cause);
            do {
                firstSliceBytes += Disk.BLOCK_BYTES;
            } while (!pacer.wrote(1, Disk.BLOCK_BYTES));
            progress.accept(0.5);
            halfWay.run();
            if (trouble != null) {
                throw trouble;
            }
            frozen = false;
        }

        @Override
        public void release(Cause cause, long logBudgetBytes) {
            calls.add("release " + cause);
            logBudget = logBudgetBytes;
        }

        @Override
        public long bufferedBytes() {
            return buffered;
        }

        @Override
        public long largeBytes() {
            return large;
        }

        @Override
        public long bufferLimit() {
            return limit;
        }

        @Override
        public long loggedBytes() {
            return logged;
        }

        @Override
        public long affordableLogBytes() {
            return affordable;
        }

        @Override
        public long usualFlushNanos() {
            return 0;
        }

        @Override
        public long takeLongestFlushNanos() {
            return 0;
        }
    }
}
