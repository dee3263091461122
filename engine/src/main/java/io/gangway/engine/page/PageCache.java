package io.gangway.engine.page;

import io.gangway.io.Disk;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.util.function.IntSupplier;

/**
 * One store's cached blocks, in {@link CacheSlots} of its own or among those of other stores. Thread-safe, but not
 * against {@link #close}. {@link CacheSlots} explains the tickets.
 */
public final class PageCache implements Closeable {
    public static final long MISS = -1;

    /** A pointer's block has so many bits, and those above tell the stores apart. */
    static final int BLOCK_BITS = 48;

    private final CacheSlots slots;
    private final long base;
    private final IntSupplier sharers;
    private final Runnable onClose;
    private boolean closed;

    /** Makes a cache that is the store's alone. */
    public PageCache(long budgetBytes) {
        slots = new CacheSlots(budgetBytes);
        base = 0;
        sharers = () -> 1;
        onClose = slots::close;
    }

    PageCache(CacheSlots slots, long base, IntSupplier sharers, Runnable onClose) {
        this.slots = slots;
        this.base = base;
        this.sharers = sharers;
        this.onClose = onClose;
    }

    /** Returns a ticket for a block, or {@link #MISS}, which a race with a change may also cause. */
    public long find(long block, long generation) {
        return slots.find(base | block, generation);
    }

    /** Returns the little-endian memory that holds a ticket's block. Use absolute reads only. */
    public ByteBuffer memory(long ticket) {
        return slots.memory(ticket);
    }

    public int offset(long ticket) {
        return slots.offset(ticket);
    }

    /** Says whether all that was read through a ticket so far was its block. */
    boolean stillValid(long ticket) {
        return slots.stillValid(ticket);
    }

    /** Counts a use of a ticket's block. */
    void touch(long ticket) {
        slots.touch(ticket);
    }

    Heat heat(Pointer pointer) {
        return slots.heat(find(pointer.block(), pointer.generation()));
    }

    /** Copies a pointer's bytes out, and returns false unless all its blocks are cached. */
    boolean copy(Pointer pointer, byte[] target, boolean counts) {
        for (int i = 0, at = 0; at < target.length; i++, at += Disk.BLOCK_BYTES) {
            long ticket = find(pointer.block() + i, pointer.generation());
            if (ticket == MISS) {
                return false;
            }
            memory(ticket).get(offset(ticket), target, at, Math.min(Disk.BLOCK_BYTES, target.length - at));
            if (!stillValid(ticket)) {
                return false;
            }
            if (counts) {
                touch(ticket);
            }
        }
        return true;
    }

    /** Caches a pointer's bytes, in place of whatever their blocks held before. */
    public void put(Pointer pointer, ByteBuffer bytes, Heat heat) {
        slots.put(base | pointer.block(), pointer, bytes, heat);
    }

    /** Forgets blocks that are free. */
    void evict(long firstBlock, int count) {
        slots.evict(base | firstBlock, count);
    }

    /** Returns the memory that the cache has taken so far, or this store's equal part of it. */
    long bytes() {
        return slots.bytes() / Math.max(1, sharers.getAsInt());
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            onClose.run();
        }
    }
}
