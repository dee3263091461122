package io.gangway.engine.page;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import java.io.Closeable;
import java.lang.System.Logger.Level;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The blocks of one or more {@link PageCache}s in direct memory, which grows on demand up to a budget. Thread-safe, but
 * not against {@link #close}.
 *
 * <p>A hit takes no lock and pins nothing, because each slot is a seqlock. The reader gets a <em>ticket</em> from
 * {@link #find}, which names the slot and its stamp. It reads the memory, which may be changing, and trusts what it
 * read only if the ticket is {@link #stillValid}.
 *
 * <p>Invariants:
 *
 * <ol>
 * <li>A slot's stamp changes before its bytes do, and again after, so a reader that overlapped a change sees another
 *     stamp.
 * <li>A block is known by its number and generation together, so a reused one is never mistaken for its earlier
 *     content.
 * <li>Memory is not freed before {@link #close}, so a stale ticket reads garbage, but cannot crash the JVM.
 * </ol>
 */
final class CacheSlots implements Closeable {
    private static final long MISS = PageCache.MISS;

    private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int CHUNK_SHIFT = 8;
    private static final int CHUNK_SLOTS = 1 << CHUNK_SHIFT;
    private static final int MAX_SLOTS = 1 << 28;
    private static final int MAX_CHAIN = 64;
    private static final int NONE = -1;

    // The fields of a slot. Its stamp is odd while it holds a block.
    private static final int STAMP = 0;
    private static final int BLOCK = 1;
    private static final int GENERATION = 2;
    private static final int NEXT = 3;
    private static final int FIELDS = 4;

    private final long[] slots;
    private final int[] buckets;
    private final ByteBuffer[] memory;
    private final List<DirectBuffer> chunks = new ArrayList<>();
    private final Eviction eviction;
    private final ReentrantLock lock = new ReentrantLock();

    @GuardedBy("lock")
    private int capacity;

    @GuardedBy("lock")
    private int used;

    @GuardedBy("lock")
    private int freeList = NONE;

    private volatile int neverUsed;

    CacheSlots(long budgetBytes) {
        capacity = (int) Math.max(1, Math.min(MAX_SLOTS, budgetBytes / Disk.BLOCK_BYTES));
        slots = new long[capacity * FIELDS];
        buckets = new int[Integer.highestOneBit(capacity) * 2];
        Arrays.fill(buckets, NONE);
        memory = new ByteBuffer[(capacity >> CHUNK_SHIFT) + 1];
        eviction = new Eviction(capacity);
    }

    /** Returns a ticket for a block, or {@link #MISS}, which a race with a change may also cause. */
    long find(long block, long generation) {
        int slot = buckets[bucketOf(block)];
        for (int steps = 0; slot != NONE && steps < MAX_CHAIN; steps++) {
            int at = slot * FIELDS;
            long stamp = (long) LONGS.getAcquire(slots, at + STAMP);
            if (slots[at + BLOCK] == block && slots[at + GENERATION] == generation && (stamp & 1) == 1) {
                return stamp << Integer.SIZE | slot;
            }
            slot = (int) slots[at + NEXT];
        }
        return MISS;
    }

    /** Returns the little-endian memory that holds a ticket's block. Use absolute reads only. */
    ByteBuffer memory(long ticket) {
        return memory[(int) ticket >> CHUNK_SHIFT];
    }

    int offset(long ticket) {
        return ((int) ticket & (CHUNK_SLOTS - 1)) * Disk.BLOCK_BYTES;
    }

    /** Says whether all that was read through a ticket so far was its block. */
    boolean stillValid(long ticket) {
        VarHandle.acquireFence();
        return (int) (long) LONGS.getOpaque(slots, (int) ticket * FIELDS + STAMP) == (int) (ticket >>> Integer.SIZE);
    }

    /** Counts a use of a ticket's block. */
    void touch(long ticket) {
        eviction.touch((int) ticket);
    }

    Heat heat(long ticket) {
        return ticket == MISS ? Heat.UNCACHED : eviction.heat((int) ticket);
    }

    /** Caches a pointer's bytes, in place of whatever their blocks held before. */
    void put(long firstBlock, Pointer pointer, ByteBuffer bytes, Heat heat) {
        lock.lock();
        try {
            for (int i = 0, at = 0; at < pointer.length(); i++, at += Disk.BLOCK_BYTES) {
                long block = firstBlock + i;
                drop(block);
                int slot = takeSlot();
                if (slot == NONE) {
                    return;
                }
                int length = Math.min(Disk.BLOCK_BYTES, pointer.length() - at);
                memory(slot).put(offset(slot), bytes, bytes.position() + at, length);
                fill(slot, block, pointer.generation());
                eviction.add(slot, hash(block), heat);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Forgets every block whose number lies in a range. */
    void evictAll(long lowBlock, long highBlock) {
        for (int slot = 0; slot < neverUsed; slot++) {
            lock.lock();
            try {
                long block = slots[slot * FIELDS + BLOCK];
                if ((slots[slot * FIELDS + STAMP] & 1) == 1 && block >= lowBlock && block < highBlock) {
                    drop(block);
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /** Forgets blocks that are free. */
    void evict(long firstBlock, int count) {
        for (long block = firstBlock; block < firstBlock + count; block++) {
            lock.lock();
            try {
                drop(block);
            } finally {
                lock.unlock();
            }
        }
    }

    @GuardedBy("lock")
    private void fill(int slot, long block, long generation) {
        int at = slot * FIELDS;
        slots[at + BLOCK] = block;
        slots[at + GENERATION] = generation;
        slots[at + NEXT] = buckets[bucketOf(block)];
        LONGS.setRelease(slots, at + STAMP, slots[at + STAMP] + 1);
        buckets[bucketOf(block)] = slot;
        used++;
    }

    @GuardedBy("lock")
    private void drop(long block) {
        int before = NONE;
        int slot = buckets[bucketOf(block)];
        while (slot != NONE && slots[slot * FIELDS + BLOCK] != block) {
            before = slot;
            slot = (int) slots[slot * FIELDS + NEXT];
        }
        if (slot == NONE) {
            return;
        }
        int at = slot * FIELDS;
        LONGS.setOpaque(slots, at + STAMP, slots[at + STAMP] + 1);
        VarHandle.storeStoreFence();
        if (before == NONE) {
            buckets[bucketOf(block)] = (int) slots[at + NEXT];
        } else {
            slots[before * FIELDS + NEXT] = slots[at + NEXT];
        }
        slots[at + NEXT] = freeList;
        freeList = slot;
        eviction.remove(slot);
        used--;
    }

    @GuardedBy("lock")
    private int takeSlot() {
        if (freeList == NONE && neverUsed < capacity && (memory(neverUsed) != null || grow())) {
            return neverUsed++;
        }
        if (freeList == NONE && used > 0) {
            int victim = eviction.victim(used);
            eviction.evicted(victim, hash(slots[victim * FIELDS + BLOCK]));
            drop(slots[victim * FIELDS + BLOCK]);
        }
        int slot = freeList;
        if (slot != NONE) {
            freeList = (int) slots[slot * FIELDS + NEXT];
        }
        return slot;
    }

    @GuardedBy("lock")
    private boolean grow() {
        try {
            DirectBuffer chunk = new DirectBuffer(Math.min(CHUNK_SLOTS, capacity - neverUsed) * Disk.BLOCK_BYTES);
            chunks.add(chunk);
            memory[neverUsed >> CHUNK_SHIFT] = chunk.bytes();
            return true;
        } catch (OutOfMemoryError e) {
            capacity = neverUsed;
            System.getLogger(CacheSlots.class.getName())
                    .log(Level.WARNING, "The JVM is out of direct memory, so the cache stays at {0} bytes", bytes());
            return false;
        }
    }

    /** Returns the memory that the cache has taken so far. */
    long bytes() {
        return (long) neverUsed * Disk.BLOCK_BYTES;
    }

    /** Neighbouring blocks get neighbouring buckets, so that those of a small store stay in the CPU's cache. */
    private int bucketOf(long block) {
        return ((int) block + hash(block & -buckets.length)) & (buckets.length - 1);
    }

    private static int hash(long block) {
        return (int) ((block * 0x9E3779B97F4A7C15L) >>> 34);
    }

    @Override
    public void close() {
        chunks.forEach(DirectBuffer::close);
        chunks.clear();
    }
}
