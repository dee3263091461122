package io.gangway.engine.tree;

import io.gangway.engine.page.Pointer;

/**
 * What a compaction asks a merge to rewrite, although no key in it changes.
 *
 * @param from the key to start at
 * @param limitBlock pages and extents that reach beyond this block are moved
 * @param repack whether to read every leaf, and pack those that are loosely filled
 */
public record Sweep(byte[] from, long limitBlock, boolean repack) {
    static final double WELL_FILLED = 0.85;

    boolean moves(Pointer pointer) {
        return pointer.block() + pointer.blocks() > limitBlock;
    }

    boolean looksAt(Pointer leaf) {
        return repack || leaf.hasExtents() || moves(leaf);
    }
}
