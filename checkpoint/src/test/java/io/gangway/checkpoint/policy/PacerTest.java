package io.gangway.checkpoint.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.gangway.checkpoint.Pacing;
import io.gangway.io.SteppedClock;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class PacerTest {
    private static final long MILLI = 1_000_000;
    private static final long SECOND = 1000 * MILLI;
    private static final int PAGE_BYTES = 8192;
    private static final Path FILE = Path.of("pages");

    private final SteppedClock clock = new SteppedClock();
    private final long start = clock.nanos();
    private final Waits waits = new Waits();
    private final FakeStore store = new FakeStore();
    private Pacer pacer;

    static List<Pacing> pacings() {
        return List.of(Pacing.adaptive(), Pacing.fixed(Duration.ofMillis(1)), Pacing.none());
    }

    @ParameterizedTest
    @MethodSource("pacings")
    void everyPacingEndsShortlyBeforeTheIntervalDoes(Pacing pacing) throws IOException {
        assertThat(write(Cause.TIME, pacing, 256).durationNanos()).isBetween(7 * SECOND, 8 * SECOND);
    }

    @Test
    void workIsSpreadAgainstTheBudgetThatFillsFirst() throws IOException {
        store.fill = () -> elapsed() / (2.0 * SECOND);
        assertThat(write(Cause.BUFFER, Pacing.adaptive(), 64).durationNanos()).isBetween(1400 * MILLI, 1600 * MILLI);
    }

    @Test
    void aCheckpointThatHoldsUpADrainIsNotSpreadOut() throws IOException {
        store.drainWaits = true;

        assertThat(write(Cause.TIME, Pacing.adaptive(), 256).sleptNanos()).isZero();
    }

    @Test
    void aLittleWorkIsNotStretchedOverTheInterval() throws IOException {
        assertThat(write(Cause.TIME, Pacing.adaptive(), 1).durationNanos()).isLessThan(SECOND / 2);
    }

    @Test
    void adaptiveSleepsOnlyAfterTheSlowSync() throws IOException {
        begin(Cause.COMPACTION, Pacing.adaptive());
        assertThat(List.of(sleepAfterSync(4), sleepAfterSync(5), sleepAfterSync(40), sleepAfterSync(4)))
                .containsExactly(0L, 0L, 40 * MILLI, 0L);
    }

    @Test
    void adaptiveGetsUsedToADiskThatStaysSlow() throws IOException {
        begin(Cause.COMPACTION, Pacing.adaptive());
        sleepAfterSync(1);
        for (int i = 0; i < 10; i++) {
            sleepAfterSync(40);
        }
        assertThat(sleepAfterSync(40)).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"REQUEST", "CLOSE", "RECOVERY"})
    void workThatSomebodyWaitsForNeverSleeps(Cause cause) throws IOException {
        store.longestFlushNanos = MILLI;
        assertThat(write(cause, Pacing.fixed(Duration.ofSeconds(1)), 32).sleptNanos())
                .isZero();
    }

    @Test
    void aRequestEndsASleepUnderWay() throws IOException {
        begin(Cause.COMPACTION, Pacing.fixed(Duration.ofHours(1)));
        store.hurriedAfterNanos = 50 * MILLI;
        assertThat(sleepAfterSync(1)).isBetween(45 * MILLI, 60 * MILLI);
    }

    @Test
    void aCheckpointThatIsBehindNeverSleeps() throws IOException {
        store.fill = () -> 0.9;
        assertThat(write(Cause.LOG, Pacing.fixed(Duration.ofSeconds(1)), 32).sleptNanos())
                .isZero();
    }

    @Test
    void sleepsShrinkAsTheBudgetRunsOut() throws IOException {
        begin(Cause.BUFFER, Pacing.fixed(Duration.ofMillis(100)));
        store.progress = 0.5;
        long onTime = sleepAfterSync(1);
        store.fill = () -> 0.525 * Schedule.FINISH;
        assertThat(onTime).isEqualTo(100 * MILLI);
        assertThat(sleepAfterSync(1)).isBetween(45 * MILLI, 55 * MILLI);
    }

    @ParameterizedTest
    @EnumSource(names = {"COMPACTION", "BACKUP"})
    void workWithoutADeadlineSharesTheDiskOnlyWhileThereAreCommits(Cause cause) throws IOException {
        begin(cause, Pacing.adaptive());
        assertThat(sleepAfterSync(10)).isZero();
        store.longestFlushNanos = MILLI;
        assertThat(sleepAfterSync(10)).isEqualTo(10 * MILLI);
    }

    @Test
    void slicesShrinkWhenLogFlushesSlowDown() throws IOException {
        store.progress = 1;
        begin(Cause.BUFFER, Pacing.adaptive());
        store.longestFlushNanos = MILLI;
        for (int i = 0; i < 50; i++) {
            sleepAfterSync(1);
        }
        int undisturbed = sliceBytes();
        store.longestFlushNanos = 10 * MILLI;
        for (int i = 0; i < 3; i++) {
            sleepAfterSync(1);
        }
        assertThat(sliceBytes()).isLessThan(undisturbed / 2);
    }

    @Test
    void onlyNoneLeavesItsSyncsToTheEnd() throws IOException {
        assertThat(write(Cause.TIME, Pacing.none(), 8).syncs()).isZero();
        assertThat(write(Cause.TIME, Pacing.adaptive(), 8).syncs()).isPositive();
    }

    @Test
    void theReportAddsUpWhatWasDone() throws IOException {
        begin(Cause.BACKUP, Pacing.fixed(Duration.ofMillis(2)));
        pacer.wrote(3, 300);
        sleepAfterSync(7);
        pacer.wrote(1, 100);
        sleepAfterSync(5);
        assertThat(pacer.report())
                .isEqualTo(new Report(Cause.BACKUP, 4, 400, 2, 7 * MILLI, 4 * MILLI, 16 * MILLI))
                .hasToString("cause backup, 4 pages, 400 bytes, 2 syncs (longest 7.0 ms), slept 4 ms of 16 ms");
    }

    @Test
    void aFailedSyncIsPassedOnAndLeavesNoWaitOpen() {
        begin(Cause.TIME, Pacing.adaptive());
        assertThatIOException()
                .isThrownBy(() -> pacer.sync(FILE, () -> {
                    throw new IOException("broken");
                }));
        assertThat(waits.waiting(WaitEvent.CHECKPOINT_SYNC)).isZero();
    }

    private void begin(Cause cause, Pacing pacing) {
        Schedule schedule = new Schedule(10 * SECOND, 1 << 30, 64 << 20);
        pacer = new Pacer(
                cause,
                (SyncPolicy) pacing,
                schedule,
                new DiskModel(DiskModel.MIN_SLICE_BYTES, DiskModel.MAX_SLICE_BYTES),
                store,
                clock,
                waits);
    }

    /** Runs a whole checkpoint on a disk whose syncs take a millisecond. */
    private Report write(Cause cause, Pacing pacing, int mebibytes) throws IOException {
        begin(cause, pacing);
        int pages = (mebibytes << 20) / PAGE_BYTES;
        for (int page = 1; page <= pages; page++) {
            store.progress = page / (double) pages;
            if (pacer.wrote(1, PAGE_BYTES)) {
                if (pacer.syncsSlices()) {
                    pacer.sync(FILE, () -> clock.sleep(MILLI));
                }
                pacer.endSlice();
            }
        }
        return pacer.report();
    }

    private long sleepAfterSync(long millis) throws IOException {
        pacer.sync(FILE, () -> clock.sleep(millis * MILLI));
        long before = clock.nanos();
        pacer.endSlice();
        return clock.nanos() - before;
    }

    private int sliceBytes() {
        int bytes = PAGE_BYTES;
        while (!pacer.wrote(1, PAGE_BYTES)) {
            bytes += PAGE_BYTES;
        }
        return bytes;
    }

    private long elapsed() {
        return clock.nanos() - start;
    }

    private final class FakeStore implements Pacer.Gauges {
        boolean drainWaits;
        double progress;
        DoubleSupplier fill = () -> 0;
        long hurriedAfterNanos = Long.MAX_VALUE;
        long longestFlushNanos;

        @Override
        public double progress() {
            return progress;
        }

        @Override
        public double fill() {
            return fill.getAsDouble();
        }

        @Override
        public boolean hurried() {
            return elapsed() >= hurriedAfterNanos;
        }

        @Override
        public boolean drainWaits() {
            return drainWaits;
        }

        @Override
        public long usualFlushNanos() {
            return MILLI;
        }

        @Override
        public long takeLongestFlushNanos() {
            return longestFlushNanos;
        }
    }
}
