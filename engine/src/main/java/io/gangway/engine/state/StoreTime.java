package io.gangway.engine.state;

import io.gangway.io.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A store's time, in microseconds since 1970. It follows the clock, but never goes back: while the clock is behind, it
 * advances by elapsed time. Thread-safe.
 */
final class StoreTime {
    private final Clock clock;
    private final long originNanos;

    /** The time less what has elapsed since the origin. It only grows. */
    private final AtomicLong offset = new AtomicLong(Long.MIN_VALUE);

    StoreTime(Clock clock) {
        this.clock = clock;
        this.originNanos = clock.nanos();
    }

    /** Returns the time, which from now on is at least a floor. */
    long now(long floorMicros) {
        // The clock is read first, so a thread that is held up in between cannot push the time ahead of it.
        long least = Math.max(clock.micros(), floorMicros);
        long elapsed = TimeUnit.NANOSECONDS.toMicros(clock.nanos() - originNanos);
        long known = offset.get();
        return elapsed + (least - elapsed > known ? offset.accumulateAndGet(least - elapsed, Math::max) : known);
    }
}
