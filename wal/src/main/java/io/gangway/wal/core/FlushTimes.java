package io.gangway.wal.core;

import java.util.concurrent.atomic.AtomicLong;

/** How many flushes there have been, and how long they take. One leader records; any thread may read. */
public final class FlushTimes {
    /** Hears of each flush, in the leader's thread, so it must be quick and must not throw. */
    public interface Listener {
        void flushed(long nanos, int records);
    }

    private final AtomicLong count = new AtomicLong();
    private final AtomicLong longestNanos = new AtomicLong();
    private volatile long usualNanos;
    private volatile Listener listener = (nanos, records) -> {};

    void record(long nanos, int records) {
        count.incrementAndGet();
        longestNanos.accumulateAndGet(nanos, Math::max);
        // This estimates the lower quartile, by stepping down three times as far as up. Unlike a mean, that is not
        // raised by the flushes that a checkpoint slows.
        long usual = usualNanos;
        usualNanos = usual == 0 ? nanos : nanos > usual ? usual + usual / 96 + 1 : usual - usual / 32;
        listener.flushed(nanos, records);
    }

    public void listen(Listener newListener) {
        listener = newListener;
    }

    public long count() {
        return count.get();
    }

    /** Returns how long a flush takes when nothing is in its way. */
    public long usualNanos() {
        return usualNanos;
    }

    /** Returns the longest flush since the last call, or zero if there was none. */
    public long takeLongestNanos() {
        return longestNanos.getAndSet(0);
    }
}
