package io.gangway.engine.merge;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.tree.Leaves;
import io.gangway.engine.tree.Tree;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Measures what is pending for each region of the tree, by walking its branches beside the frozen buffers' changes.
 * Used once, by one thread.
 *
 * <p>Subtrees for which nothing is pending are passed over, and belong to no region. A region ends where the changes
 * move on to another table, so that a small table is judged by itself.
 */
final class Survey {
    /** Regions grow beyond a stretch if there would be more, so that planning takes the same memory at any size. */
    private static final int MAX_REGIONS = 4096;
    /** What the bounds of the deleted ranges may take of the heap, as a part of the write buffer's size. */
    private static final int BUFFERS_PER_CLEAR_BYTE = 4;

    private static final int RANGE_BYTES = 96;
    /** A delete counts as a put of this size, since merging dense deletes empties leaves, and writes little. */
    private static final int DELETE_BYTES = 128;

    /** Neighbouring leaves, and the changes to them that could be spilled. */
    static final class Region {
        final byte[] lower;
        byte[] upper;
        long leafBytes;
        long touchedBytes;
        long changedBytes;
        long keys;
        long deletes;
        long hiddenBytesEach;
        byte[] firstKey = Keys.EMPTY;
        byte[] lastKey = Keys.EMPTY;

        Region(byte[] lower) {
            this.lower = lower;
            this.upper = lower;
        }

        KeyRange range() {
            return new KeyRange(lower, upper);
        }
    }

    private final Changes changes;
    private final RangeSet inRuns;
    private final Leaves leaves;
    private final long regionBytes;
    private final List<Region> regions = new ArrayList<>();
    private final List<KeyRange> clears = new ArrayList<>();
    private Changes.@Nullable Change change;
    private Region region = new Region(Keys.EMPTY);
    private long clearBytesLeft;

    Survey(Tree tree, long treeBytes, RangeSet inRuns, Changes changes, int stretchBytes, long bufferBytes) {
        this.changes = changes;
        this.inRuns = inRuns;
        this.leaves = new Leaves(tree, this::hasPending);
        this.regionBytes = Math.max(stretchBytes, treeBytes / MAX_REGIONS);
        this.clearBytesLeft = bufferBytes / BUFFERS_PER_CLEAR_BYTE;
        this.change = changes.next();
    }

    /** Walks the tree, and says false if it gave up because there are too many deleted ranges to list. */
    boolean run() {
        for (Leaves.Place leaf = leaves.next(); leaf != null && clearBytesLeft >= 0; leaf = leaves.next()) {
            if (region.leafBytes >= regionBytes
                    || !Arrays.equals(region.upper, leaf.range().lower())) {
                startRegion(leaf.range().lower());
            }
            visit(leaf);
        }
        startRegion(KeyRange.ALL.upper());
        return clearBytesLeft >= 0 && change == null;
    }

    private boolean hasPending(KeyRange range) {
        return changesBelow(range.upper())
                || (inRuns.overlaps(range.lower(), range.upper()) && Keys.compare(range.upper(), clearedUpTo()) > 0);
    }

    private boolean changesBelow(byte[] bound) {
        return change != null && Keys.compare(change.key(), bound) < 0;
    }

    private byte[] clearedUpTo() {
        return clears.isEmpty() ? Keys.EMPTY : clears.get(clears.size() - 1).upper();
    }

    private void visit(Leaves.Place leaf) {
        Region touched = null;
        for (; change != null && changesBelow(leaf.range().upper()) && clearBytesLeft >= 0; change = changes.next()) {
            if (change.end() != null || Arrays.equals(change.key(), clearedUpTo())) {
                addClear(change);
                continue;
            }
            if (region.keys > 0 && Keys.table(change.key()) != Keys.table(region.lastKey)) {
                endRegionBefore(change.key(), leaf);
            }
            if (touched != region) {
                touched = region;
                region.touchedBytes += leaf.page().length();
            }
            count(change, leaf);
        }
        region.leafBytes += leaf.page().length();
        region.upper = leaf.range().upper();
    }

    /** A deleted range comes in pieces around the keys that were written in it afterwards, and is joined again here. */
    private void addClear(Changes.Change piece) {
        byte[] upper = piece.end() == null ? Keys.successor(piece.key()) : piece.end();
        byte[] lower = piece.key();
        if (Arrays.equals(lower, clearedUpTo())) {
            lower = clears.remove(clears.size() - 1).lower();
        } else {
            clearBytesLeft -= RANGE_BYTES + lower.length + upper.length;
        }
        clears.add(new KeyRange(lower, upper));
    }

    private void endRegionBefore(byte[] key, Leaves.Place sharedLeaf) {
        region.leafBytes += sharedLeaf.page().length();
        region.upper = Keys.of(Keys.table(key), Keys.EMPTY);
        startRegion(region.upper);
    }

    private void count(Changes.Change counted, Leaves.Place leaf) {
        ByteBuffer value = counted.value();
        region.changedBytes += value == null
                ? Math.max(DELETE_BYTES, counted.key().length)
                : Batch.putBytes(counted.key(), value.remaining());
        if (value == null && region.deletes++ == 0) {
            region.hiddenBytesEach = leaves.averageEntryBytes(leaf);
        }
        region.firstKey = region.keys++ == 0 ? counted.key() : region.firstKey;
        region.lastKey = counted.key();
    }

    private void startRegion(byte[] lower) {
        if (region.leafBytes > 0) {
            regions.add(region);
        }
        region = new Region(lower);
    }

    /** Returns the regions, in key order. */
    List<Region> regions() {
        return regions;
    }

    /** Returns the deleted ranges, with the keys that were written in them afterwards. */
    List<KeyRange> clears() {
        return clears;
    }
}
