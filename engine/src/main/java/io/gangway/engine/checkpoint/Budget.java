package io.gangway.engine.checkpoint;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.DiskModel;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.checkpoint.policy.Schedule;
import io.gangway.engine.common.Settings;
import io.gangway.engine.view.Views;
import io.gangway.io.Waits;
import io.gangway.wal.core.Log;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Measures a store against its {@link Schedule}: how far the writers have come, and how far the checkpoint. Any thread
 * may read; the holder of the {@link Checkpointer}'s lock makes the changes.
 */
public final class Budget implements Pacer.Gauges {
    private static final long MIN_LOG_BYTES = 1 << 20;

    private final Settings settings;
    private final Schedule schedule;
    private final Waits waits;
    private final Log log;
    private final Views views;
    private final AtomicInteger hurrying = new AtomicInteger();
    private volatile long loggedAtFreeze;
    private volatile double progress = Double.NaN;

    Budget(Settings settings, Waits waits, Log log, Views views) {
        this.settings = settings;
        this.schedule = settings.schedule();
        this.waits = waits;
        this.log = log;
        this.views = views;
    }

    /** Returns a pacer that watches this store. */
    Pacer pacer(Cause cause, DiskModel disk) {
        return new Pacer(cause, settings.pacing(), schedule, disk, this, settings.clock(), waits);
    }

    /** Returns why a checkpoint is due, or null. */
    @Nullable
    Cause due(long elapsedNanos) {
        return schedule.due(elapsedNanos, logUse(0), views.activeBytes());
    }

    /** Returns how much of the budget for the next checkpoint would be used with more bytes. */
    double fillWith(long moreBytes) {
        return schedule.fill(logUse(moreBytes), views.activeBytes() + moreBytes);
    }

    @Override
    public double fill() {
        return fillWith(0);
    }

    /** Counts the log's volume from here. */
    void restartLog() {
        loggedAtFreeze = log.loggedBytes();
    }

    /** Returns how many released bytes the log should keep for reuse after a checkpoint. */
    long spareLogBytes(Cause cause) {
        if (cause == Cause.RECOVERY) {
            // The space that prepared transactions reserved is not known yet.
            return Long.MAX_VALUE / 4;
        }
        // A busy store soon needs its segments again; one that was asked to checkpoint may not.
        return cause.paced() ? logBytes() / 2 : Math.min(logBytes() / 2, 2 * settings.segmentBytes());
    }

    /** On a small disk the log must leave room for the checkpoint that releases it. */
    private long logBytes() {
        return Math.min(settings.maxLogBytes(), Math.max(MIN_LOG_BYTES, log.affordableBytes()));
    }

    /** Returns the log's volume since the freeze, scaled so that the schedule meets the budget that really holds. */
    private long logUse(long moreBytes) {
        double scale = (double) settings.maxLogBytes() / logBytes();
        return (long) ((log.loggedBytes() - loggedAtFreeze + moreBytes) * scale);
    }

    /** Returns the progress of the checkpoint under way, from 0 to 1, or NaN if there is none. */
    @Override
    public double progress() {
        return progress;
    }

    void setProgress(double part) {
        progress = part;
    }

    /** Stops all sleeping, until {@link #relax} has been called as often. */
    public void hurry() {
        hurrying.incrementAndGet();
    }

    void relax() {
        hurrying.decrementAndGet();
    }

    @Override
    public boolean hurried() {
        return hurrying.get() > 0;
    }

    @Override
    public long usualFlushNanos() {
        return log.flushes().usualNanos();
    }

    @Override
    public long takeLongestFlushNanos() {
        return log.flushes().takeLongestNanos();
    }
}
