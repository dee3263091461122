package io.gangway.io;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The direct memory for larger buffers, which only make I/O faster: an eighth of the JVM's limit. Thread-safe.
 *
 * <p>Whoever does I/O keeps one small buffer that is enough to work with, so nobody ever waits for this budget.
 */
public final class BufferBudget {
    /** The size of a buffer that is taken without asking. */
    public static final int SMALL_BYTES = 64 << 10;

    /**
     * How long to stop allocating after the JDK has refused, since it collects garbage and sleeps for half a second
     * before each refusal.
     */
    private static final long PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();
    private volatile long pausedUntil = System.nanoTime();

    BufferBudget(long directBytes) {
        limitBytes = directBytes / 8;
    }

    /** Returns the most that one buffer may have, which is a power of two. */
    public long largestBytes() {
        return Long.highestOneBit(limitBytes / 2);
    }

    /**
     * Returns a buffer that is aligned to a block, and is given back when it is closed; or null if there is no room.
     */
    public @Nullable DirectBuffer tryAllocate(int capacity) {
        if (usedBytes.addAndGet(capacity) <= limitBytes && System.nanoTime() - pausedUntil >= 0) {
            try {
                return new DirectBuffer(capacity, Disk.BLOCK_BYTES, () -> usedBytes.addAndGet(-capacity));
            } catch (OutOfMemoryError e) {
                pausedUntil = System.nanoTime() + PAUSE_NANOS;
            }
        }
        usedBytes.addAndGet(-capacity);
        return null;
    }

    /** Says whether buffers should be closed after each use, so that others get their turn. */
    public boolean isTight() {
        return usedBytes.get() > limitBytes / 4 * 3;
    }
}
