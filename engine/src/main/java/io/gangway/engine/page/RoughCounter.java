package io.gangway.engine.page;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A counter for paths that cannot afford an atomic instruction. Thread-safe, but two threads that share a stripe may
 * lose counts.
 */
final class RoughCounter {
    private static final int STRIPES = 64;
    private static final int SPACING = 16;

    private final AtomicLongArray counts = new AtomicLongArray(STRIPES * SPACING);
    private long highestSum;

    @SuppressWarnings("deprecation") // Thread.threadId needs Java 19
    void add(int count) {
        int at = (int) (Thread.currentThread().getId() & (STRIPES - 1)) * SPACING;
        counts.setOpaque(at, counts.getOpaque(at) + count);
    }

    /** Returns the count, which never falls, although a lost update may set a stripe back. */
    synchronized long sum() {
        long sum = 0;
        for (int at = 0; at < counts.length(); at += SPACING) {
            sum += counts.getOpaque(at);
        }
        highestSum = Math.max(highestSum, sum);
        return highestSum;
    }
}
