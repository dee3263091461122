package io.gangway.engine.page;

import io.gangway.io.Disk;
import io.gangway.io.NoSpaceException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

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
 * <p>Here "the tree" includes the runs. Only live blocks are in the stored map, so after a crash all others are
 * free. The manifest and the map go through the same stages, but are not in the map themselves.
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
    private final RetiredSpans retired = new RetiredSpans();

    private Placement placement;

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
        this.placement = new Placement(taken, 1, 0);
        for (Pointer extent : metadata) {
            require(taken, extent.block(), extent.blocks(), false, "the block has two uses");
            taken.set((int) extent.block(), (int) extent.block() + extent.blocks());
        }
    }

    /** Starts a generation, whose blocks are placed as {@link Placement} says. */
    void begin(int stretchBlocks, long fileBlocks) {
        checkBuilding(false);
        live = (BitSet) published.clone();
        fresh.clear();
        placement = new Placement(taken, stretchBlocks, fileBlocks);
        building = true;
    }

    void avoid(int from, int to) {
        placement.avoid(from, to);
    }

    /** Returns the first hole that fits so many blocks. */
    int find(int count) {
        return placement.find(count);
    }

    /** Says whether at most a quarter of the aligned stretch around a block is in the published tree. */
    boolean isSparseAround(long block, int stretchBlocks) {
        int start = (int) (block - block % stretchBlocks);
        return published.get(start, start + stretchBlocks).cardinality() <= stretchBlocks / 4;
    }

    /**
     * Returns the first of some neighbouring blocks, which are for the tree or a run, or else for the manifest or the
     * map.
     */
    int allocate(int count, Lifetime lifetime, boolean inTree) throws NoSpaceException {
        checkBuilding(true);
        int start = placement.place(count, lifetime);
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
        placement.finish();
        published = live;
    }

    void rollBack(long generation) {
        checkBuilding(true);
        building = false;
        placement.finish();
        taken.andNot(fresh);
        retired.revive(generation);
        live = published;
    }

    /** Frees the retired blocks that none of these generations reaches, and tells of each span. */
    void release(long[] pinned, RetiredSpans.Visitor onFree) {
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

    /** Returns how many blocks are not free. */
    int takenBlocks() {
        return taken.cardinality();
    }

    int liveBlocks() {
        return published.cardinality();
    }

    long nextFree(long from) {
        return taken.nextClearBit((int) from);
    }

    /** Returns the first block from one on that is not free, or a huge number. */
    long nextTaken(long from) {
        int block = taken.nextSetBit((int) from);
        return block < 0 ? Long.MAX_VALUE : block;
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
