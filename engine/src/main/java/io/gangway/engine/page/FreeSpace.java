package io.gangway.engine.page;

import io.gangway.io.Disk;
import io.gangway.io.NoSpaceException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Which blocks may be written. One thread at a time.
 *
 * <table>
 * <caption>The life of a block</caption>
 * <tr><th>Stage<th>Means<th>Ends
 * <tr><td>free<td>nothing needs it<td>when it is allocated
 * <tr><td>fresh<td>an unpublished generation wrote it<td>when that is published; or rolled back, which frees it
 * <tr><td>live<td>the newest tree reaches it<td>when a generation retires it, and is published
 * <tr><td>retired<td>only the trees of snapshots reach it<td>when the last of those is released, which frees it
 * </table>
 *
 * <p>Only the live blocks of the tree are in the stored map, so after a crash all others are free. The manifest and the
 * map go through the same stages, but are not in the map themselves.
 *
 * <p>Invariants, which are checked at each change, since a breach would overwrite data that was acknowledged:
 *
 * <ol>
 * <li>A block that is allocated is in neither the published tree nor the one being built.
 * <li>A block that is retired was live, so none is retired twice.
 * <li>A block that is freed was taken, and is not in the published tree.
 * <li>One generation is built at a time, and nothing is freed meanwhile.
 * </ol>
 */
final class FreeSpace {
    /** Makes the exception for a block that is not in the stage that it should be. */
    interface Faults {
        RuntimeException at(long block, String what);
    }

    /** Block numbers are ints here, which allows 8 TiB. The format has room for more. */
    private static final int MAX_BLOCKS = Integer.MAX_VALUE - 2 * Manifest.BLOCKS_PER_MAP;

    private final Faults faults;

    /** The blocks that are not free. */
    private final BitSet taken;

    private final BitSet fresh = new BitSet();
    private final RetiredRuns retired = new RetiredRuns();

    /**
     * Where the search for a run of each length goes on. Nothing is freed while a generation is built, so no run of
     * that length or more lies before it.
     */
    private final NavigableMap<Integer, Integer> cursors = new TreeMap<>();

    /** The same for single blocks, which most runs are. */
    private int cursor;

    // The blocks that this generation must not be given.
    private int avoidedFrom;
    private int avoidedTo;

    /** The blocks of the published tree. */
    private BitSet published;

    /** The blocks of the tree that is being built, or between generations those of the published one. */
    private BitSet live;

    private boolean building;

    FreeSpace(BitSet live, List<Pointer> metadata, Faults faults) {
        this.faults = faults;
        this.published = live;
        this.live = live;
        this.taken = (BitSet) live.clone();
        for (Pointer extent : metadata) {
            require(taken, extent.block(), extent.blocks(), false, "the block has two uses");
            taken.set((int) extent.block(), (int) extent.block() + extent.blocks());
        }
    }

    void begin() {
        checkBuilding(false);
        live = (BitSet) published.clone();
        fresh.clear();
        cursors.clear();
        cursor = 0;
        avoid(0, 0);
        building = true;
    }

    void avoid(int from, int to) {
        avoidedFrom = from;
        avoidedTo = to;
    }

    /** Returns where {@link #allocate} would put a run: in the first hole that fits. */
    int find(int count) {
        if (count == 1) {
            cursor = nextFree(cursor, 1);
            return cursor;
        }
        Map.Entry<Integer, Integer> known = cursors.floorEntry(count);
        int start = nextFree(Math.max(cursor, known == null ? 0 : known.getValue()), count);
        for (int end; (end = taken.nextSetBit(start)) >= 0 && end - start < count; ) {
            start = nextFree(end, count);
        }
        cursors.put(count, start);
        return start;
    }

    private int nextFree(int from, int count) {
        int start = taken.nextClearBit(from);
        return start < avoidedTo && start > avoidedFrom - count ? taken.nextClearBit(avoidedTo) : start;
    }

    /** Returns the first of a run of blocks, which are for the tree, or else for the manifest or the map. */
    int allocate(int count, boolean inTree) throws NoSpaceException {
        checkBuilding(true);
        int start = find(count);
        if (start > MAX_BLOCKS - count) {
            throw new NoSpaceException(
                    "The store has reached its limit of 8 TiB of pages, so data must be deleted from it");
        }
        require(published, start, count, false, "the block would be overwritten while the root reaches it");
        require(live, start, count, false, "the block would be allocated twice");

        taken.set(start, start + count);
        fresh.set(start, start + count);
        live.set(start, start + count, inTree);
        return start;
    }

    /** Drops blocks of the tree, or else of the manifest or the map, from the generation that is being built. */
    void retire(Pointer pointer, boolean inTree, long generation) {
        checkBuilding(true);
        String fault = "the block is marked as free, or is reached twice";
        require(taken, pointer.block(), pointer.blocks(), true, fault);
        require(live, pointer.block(), pointer.blocks(), inTree, fault);
        int start = (int) pointer.block();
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
        checkBuilding(true);
        building = false;
        published = live;
    }

    void rollBack(long generation) {
        checkBuilding(true);
        building = false;
        taken.andNot(fresh);
        retired.revive(generation);
        live = published;
    }

    /** Frees the retired blocks that none of these generations reaches, and tells of each run. */
    void release(long[] pinned, RetiredRuns.Visitor onFree) {
        checkBuilding(false);
        retired.release(pinned, (start, count) -> {
            require(taken, start, count, true, "the block would be freed twice");
            require(published, start, count, false, "the block would be freed while the root reaches it");
            taken.clear(start, start + count);
            onFree.visit(start, count);
        });
    }

    /** Says whether snapshots keep blocks that the tree has dropped. */
    boolean hasRetired() {
        return !retired.isEmpty();
    }

    int liveBlocks() {
        return published.cardinality();
    }

    /** Returns the block after the last one that is not free. */
    int end() {
        return taken.length();
    }

    private void require(BitSet blocks, long start, int count, boolean wanted, String otherwise) {
        for (long block = start; block < start + count; block++) {
            if (block >= MAX_BLOCKS || blocks.get((int) block) != wanted) {
                throw faults.at(block, otherwise);
            }
        }
    }

    private void checkBuilding(boolean wanted) {
        if (building != wanted) {
            throw new IllegalStateException(wanted ? "No generation is being built" : "A generation is being built");
        }
    }
}
