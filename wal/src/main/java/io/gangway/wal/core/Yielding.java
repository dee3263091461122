package io.gangway.wal.core;

import io.gangway.io.Clock;
import io.gangway.io.Threads;
import java.util.function.BooleanSupplier;

/**
 * Lets a thread wait for a fast flush by yielding to other threads. That costs one system call, where a sleep and its
 * wake-up cost three, and an interrupt between CPUs. Thread-safe.
 *
 * <p>Yielding pays only while committers share few CPUs, and the length of each yield shows whether they do. If it
 * returns at once, the thread has a CPU to itself, and parks. If it takes long, the CPU went to other work, which a
 * parked thread would have preempted on waking, so nobody yields for a while. The limits grow with the number of
 * committers, since a yield lasts until each of the others has run.
 */
final class Yielding {
    /** A longer flush dwarfs the cost of parking. */
    private static final long FAST_NANOS = 300_000;

    private static final long ALONE_NANOS = 2_500;
    private static final long CROWDED_NANOS = 1_500_000;
    private static final long PAUSE_NANOS = 20_000_000;

    /** What a committer's turn may take, with room for the store's background work between the turns. */
    private static final long TURN_NANOS = 50_000;

    private static final int MAX_TURNS = 256;

    private final Clock clock;
    private final Runnable giveWay;
    private volatile long pausedUntil;

    /** How long a turn of all committers may take, or zero if flushes are too slow for yielding. */
    private volatile long roundNanos;

    Yielding(Clock clock, Runnable giveWay) {
        this.clock = clock;
        this.giveWay = giveWay;
        this.pausedUntil = clock.nanos();
    }

    /** Notes how long recent flushes took, and how many threads are committing. */
    void flushed(long flushNanos, int threads) {
        int turns = Math.min(MAX_TURNS, threads);
        roundNanos = flushNanos < FAST_NANOS + turns * Gathering.COMMIT_NANOS ? turns * TURN_NANOS : 0;
    }

    /** Yields until a condition holds, a time has passed, or parking is better. Returns what is left of that time. */
    long until(BooleanSupplier done, long limitNanos) {
        long round = roundNanos;
        // Parking a virtual thread takes no system call.
        if (round == 0 || Threads.isVirtual()) {
            return limitNanos;
        }
        long patience = Math.min(limitNanos, FAST_NANOS + round);
        long start = clock.nanos();
        long now = start;
        while (now - pausedUntil >= 0 && now - start < patience && !done.getAsBoolean()) {
            long before = now;
            giveWay.run();
            now = clock.nanos();
            if (now - before < ALONE_NANOS) {
                break;
            }
            if (now - before > CROWDED_NANOS + round) {
                pausedUntil = now + PAUSE_NANOS;
            }
        }
        return limitNanos - (now - start);
    }
}
