package io.gangway.checkpoint.policy;

import io.gangway.checkpoint.Pacing;
import io.gangway.io.Clock;
import java.time.Duration;
import java.util.Objects;

/**
 * What a {@link Pacing} means.
 *
 * @param thresholdNanos the time above which a sync is slow, or -1 to compare it with recent ones
 */
public record SyncPolicy(String name, boolean slices, long thresholdNanos, double ratio, long fixedNanos)
        implements Pacing {
    public static final SyncPolicy RELATIVE = new SyncPolicy("adaptive", true, -1, 1, 0);
    public static final SyncPolicy AT_END = new SyncPolicy("none", false, 0, 0, 0);

    public static SyncPolicy above(Duration threshold, double ratio) {
        if (!(ratio >= 0) || Double.isInfinite(ratio)) {
            throw new IllegalArgumentException("The ratio must be finite and not negative, but is " + ratio);
        }
        String name = "adaptive(" + threshold + ", " + ratio + ")";
        return new SyncPolicy(name, true, nanosOf(threshold, "threshold"), ratio, 0);
    }

    public static SyncPolicy always(Duration sleep) {
        return new SyncPolicy("fixed(" + sleep + ")", true, 0, 0, nanosOf(sleep, "sleep"));
    }

    private static long nanosOf(Duration duration, String what) {
        if (Objects.requireNonNull(duration, what).isNegative()) {
            throw new IllegalArgumentException("The " + what + " must not be negative, but is " + duration);
        }
        return Clock.toNanos(duration);
    }

    /** Returns how long to sleep after a sync, given the usual time of recent ones, or zero if there were none. */
    long sleepNanos(long syncNanos, long recentNanos) {
        boolean slow = thresholdNanos < 0 ? recentNanos > 0 && syncNanos > 2 * recentNanos : syncNanos > thresholdNanos;
        return fixedNanos + (slow ? (long) (syncNanos * ratio) : 0);
    }

    /** Says whether it also sleeps for as long as the log's flushes show that others are using the disk. */
    boolean watchesLog() {
        return thresholdNanos < 0;
    }

    @Override
    public String toString() {
        return name;
    }
}
