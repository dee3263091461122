package io.gangway.checkpoint.policy;

/**
 * What a store has learned of its disk: how long a sync takes, and how large a slice the log does not notice.
 * One thread at a time.
 */
public final class DiskModel {
    public static final int MIN_SLICE_BYTES = 64 << 10;
    public static final int MAX_SLICE_BYTES = 8 << 20;

    /** A flush that waits for one slice takes twice its usual time, if the slice costs no more than a flush. */
    private static final double TOLERATED_SLOWDOWN = 2.5;

    /** A delay that no commit notices, however fast its disk. */
    private static final long TOLERATED_NANOS = 500_000;

    /** Work that has time to spare gains nothing from larger slices. */
    private static final double SLOWDOWN_WHEN_AHEAD = 1.5;

    /** The least lag at which back-pressure holds writers back, so that only throughput counts. */
    private static final double HELD_BACK_LAG = 1.0 / 3;

    private final Contention contention = new Contention();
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

    /** Returns the size of the next slice. It stays small until a lag comes close to holding writers back. */
    int sliceBytes(double lag) {
        double urgency = Math.pow(Math.min(1, Math.max(0, lag) / HELD_BACK_LAG), 3);
        return (int) (sliceBytes * Math.pow((double) maxSliceBytes / sliceBytes, urgency));
    }

    long recentSyncNanos() {
        return recentSyncNanos;
    }

    Contention contention() {
        return contention;
    }

    /**
     * Learns from a slice: its sync, the longest log flush beside it, which is zero if there was none, and whether the
     * work is ahead of its schedule.
     */
    void learn(long syncNanos, long longestFlushNanos, long usualFlushNanos, boolean ahead) {
        recentSyncNanos = recentSyncNanos == 0 ? syncNanos : recentSyncNanos + (syncNanos - recentSyncNanos) / 8;
        // Between the bursts of others, larger slices regain the lead, and still delay commits less than the bursts do.
        double tolerated = ahead
                ? SLOWDOWN_WHEN_AHEAD * usualFlushNanos
                : Math.max(TOLERATED_SLOWDOWN * usualFlushNanos, (double) contention.harmlessFlushNanos());
        boolean noticed = longestFlushNanos > Math.max(TOLERATED_NANOS, tolerated);
        // With no flush to judge by, the sync stands in for what one would have met.
        boolean harmless = longestFlushNanos > 0 || syncNanos <= Math.max(TOLERATED_NANOS, 1.5 * usualFlushNanos);
        // A slice that was sized for the time between bursts must not meet one twice.
        double factor = contention.isBurst(longestFlushNanos) ? 0.5 : noticed ? 0.7 : harmless ? 1.03 : 1;
        sliceBytes = (int) Math.max(minSliceBytes, Math.min(maxSliceBytes, sliceBytes * factor));
    }
}
