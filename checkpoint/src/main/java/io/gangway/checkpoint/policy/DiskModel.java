package io.gangway.checkpoint.policy;

/**
 * What a store has learned of its disk: how long a sync takes, and how large a slice the log does not notice. Pure;
 * one thread at a time.
 */
public final class DiskModel {
    public static final int MIN_SLICE_BYTES = 64 << 10;
    public static final int MAX_SLICE_BYTES = 8 << 20;

    /** A flush that waits for one slice takes twice its usual time, if the slice costs no more than a flush. */
    private static final double TOLERATED_SLOWDOWN = 2.5;

    /** A delay that no commit notices, however fast its disk. */
    private static final long TOLERATED_NANOS = 500_000;

    private final int minSliceBytes;
    private final int maxSliceBytes;
    private int sliceBytes;
    private long recentSyncNanos;

    public DiskModel(int minSliceBytes, int maxSliceBytes) {
        this.minSliceBytes = minSliceBytes;
        this.maxSliceBytes = maxSliceBytes;
        this.sliceBytes = Math.min(2 * minSliceBytes, maxSliceBytes);
    }

    int maxSliceBytes() {
        return maxSliceBytes;
    }

    /** Returns the size of the next slice. The further a checkpoint lags, the more throughput counts. */
    int sliceBytes(double lag) {
        double urgency = Math.min(1, Math.max(0, lag - 0.05) / 0.2);
        return (int) (sliceBytes * Math.pow((double) maxSliceBytes / sliceBytes, urgency));
    }

    long recentSyncNanos() {
        return recentSyncNanos;
    }

    /** Learns from a slice: its sync, and the longest log flush beside it, which is zero if there was none. */
    void learn(long syncNanos, long longestFlushNanos, long usualFlushNanos) {
        recentSyncNanos = recentSyncNanos == 0 ? syncNanos : recentSyncNanos + (syncNanos - recentSyncNanos) / 8;
        boolean noticed = longestFlushNanos > Math.max(TOLERATED_NANOS, TOLERATED_SLOWDOWN * usualFlushNanos);
        // With no flush to judge by, the sync stands in for what one would have met.
        boolean harmless = longestFlushNanos > 0 || syncNanos <= Math.max(TOLERATED_NANOS, 1.5 * usualFlushNanos);
        double factor = noticed ? 0.7 : harmless ? 1.03 : 1;
        sliceBytes = (int) Math.max(minSliceBytes, Math.min(maxSliceBytes, sliceBytes * factor));
    }
}
