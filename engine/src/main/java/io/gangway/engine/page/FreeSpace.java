package io.gangway.engine.page;

import io.gangway.DiskFullException;
import io.gangway.io.Disk;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Which blocks may be written. One thread at a time.
 *
 * <p>A block is <em>fresh</em> from its allocation until its generation is published, then <em>live</em> while the tree
 * reaches it, then <em>retired</em> while a snapshot of an older tree does, and then free. Only live blocks are in the
 * stored map, so after a crash all others are free.
 */
final class FreeSpace {
    /** Block numbers are ints here, which allows 8 TiB. The format has room for more. */
    private static final int MAX_BLOCKS = Integer.MAX_VALUE - 2 * Manifest.BLOCKS_PER_MAP;

    private static final int SIZE_CLASSES = 16;

    private final BitSet taken;
    private final BitSet fresh = new BitSet();
    private final RetiredRuns retired = new RetiredRuns();

    /** Where the search for a run of each length goes on, so that a generation writes in file order. */
    private final int[] cursors = new int[SIZE_CLASSES + 1];

    private BitSet published;
    private BitSet live;

    FreeSpace(BitSet live, List<Pointer> metadata) {
        this.published = live;
        this.live = live;
        this.taken = (BitSet) live.clone();
        for (Pointer extent : metadata) {
            taken.set((int) extent.block(), (int) extent.block() + extent.blocks());
        }
    }

    void begin() {
        live = (BitSet) published.clone();
        fresh.clear();
        Arrays.fill(cursors, 0);
    }

    /** Returns where {@link #allocate} would put a run. */
    int find(int count) {
        int start = taken.nextClearBit(cursors[Math.min(count, SIZE_CLASSES)]);
        if (count > 1) {
            for (int end; (end = taken.nextSetBit(start)) >= 0 && end - start < count; ) {
                start = taken.nextClearBit(end);
            }
        }
        return start;
    }

    int allocate(int count, boolean inTree) {
        int start = find(count);
        if (start > MAX_BLOCKS - count) {
            throw new DiskFullException("The store has reached 8 TiB of pages; delete data, or use several stores");
        }
        cursors[Math.min(count, SIZE_CLASSES)] = start + count;
        taken.set(start, start + count);
        fresh.set(start, start + count);
        live.set(start, start + count, inTree);
        return start;
    }

    void retire(Pointer pointer, long generation) {
        int start = Math.toIntExact(pointer.block());
        live.clear(start, start + pointer.blocks());
        retired.add(start, pointer.blocks(), pointer.generation(), generation);
    }

    /** Returns how many map blocks the tree under construction needs. */
    int mapBlocks() {
        return (live.length() + Manifest.BLOCKS_PER_MAP - 1) / Manifest.BLOCKS_PER_MAP;
    }

    boolean mapChanged(int index) {
        return !part(live, index).equals(part(published, index));
    }

    byte[] mapBlock(int index) {
        return Arrays.copyOf(part(live, index).toByteArray(), Disk.BLOCK_BYTES);
    }

    private static BitSet part(BitSet bits, int index) {
        return bits.get(index * Manifest.BLOCKS_PER_MAP, (index + 1) * Manifest.BLOCKS_PER_MAP);
    }

    void commit() {
        published = live;
    }

    void rollBack(long generation) {
        taken.andNot(fresh);
        retired.revive(generation);
        live = published;
    }

    /** Frees the retired blocks that none of these generations reaches. Only between generations. */
    void release(long[] pinned, PageCache cache) {
        retired.release(pinned, (start, count) -> {
            taken.clear(start, start + count);
            cache.evict(start, count);
        });
    }

    int liveBlocks() {
        return published.cardinality();
    }

    /** Returns the block after the last one that is not free. */
    int end() {
        return taken.length();
    }
}
