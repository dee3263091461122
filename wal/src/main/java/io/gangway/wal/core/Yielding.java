package io.gangway.wal.core;

import io.gangway.io.Clock;
import java.util.function.BooleanSupplier;

/**
 * Lets a thread wait for a fast flush by yielding to other threads, which spares two system calls and an interrupt
 * between CPUs. Thread-safe.
 *
 * <p>That pays only while committers share few CPUs, and each yield's time shows whether they do. One that returns at
 * once had a CPU to itself, which more yields would only waste. One that takes long gave way to a busy thread, which
 * a parked thread would have preempted on waking; then nobody yields for a while.
 */
final class Yielding {
    /** A longer flush dwarfs the cost of parking. */
    static final long MAX_NANOS = 300_000;

    private static final long ALONE_NANOS = 2_500;
    private static final long CROWDED_NANOS = 1_500_000;
    private static final long PAUSE_NANOS = 20_000_000;

    private final Clock clock;
    private final Runnable giveWay;
    private volatile long pausedUntil;

    Yielding(Clock clock, Runnable giveWay) {
        this.clock = clock;
        this.giveWay = giveWay;
        this.pausedUntil = clock.nanos();
    }

    /** Yields until a condition holds, a time has passed, or parking is better. */
    void until(BooleanSupplier done, long limitNanos) {
        long start = clock.nanos();
        long now = start;
        while (now - pausedUntil >= 0 && now - start < Math.min(limitNanos, MAX_NANOS) && !done.getAsBoolean()) {
            long before = now;
            giveWay.run();
            now = clock.nanos();
            if (now - before < ALONE_NANOS) {
                return;
            }
            if (now - before > CROWDED_NANOS) {
                pausedUntil = now + PAUSE_NANOS;
            }
        }
    }
}
