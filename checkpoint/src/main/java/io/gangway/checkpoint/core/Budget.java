package io.gangway.checkpoint.core;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.checkpoint.policy.Schedule;
import io.gangway.io.Clock;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures a store against its {@link Schedule}: how far the writers have come, and how far the checkpoint. Any thread
 * may read or hurry; the holder of the {@link Checkpointer}'s lock makes the other changes.
 */
final class Budget implements Pacer.Gauges {
    private static final long MIN_LOG_BYTES = 1 << 20;

    private final Schedule schedule;
    private final Load load;
    private final Clock clock;
    private final BooleanSupplier hasRuns;
    private final Lull lull = new Lull();
    private final AtomicInteger hurrying = new AtomicInteger();

    /** The size of the large commit that waits for room. It counts as if it were there, so that room is made. */
    private volatile long wantedBytes;

    private volatile double frozenFill;
    private volatile long loggedAtFreeze;
    private volatile boolean running;
    private volatile double progress;

    Budget(Schedule schedule, Load load, Clock clock, BooleanSupplier hasRuns) {
        this.clock = clock;
        this.hasRuns = hasRuns;
        lull.restart(clock.nanos(), 0);
        this.schedule = schedule;
        this.load = load;
    }

    /** Returns why a checkpoint is due, or null. */
    @Nullable
    Cause due(long elapsedNanos) {
        return schedule.due(elapsedNanos, logUse(wantedBytes), bufferUse(wantedBytes));
    }

    /** Returns how much of the budget for the next checkpoint would be used with more bytes. */
    double fillWith(long moreBytes) {
        return schedule.fill(logUse(moreBytes), bufferUse(moreBytes));
    }

    /** As {@link #fillWith}, without the large commits. */
    double smallFillWith(long moreBytes) {
        return fillWith(moreBytes - load.largeBytes());
    }

    /** Returns how full the write buffer is. */
    double bufferFill() {
        return schedule.fill(0, bufferUse(0));
    }

    /** Returns how much of a budget some bytes would use by themselves. */
    double fillOf(long bytes) {
        return schedule.fill(scaleLog(bytes), scaleBuffer(bytes));
    }

    /** Returns how full the budgets were for the checkpoint under way, or zero if there is none. */
    double frozenFill() {
        return running ? frozenFill : 0;
    }

    void want(long bytes) {
        wantedBytes = bytes;
    }

    long wantedBytes() {
        return wantedBytes;
    }

    private long bufferUse(long moreBytes) {
        return scaleBuffer(load.bufferedBytes() + moreBytes);
    }

    /** Scales bytes so that the schedule meets the buffer's size that really holds. */
    private long scaleBuffer(long bytes) {
        long limit = load.bufferLimit();
        return limit >= schedule.bufferBytes()
                ? bytes
                : (long) Math.ceil((double) bytes / limit * schedule.bufferBytes());
    }

    @Override
    public double fill() {
        return fillWith(wantedBytes);
    }

    /** Returns the fill up to which writers may go at this moment. */
    double allowedFill() {
        return running ? Schedule.allowedFill(progress) : Schedule.ALLOWED_FILL_WHEN_IDLE;
    }

    /** Counts the log's volume from here. */
    void restartLog() {
        loggedAtFreeze = load.loggedBytes();
    }

    /** Returns how large the log may be. On a small disk it must leave room for the checkpoint that releases it. */
    long logBytes() {
        return Math.min(schedule.maxLogBytes(), Math.max(MIN_LOG_BYTES, load.affordableLogBytes()));
    }

    /** Returns the log's volume since the freeze, scaled so that the schedule meets the budget that really holds. */
    private long logUse(long moreBytes) {
        return scaleLog(load.loggedBytes() - loggedAtFreeze + moreBytes);
    }

    private long scaleLog(long bytes) {
        return (long) (bytes * ((double) schedule.maxLogBytes() / logBytes()));
    }

    /** Takes the {@link #fillWith fill} just before the freeze. */
    void checkpointBegan(double fill) {
        frozenFill = fill;
        watchWritesAfter(0);
        restartLog();
        progress = 0;
        running = true;
    }

    @Override
    public boolean drainWaits() {
        return lull.hasEased(clock.nanos(), bufferFill()) && hasRuns.getAsBoolean();
    }

    /** Takes the writers for busy until they have been watched anew, from some nanoseconds on. */
    void watchWritesAfter(long nanos) {
        lull.restart(clock.nanos() + nanos, bufferFill());
    }

    void setProgress(double part) {
        progress = part;
    }

    void checkpointEnded() {
        running = false;
    }

    /** Says whether a checkpoint has begun and not ended. One that has failed is still under way. */
    boolean isRunning() {
        return running;
    }

    @Override
    public double progress() {
        return progress;
    }

    /** Stops all sleeping, until {@link #relax} has been called as often. */
    void hurry() {
        hurrying.incrementAndGet();
    }

    void relax() {
        hurrying.decrementAndGet();
    }

    @Override
    public boolean hurried() {
        return hurrying.get() > 0 || load.isShortOfMemory();
    }

    @Override
    public long usualFlushNanos() {
        return load.usualFlushNanos();
    }

    @Override
    public long takeLongestFlushNanos() {
        return load.takeLongestFlushNanos();
    }
}
