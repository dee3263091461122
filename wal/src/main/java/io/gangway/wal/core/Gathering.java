package io.gangway.wal.core;

/**
 * Decides whether a flush should wait for more committers. It learns from past flushes, but reads no clock and never
 * waits itself. Its owner's lock guards it.
 *
 * <p>Flushing at once makes busy clients alternate in two groups, because those that a flush releases just miss the
 * next. So the next flush waits for them, until half a flush time after their release, or a whole one if flushes are
 * as quick as wake-ups. A lone client never waits, since no other is expected. When waiting keeps bringing too few, it
 * is skipped for longer and longer.
 */
public final class Gathering {
    /** About what a commit takes of a CPU. */
    static final long COMMIT_NANOS = 4_000;

    private static final int MAX_MISSES = 7;
    private static final int LARGE_GROUP = 128;

    /** About what it takes to wake a group of threads and have them back. */
    private static final long WAKING_NANOS = 200_000;

    private long flushNanos;
    private long deadline;
    private int expected;
    private int misses;
    private int skips;

    /** Notes a flush that has just ended, with how many threads it released and how many it left waiting. */
    public void flushed(long now, long nanos, int released, int waiting) {
        // One stall must not make the following flushes wait long.
        flushNanos = flushNanos == 0 ? nanos : flushNanos + (Math.min(nanos, 2 * flushNanos) - flushNanos) / 8;
        long usual = Math.min(nanos, flushNanos);
        deadline = now + Math.max(usual / 2, Math.min(usual, WAKING_NANOS));
        expected = skips > 0 ? 0 : released + waiting;
        skips = Math.max(0, skips - 1);
    }

    /** Returns how long recent flushes took. */
    long flushNanos() {
        return flushNanos;
    }

    /** Returns how much longer this many waiting threads should wait; zero or less means flush now. */
    public long waitNanos(long now, int waiting) {
        // A group that takes longer to come back than a flush lasts does better to overlap with the next flush.
        boolean plenty = waiting >= LARGE_GROUP && waiting * COMMIT_NANOS > flushNanos;
        return waiting >= expected || plenty ? 0 : deadline - now;
    }

    /** Notes how a wait ended: how many threads there were at its start, and how many at its end. */
    public void gathered(int before, int after) {
        if (2 * (after - before) >= expected - before) {
            misses = 0;
        } else {
            misses = Math.min(MAX_MISSES, misses + 1);
            skips = (1 << (misses - 1)) - 1;
        }
    }
}
