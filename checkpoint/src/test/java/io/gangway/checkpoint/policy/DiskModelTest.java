package io.gangway.checkpoint.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DiskModelTest {
    private static final long MILLI = 1_000_000;

    private final DiskModel disk = new DiskModel(DiskModel.MIN_SLICE_BYTES, DiskModel.MAX_SLICE_BYTES);

    @Test
    void slicesGrowToTheirLimitWhileTheLogDoesNotNotice() {
        learn(1000, MILLI, MILLI);
        assertThat(disk.sliceBytes(0)).isEqualTo(DiskModel.MAX_SLICE_BYTES);
    }

    @Test
    void slicesShrinkFarFasterThanTheyGrewWhenFlushesSlowDown() {
        learn(1000, MILLI, MILLI);
        learn(20, MILLI, 10 * MILLI);
        assertThat(disk.sliceBytes(0)).isEqualTo(DiskModel.MIN_SLICE_BYTES);
    }

    @Test
    void slowSyncsBesideAnIdleLogDoNotGrowSlices() {
        int before = disk.sliceBytes(0);
        learn(100, 10 * MILLI, 0);
        assertThat(disk.sliceBytes(0)).isEqualTo(before);
    }

    @Test
    void slicesSettleNearWhatTheLogTolerates() {
        for (int i = 0; i < 1000; i++) {
            long syncNanos = MILLI * disk.sliceBytes(0) / (256 << 10);
            disk.learn(syncNanos, MILLI + syncNanos, MILLI, false);
        }
        assertThat(disk.sliceBytes(0)).isBetween(256 << 10, 512 << 10);
    }

    @Test
    void workThatIsAheadGivesUpSlicesThatWorkOnTimeWouldKeep() {
        learn(100, MILLI, 2 * MILLI);
        int onTime = disk.sliceBytes(0);
        for (int i = 0; i < 20; i++) {
            disk.learn(MILLI, 2 * MILLI, MILLI, true);
        }

        assertThat(onTime).isGreaterThan(1 << 20);
        assertThat(disk.sliceBytes(0)).isEqualTo(DiskModel.MIN_SLICE_BYTES);
    }

    @Test
    void aSmallLagLeavesSlicesSmall() {
        assertThat(disk.sliceBytes(0.15)).isLessThan(2 * disk.sliceBytes(0));
    }

    @Test
    void theFurtherACheckpointLagsTheLargerItsSlices() {
        assertThat(disk.sliceBytes(-1)).isEqualTo(disk.sliceBytes(0));
        assertThat(disk.sliceBytes(0.15)).isStrictlyBetween(disk.sliceBytes(0), DiskModel.MAX_SLICE_BYTES);
        assertThat(disk.sliceBytes(5)).isEqualTo(DiskModel.MAX_SLICE_BYTES);
    }

    @Test
    void oneSlowSyncMovesTheRecentTimeLittleAndManyMoveItAllTheWay() {
        learn(10, MILLI, 0);
        learn(1, 9 * MILLI, 0);
        assertThat(disk.recentSyncNanos()).isBetween(MILLI, 3 * MILLI);
        learn(100, 9 * MILLI, 0);
        assertThat(disk.recentSyncNanos()).isBetween(8 * MILLI, 9 * MILLI);
    }

    private void learn(int slices, long syncNanos, long longestFlushNanos) {
        for (int i = 0; i < slices; i++) {
            disk.learn(syncNanos, longestFlushNanos, MILLI, false);
        }
    }
}
