package io.gangway.io;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when it is told to, or slept on. Thread-safe. */
public final class SteppedClock implements Clock {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    /** Negative, as {@link System#nanoTime} may be, to catch code that takes zero for "long ago". */
    private static final long ORIGIN_NANOS = -Duration.ofDays(1).toNanos();

    private final AtomicLong elapsedNanos = new AtomicLong();
    private final AtomicLong sleptNanos = new AtomicLong();
    private final AtomicLong setBackNanos = new AtomicLong();

    @Override
    public long nanos() {
        return ORIGIN_NANOS + elapsedNanos.get();
    }

    @Override
    public Instant now() {
        return START.plusNanos(elapsedNanos.get() - setBackNanos.get());
    }

    /** Returns at once, with the clock moved on. */
    @Override
    public void sleep(long nanos) {
        sleptNanos.addAndGet(Math.max(0, nanos));
        elapsedNanos.addAndGet(Math.max(0, nanos));
    }

    public void advance(Duration time) {
        elapsedNanos.addAndGet(time.toNanos());
    }

    /** Sets the time of day back, as an operator may. The monotonic clock goes on. */
    public void setBack(Duration time) {
        setBackNanos.addAndGet(time.toNanos());
    }

    /** Returns the total of all sleeps. */
    public Duration slept() {
        return Duration.ofNanos(sleptNanos.get());
    }
}
