package io.gangway.checkpoint.core;

import java.util.concurrent.TimeUnit;

/**
 * Notices when writes have eased, so that the runs can be drained without taking the disk from commits. One thread at a
 * time.
 */
final class Lull {
    /** How long the writers are watched before each judgement. */
    static final long WATCH_NANOS = TimeUnit.SECONDS.toNanos(2);
    /** Writes have eased when they would take this long to fill the write buffer. */
    private static final long SLOW_FILL_NANOS = TimeUnit.MINUTES.toNanos(2);

    private long sinceNanos;
    private double sinceFill;
    private boolean eased;

    /** Forgets what it has seen, and judges next by the time from a moment on, which may lie ahead. */
    void restart(long nanos, double bufferFill) {
        sinceNanos = nanos;
        sinceFill = bufferFill;
        eased = false;
    }

    /** Says whether writes were slow when they were last judged, and judges again if it is time. */
    boolean hasEased(long nanos, double bufferFill) {
        long elapsed = nanos - sinceNanos;
        if (elapsed >= WATCH_NANOS) {
            boolean slow = (bufferFill - sinceFill) * SLOW_FILL_NANOS < elapsed;
            restart(nanos, bufferFill);
            eased = slow;
        }
        return eased;
    }
}
