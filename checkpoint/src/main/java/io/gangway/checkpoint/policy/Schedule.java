package io.gangway.checkpoint.policy;

import org.jspecify.annotations.Nullable;

/**
 * When checkpoints are due, and how one keeps in step with the writers. Pure.
 *
 * <p>Each of the three budgets is used from 0, when a buffer is frozen, to 1, when the next checkpoint is due. A
 * checkpoint aims to end when the fullest reaches {@value #FINISH}. Writers may always run some way ahead of its
 * progress, and beyond that move only as it does, so the budgets hold without a sudden stop.
 */
public record Schedule(long intervalNanos, long maxLogBytes, long bufferBytes) {
    static final double FINISH = 0.75;

    private static final double HEAD_START = 0.3;

    /** The log holds two checkpoints' records, a partly released segment, and spare ones. */
    private static final double LOG_SHARE = 0.35;

    /** The fill up to which writers may go while no checkpoint runs. The excess lets the checkpointer wake up. */
    public static final double ALLOWED_FILL_WHEN_IDLE = 1.05;

    /** Returns how much of the fuller of the log's and the buffer's budgets is used. */
    public double fill(long loggedBytes, long bufferedBytes) {
        return Math.max(loggedBytes / (maxLogBytes * LOG_SHARE), bufferedBytes / (double) bufferBytes);
    }

    /** Returns why a checkpoint of these changes is due, or null if none is. */
    public @Nullable Cause due(long elapsedNanos, long loggedBytes, long bufferedBytes) {
        if (fill(0, bufferedBytes) >= 1) {
            return Cause.BUFFER;
        }
        if (fill(loggedBytes, 0) >= 1) {
            return Cause.LOG;
        }
        return elapsedNanos >= intervalNanos ? Cause.TIME : null;
    }

    /** Returns the progress that a checkpoint should have made by now. */
    public double target(long elapsedNanos, double fill) {
        return Math.max(fill, elapsedNanos / (double) intervalNanos) / FINISH;
    }

    /** Returns the fill up to which writers may go, given the progress of the checkpoint under way. */
    public static double allowedFill(double progress) {
        return HEAD_START + (1 - HEAD_START) * progress;
    }
}
