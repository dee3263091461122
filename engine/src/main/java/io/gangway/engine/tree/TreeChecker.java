package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Reads a whole tree from the disk, and checks its order and that it reaches exactly the blocks of its map. */
public final class TreeChecker {
    private final PageReader reader;
    private final BitSet unreached;
    private final Runnable checkOpen;

    private TreeChecker(PageReader reader, BitSet map, Runnable checkOpen) {
        this.reader = reader;
        this.unreached = map;
        this.checkOpen = checkOpen;
    }

    /** Throws {@code CorruptionException} at the first fault. {@code checkOpen} may end the walk by throwing. */
    public static void check(Tree tree, BitSet map, Runnable checkOpen) {
        TreeChecker checker = new TreeChecker(tree.reader(), map, checkOpen);
        if (tree.top() != null) {
            checker.checkPage(tree.top(), tree.height() - 1, Keys.EMPTY, null);
        }
        if (!map.isEmpty()) {
            Pointer leaked = new Pointer(map.nextSetBit(0), 0, 0, false, 0);
            throw tree.reader().damage(leaked, "the block is marked as used, but nothing points to it");
        }
    }

    private void checkPage(Pointer page, int level, byte[] lower, byte @Nullable [] upper) {
        Page copy = Page.of(read(page), level, page, reader);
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
                checkPage(copy.pointer(i), level - 1, key, i + 1 < copy.count() ? copy.key(i + 1) : upper);
                hasExtents |= copy.pointer(i).hasExtents();
            } else if (copy.holdsPointer(i)) {
                read(copy.pointer(i));
                hasExtents = true;
            }
            previous = key;
        }
        if (hasExtents != page.hasExtents()) {
            throw reader.damage(page, "the page's pointer is wrong about its large values");
        }
    }

    private byte[] read(Pointer pointer) {
        checkOpen.run();
        byte[] bytes = reader.readFromDisk(pointer);
        int start = (int) pointer.block();
        if (unreached.get(start, start + pointer.blocks()).cardinality() != pointer.blocks()) {
            throw reader.damage(pointer, "the block is marked as free, or is reached twice");
        }
        unreached.clear(start, start + pointer.blocks());
        return bytes;
    }
}
