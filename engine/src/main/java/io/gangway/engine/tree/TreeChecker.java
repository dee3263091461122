package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.util.BitSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole trees from the disk, and checks their order, and that together they reach exactly the blocks of a map.
 * One thread.
 */
public final class TreeChecker {
    private final PageReader reader;
    private final BitSet unreached;
    private final Runnable checkOpen;
    private long reachedBytes;

    /**
     * {@code checkOpen} may end the walk by throwing. Every check throws {@code CorruptionException} at the first
     * fault.
     */
    public TreeChecker(PageReader reader, BitSet map, Runnable checkOpen) {
        this.reader = reader;
        this.unreached = map;
        this.checkOpen = checkOpen;
    }

    /** Checks a tree, each of whose keys must also pass a test. */
    public void check(Tree tree, Predicate<byte[]> mayHold) {
        if (tree.top() != null) {
            checkPage(tree.top(), tree.height() - 1, Keys.EMPTY, null, tree.run(), mayHold);
        }
    }

    /** Checks that the map has no block beyond those that were reached. */
    public void checkAllReached() {
        if (!unreached.isEmpty()) {
            Pointer leaked = new Pointer(unreached.nextSetBit(0), 0, 0, false, 0);
            throw reader.damage(leaked, "the block is marked as used, but nothing points to it");
        }
    }

    /** Returns the size of all that was reached so far. */
    public long reachedBytes() {
        return reachedBytes;
    }

    /** Returns the earliest deadline in a subtree. */
    private long checkPage(
            Pointer page, int level, byte[] lower, byte @Nullable [] upper, long run, Predicate<byte[]> mayHold) {
        Page copy = Page.of(read(page), level, page, reader);
        if (copy.run() != run) {
            throw reader.damage(page, "the page belongs to another run or tree");
        }
        boolean hasExtents = false;
        byte[] previous = null;
        for (int i = 0; i < copy.count(); i++) {
            byte[] key = level > 0 && i == 0 ? lower : copy.key(i);
            boolean ordered = (previous == null ? Keys.compare(lower, key) <= 0 : Keys.compare(previous, key) < 0)
                    && (upper == null || Keys.compare(key, upper) < 0)
                    && (level > 0 ? copy.childIndex(key, Direction.FORWARD) : copy.ceiling(key)) == i;
            if (!ordered) {
                throw reader.damage(page, "the page's keys are out of order");
            }
            if (level > 0) {
                long deadline = checkPage(
                        copy.pointer(i), level - 1, key, i + 1 < copy.count() ? copy.key(i + 1) : upper, run, mayHold);
                if (deadline != copy.deadline(i)) {
                    throw reader.damage(page, "the page is wrong about the deadlines beneath it");
                }
                hasExtents |= copy.pointer(i).hasExtents();
            } else {
                if (!mayHold.test(key)) {
                    throw reader.damage(page, "the page has a key that its run's filter or ranges leave out");
                }
                hasExtents |= checkExtent(copy, i);
            }
            previous = key;
        }
        if (hasExtents != page.hasExtents()) {
            throw reader.damage(page, "the page's pointer is wrong about its large values");
        }
        return copy.earliestDeadline();
    }

    private boolean checkExtent(Page leaf, int index) {
        if (leaf.holdsPointer(index)) {
            reader.verify(leaf.pointer(index));
            reach(leaf.pointer(index));
        }
        return leaf.holdsPointer(index);
    }

    /** Reads a page or a block of a filter from the disk, and counts it as reached. */
    public byte[] read(Pointer pointer) {
        byte[] bytes = reader.readFromDisk(pointer);
        reach(pointer);
        return bytes;
    }

    private void reach(Pointer pointer) {
        checkOpen.run();
        int start = (int) pointer.block();
        if (unreached.get(start, start + pointer.blocks()).cardinality() != pointer.blocks()) {
            throw reader.damage(pointer, "the block is marked as free, or is reached twice");
        }
        unreached.clear(start, start + pointer.blocks());
        reachedBytes += pointer.storedBytes();
    }
}
