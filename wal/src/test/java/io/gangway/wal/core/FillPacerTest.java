package io.gangway.wal.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FillPacerTest {
    private static final long MILLI = 1_000_000;
    private static final long SPARE = 12 << 20;

    private final SteppedClock clock = new SteppedClock();
    private final FakeLog log = new FakeLog();
    private final FillPacer pacer = new FillPacer(new Environment(new SimulatedDisk(), clock, true), log);

    @BeforeEach
    void start() {
        pacer.startSegment();
    }

    @Test
    void slicesStaySmallWhileASyncTakesLongerThanAFlush() {
        endSlices(10, 3 * MILLI / 2);

        assertThat(pacer.isSliceFull(FillPacer.MIN_SLICE_BYTES)).isTrue();
        assertThat(pacer.isSliceFull(FillPacer.MIN_SLICE_BYTES - 1)).isFalse();
    }

    @Test
    void slicesGrowWhileSyncsAreQuickAndShrinkWhenTheyAreNot() {
        endSlices(4, MILLI / 2);
        assertThat(pacer.isSliceFull(8L * FillPacer.MIN_SLICE_BYTES)).isFalse();

        endSlices(4, 10 * MILLI);
        assertThat(pacer.isSliceFull(FillPacer.MIN_SLICE_BYTES)).isTrue();
    }

    @Test
    void aFillingThatIsBehindNeverPausesAndTakesLargerSlices() {
        log.spareBytes = SPARE / 2;

        endSlices(4, 10 * MILLI);

        assertThat(clock.slept()).isZero();
        assertThat(pacer.isSliceFull(8L * FillPacer.MIN_SLICE_BYTES)).isFalse();
    }

    @Test
    void aFillingThatIsAheadPausesBrieflyUnlessItIsAwaited() {
        endSlices(1, MILLI);
        Duration pause = clock.slept();
        log.awaited = true;
        endSlices(1, MILLI);

        assertThat(pause).isBetween(Duration.ofMillis(1), Duration.ofMillis(20));
        assertThat(clock.slept()).isEqualTo(pause);
    }

    @Test
    void anAwaitedFillingTakesLargeSlicesOnlyWhileTheLogIsIdle() {
        log.awaited = true;
        for (int i = 0; i < 8; i++) {
            log.spareBytes--;
            endSlices(1, 2 * MILLI);
        }
        assertThat(pacer.isSliceFull(256 << 10)).isTrue();

        endSlices(4, 10 * MILLI);
        assertThat(pacer.isSliceFull(2 << 20)).isFalse();

        pacer.startSegment();
        assertThat(pacer.isSliceFull(FillPacer.MIN_SLICE_BYTES)).isTrue();
    }

    @Test
    void onlyAnUrgentWaiterEndsTheSlicing() {
        log.awaited = true;
        assertThat(pacer.isSliceFull(SPARE)).isTrue();

        log.urgent = true;
        assertThat(pacer.isSliceFull(SPARE)).isFalse();
    }

    private void endSlices(int count, long syncNanos) {
        for (int i = 0; i < count; i++) {
            pacer.endSlice(syncNanos, 0.25);
        }
    }

    private static final class FakeLog implements FillPacer.Demand {
        long spareBytes = SPARE;
        boolean awaited;
        boolean urgent;

        @Override
        public long spareBytes() {
            return spareBytes;
        }

        @Override
        public long usualFlushNanos() {
            return MILLI;
        }

        @Override
        public boolean isAwaited() {
            return awaited;
        }

        @Override
        public boolean isUrgent() {
            return urgent;
        }
    }
}
