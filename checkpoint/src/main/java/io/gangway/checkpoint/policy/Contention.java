package io.gangway.checkpoint.policy;

/**
 * Tells from the log's flushes whether others are using the disk, and remembers that they did. One thread at a
 * time.
 *
 * <p>A slow sync proves little, since the slice may just have been costly. But a flush that is slow while the
 * checkpoint sleeps has waited for somebody else. So the commits serve as a probe of the disk, which costs nothing.
 */
final class Contention {
    /** How far a checkpoint works ahead of its schedule on a shared disk, so that it can sit out a burst. */
    static final double LEAD = 0.25;

    private static final double SLOWDOWN = 2.5;

    /** Shorter delays may come from the CPU's scheduler, and not from the disk. */
    private static final long MIN_SLOW_NANOS = 1_000_000;

    private static final int CHECKPOINTS_REMEMBERED = 3;

    /** The least usual time of a flush during this checkpoint, since a long burst raises the usual time itself. */
    private long calmFlushNanos = Long.MAX_VALUE;

    /** How long a flush takes while others use the disk. */
    private long busyFlushNanos;

    private long lastSlowNanos;
    private int checkpointsLeft;

    void checkpointBegins() {
        calmFlushNanos = Long.MAX_VALUE;
        checkpointsLeft = Math.max(0, checkpointsLeft - 1);
    }

    /** Says whether a slice's sync was slow enough to be worth watching the log. */
    boolean isSuspect(long syncNanos, long usualFlushNanos) {
        if (usualFlushNanos == 0) {
            return false;
        }
        calmFlushNanos = Math.min(calmFlushNanos, usualFlushNanos);
        lastSlowNanos = 0;
        return isSlow(syncNanos);
    }

    /** Returns how long it takes a flush that queued behind the slice to end. */
    long settlingNanos() {
        return 2 * calmFlushNanos;
    }

    /** Takes the longest flush while the checkpoint slept, or zero, and says whether the disk is busy. */
    boolean isBusy(long longestFlushNanos) {
        if (!isSlow(longestFlushNanos)) {
            return false;
        }
        if (lastSlowNanos > 0) {
            // It takes two in a row, and the lesser counts, since one may have met a pause of the collector.
            long nanos = Math.min(lastSlowNanos, longestFlushNanos);
            busyFlushNanos = isShared() ? busyFlushNanos + (nanos - busyFlushNanos) / 8 : nanos;
            checkpointsLeft = CHECKPOINTS_REMEMBERED;
        }
        lastSlowNanos = longestFlushNanos;
        return true;
    }

    private boolean isSlow(long nanos) {
        return nanos > Math.max(MIN_SLOW_NANOS, SLOWDOWN * calmFlushNanos);
    }

    /** Returns a flush time that is well below what others cause anyway, or zero if there are no others. */
    long harmlessFlushNanos() {
        return isShared() ? busyFlushNanos * 3 / 4 : 0;
    }

    /** Says whether a flush took as long as it does while others use the disk. */
    boolean isBurst(long flushNanos) {
        return isShared() && flushNanos > busyFlushNanos;
    }

    /** Says whether others have lately used the disk. */
    boolean isShared() {
        return checkpointsLeft > 0;
    }
}
