package io.gangway.engine.tree;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds a tree from left to right, out of entries and whole subtrees of an older one. One thread.
 *
 * <p>Each level packs its pages full, but holds the last full one back, so that it can share its entries with the last
 * page of the row, which might otherwise be nearly empty.
 *
 * <p>No page is written unless its keys rise, and lie above all that came before. A tree that broke this would pass its
 * checksums, and silently hide keys from every later read.
 */
final class TreeBuilder {
    private final class Row {
        @Nullable
        PageDraft full;

        PageDraft filling = new PageDraft(run);
    }

    private final Generation generation;
    private final long run;
    private final List<Row> rows = new ArrayList<>();

    /** The last key of the leaf before, or null if a subtree came between; then {@link #boundary} separates them. */
    private byte @Nullable [] lastKey;

    private byte[] boundary = Keys.EMPTY;

    /** Builds the run with a number, or else the store's tree. */
    TreeBuilder(Generation generation, long run) {
        this.run = run;
        this.generation = generation;
    }

    void add(Entry entry) throws IOException {
        add(0, entry);
    }

    /** Says whether a leaf is being filled. */
    boolean isFillingLeaf() {
        return row(0).filling.count() > 0;
    }

    /**
     * Adds an old subtree as it is, unless that would leave an underfull page before it. Then the caller must add its
     * content instead, which merges the two.
     */
    boolean offerSubtree(Pointer page, long deadline, int level, byte[] lower, byte @Nullable [] upper)
            throws IOException {
        for (int below = 0; below <= level; below++) {
            if (row(below).full == null && row(below).filling.isUnderfull()) {
                return false;
            }
            endRow(below);
        }
        addSubtree(page, deadline, level, lower, upper);
        return true;
    }

    /** Writes the copy of an old leaf, in which only values were replaced. No leaf may be being filled. */
    void addPatchedLeaf(Page leaf, boolean hasExtents, Heat heat, byte[] lower, byte @Nullable [] upper)
            throws IOException {
        checkOrder(leaf.isOrdered()
                && leaf.compareKey(0, lower) >= 0
                && (upper == null || leaf.compareKey(leaf.count() - 1, upper) < 0));
        ByteBuffer bytes = ByteBuffer.wrap(PageWriter.stamp(leaf.array(), generation.number()));
        addSubtree(generation.write(bytes, hasExtents, heat), leaf.earliestDeadline(), 0, lower, upper);
    }

    private void addSubtree(Pointer page, long deadline, int level, byte[] lower, byte @Nullable [] upper)
            throws IOException {
        checkOrder(follows(lower));
        add(level + 1, Entry.ofChild(lower, page, deadline));
        lastKey = null;
        boundary = upper == null ? boundary : upper;
    }

    Tree finish(PageReader reader) throws IOException {
        for (int level = 0; level < rows.size(); level++) {
            Row row = rows.get(level);
            if (level > 0 && row.full == null && row.filling.count() == 1 && isEmptyAbove(level)) {
                return new Tree(reader, row.filling.entries().get(0).pointer(), level, run);
            }
            endRow(level);
        }
        return new Tree(reader, null, 0, run);
    }

    private boolean isEmptyAbove(int level) {
        return rows.stream().skip(level + 1L).allMatch(row -> row.filling.count() == 0);
    }

    private void add(int level, Entry entry) throws IOException {
        Row row = row(level);
        while (!row.filling.offerLast(entry)) {
            if (row.full != null) {
                write(level, row.full);
            }
            row.full = row.filling;
            row.filling = new PageDraft(run);
        }
    }

    private void endRow(int level) throws IOException {
        Row row = row(level);
        if (row.full != null) {
            row.filling.balanceWith(row.full);
            write(level, row.full);
            row.full = null;
        }
        if (row.filling.count() > 0) {
            write(level, row.filling);
            row.filling = new PageDraft(run);
        }
    }

    private void write(int level, PageDraft draft) throws IOException {
        List<Entry> entries = draft.entries();
        Heat heat = Heat.UNCACHED;
        boolean hasExtents = false;
        long deadline = Deadline.NONE;
        byte[] previous = null;
        for (Entry entry : entries) {
            checkOrder(previous == null ? level > 0 || follows(entry.key()) : Keys.compare(previous, entry.key()) < 0);
            previous = entry.key();
            heat = heat.max(entry.heat());
            deadline = Math.min(deadline, entry.deadline());
            hasExtents |=
                    entry.pointer() != null && (level == 0 || entry.pointer().hasExtents());
        }
        byte[] lower = entries.get(0).key();
        if (level == 0) {
            // The shortest key that tells this leaf from the one before.
            lower = lastKey == null
                    ? separator(boundary, lower)
                    : Arrays.copyOf(lower, Keys.commonPrefix(lastKey, lower) + 1);
            lastKey = entries.get(entries.size() - 1).key();
        }
        ByteBuffer bytes = ByteBuffer.wrap(PageWriter.encode(entries, level, run, generation.number()));
        add(level + 1, Entry.ofChild(lower, generation.write(bytes, hasExtents, heat), deadline));
    }

    /**
     * Raises a leaf's lower bound until it is a prefix of the leaf's first key. The old bound may spell a key that was
     * deleted, which a compaction must erase.
     */
    static byte[] separator(byte[] lower, byte[] firstKey) {
        int shared = Keys.commonPrefix(lower, firstKey);
        return shared == lower.length || shared == firstKey.length ? lower : Arrays.copyOf(firstKey, shared + 1);
    }

    /** Says whether a key lies above the leaves and subtrees so far. */
    private boolean follows(byte[] key) {
        return lastKey == null ? Keys.compare(boundary, key) <= 0 : Keys.compare(lastKey, key) < 0;
    }

    private void checkOrder(boolean ordered) {
        if (!ordered) {
            throw generation.refusal("a page was about to be written with its keys out of order");
        }
    }

    private Row row(int level) {
        while (rows.size() <= level) {
            rows.add(new Row());
        }
        return rows.get(level);
    }
}
