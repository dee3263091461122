package io.gangway.checkpoint.policy;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.checkpoint.Pacing;
import io.gangway.io.SteppedClock;
import io.gangway.io.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;

/** Checkpoints on a model of a disk that a neighbour floods in bursts, beside commits that never stop. */
class SharedDiskTest {
    private static final long MILLI = 1_000_000;
    private static final long SECOND = 1000 * MILLI;

    private static final long NEIGHBOURS_SYNC = 10 * MILLI;
    private static final int BYTES = 64 << 20;
    private static final int PAGE_BYTES = 4096;
    private static final LongPredicate BURSTS = nanos -> nanos % (2300 * MILLI) > 1600 * MILLI;

    private record Outcome(long nanos, int slicesInBursts) {}

    @Test
    void adaptiveSitsOutTheBurstsAndEndsNoLater() throws IOException {
        Outcome adaptive = new Model(BURSTS).checkpoint(Pacing.adaptive());
        Outcome slicesAlone = new Model(BURSTS).checkpoint(Pacing.fixed(Duration.ZERO));

        // It has no lead yet when the first burst comes, and so meets the end of that one.
        assertThat(adaptive.slicesInBursts).isLessThan(slicesAlone.slicesInBursts / 4);
        assertThat(adaptive.nanos).isLessThanOrEqualTo(slicesAlone.nanos);
    }

    @Test
    void aDiskThatIsAlwaysBusyDoesNotMakeItLate() throws IOException {
        long adaptive = new Model(nanos -> true).checkpoint(Pacing.adaptive()).nanos;
        long slicesAlone = new Model(nanos -> true).checkpoint(Pacing.fixed(Duration.ZERO)).nanos;

        assertThat(adaptive).isLessThan(slicesAlone * 11 / 10);
    }

    @Test
    void aDiskThatIsAlwaysBusyDoesNotStretchItOverALongInterval() throws IOException {
        Model model = new Model(nanos -> true);
        model.intervalNanos = 300 * SECOND;

        assertThat(model.checkpoint(Pacing.adaptive()).nanos).isLessThan(25 * SECOND);
    }

    @Test
    void itsLeadIsForgottenOnceTheNeighbourHasGone() throws IOException {
        long alone = new Model(nanos -> false).checkpoint(Pacing.adaptive()).nanos;
        Model model = new Model(nanos -> nanos < 5 * SECOND && BURSTS.test(nanos));
        model.checkpoint(Pacing.adaptive());

        assertThat(model.checkpoint(Pacing.adaptive()).nanos).isLessThan(alone * 9 / 10);
        model.checkpoint(Pacing.adaptive());
        assertThat(model.checkpoint(Pacing.adaptive()).nanos).isBetween(alone * 95 / 100, alone * 105 / 100);
    }

    private static final class Model implements Pacer.Gauges {
        private final SteppedClock clock = new SteppedClock();
        private final DiskModel disk = new DiskModel(DiskModel.MIN_SLICE_BYTES, DiskModel.MAX_SLICE_BYTES);
        private final long start = clock.nanos();
        private final LongPredicate flooded;
        private long intervalNanos = 10 * SECOND;
        private double progress;
        private long lastSyncNanos;

        Model(LongPredicate flooded) {
            this.flooded = flooded;
        }

        Outcome checkpoint(Pacing pacing) throws IOException {
            progress = 0;
            Schedule schedule = new Schedule(intervalNanos, 1 << 30, 64 << 20);
            Pacer pacer = new Pacer(Cause.TIME, (SyncPolicy) pacing, schedule, disk, this, clock, new Waits());
            int slicesInBursts = 0;
            for (int written = PAGE_BYTES, synced = 0; written <= BYTES; written += PAGE_BYTES) {
                progress = (double) written / BYTES;
                if (pacer.wrote(1, PAGE_BYTES)) {
                    slicesInBursts += queueNanos() > 0 ? 1 : 0;
                    long syncNanos = queueNanos() + MILLI + 8L * (written - synced);
                    pacer.sync(Path.of("pages"), () -> clock.sleep(syncNanos));
                    lastSyncNanos = syncNanos;
                    pacer.endSlice();
                    synced = written;
                }
            }
            return new Outcome(pacer.report().durationNanos(), slicesInBursts);
        }

        private long queueNanos() {
            return flooded.test(clock.nanos() - start) ? NEIGHBOURS_SYNC : 0;
        }

        @Override
        public long takeLongestFlushNanos() {
            long longest = MILLI + Math.max(queueNanos(), lastSyncNanos);
            lastSyncNanos = 0;
            return longest;
        }

        @Override
        public long usualFlushNanos() {
            return MILLI;
        }

        @Override
        public double progress() {
            return progress;
        }

        @Override
        public double fill() {
            return 0;
        }

        @Override
        public boolean hurried() {
            return false;
        }

        @Override
        public boolean drainWaits() {
            return false;
        }
    }
}
