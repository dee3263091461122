package io.gangway.engine.tree;

import io.gangway.engine.page.Pointer;

/**
 * What a compaction asks a merge to rewrite, although no key in it changes.
 *
 * @param from the key to start at
 * @param lowBlock pages and extents that reach into the blocks from this one are moved
 * @param highBlock the end of those blocks, or {@link #TO_THE_END}
 * @param repack whether to read every leaf, and pack those that are loosely filled
 */
public record Relocation(byte[] from, long lowBlock, long highBlock, boolean repack) {
    public static final long TO_THE_END = Long.MAX_VALUE;

    static final double WELL_FILLED = 0.85;

    /** Returns the same relocation, from another key on. */
    public Relocation startingAt(byte[] key) {
        return new Relocation(key, lowBlock, highBlock, repack);
    }

    /** Says whether it empties a window, so that an extent moves even if the only room is farther out. */
    boolean empties() {
        return highBlock != TO_THE_END;
    }

    boolean moves(Pointer pointer) {
        return pointer.block() + pointer.blocks() > lowBlock && pointer.block() < highBlock;
    }

    boolean looksAt(Pointer leaf) {
        return repack || leaf.hasExtents() || moves(leaf);
    }
}
