package io.gangway.engine.tree;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Changes.Change;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges changes into a tree, in key order, and so writes the pages of a new one. Used once, by one thread.
 *
 * <p>This is a copy-on-write B+tree, so no page is changed in place. Subtrees without changes are shared with the old
 * tree, and those in a deleted range are dropped unread. When the caller has had enough, the rest is treated as
 * unchanged, which gives a whole tree to publish part-way.
 */
public final class TreeMerger {
    /** How many threads a merge can keep reading. */
    public static final int READERS = 8;

    /**
     * A new tree.
     *
     * @param resumeAt where the next merge must go on, or null if this one finished
     */
    public record Result(Tree tree, byte @Nullable [] resumeAt) {}

    private final Tree old;
    private final PageReader reader;
    private final Generation generation;
    private final TreeBuilder builder;
    private final ReadAhead readAhead;
    private final BooleanSupplier enough;
    private Changes changes = Changes.NONE;
    private @Nullable Change change;
    private @Nullable Sweep sweep;
    private byte @Nullable [] resumeAt;

    public TreeMerger(Tree old, Generation generation, Executor readers, BooleanSupplier enough) {
        this.old = old;
        this.reader = old.reader();
        this.generation = generation;
        this.builder = new TreeBuilder(generation);
        this.readAhead = new ReadAhead(reader, readers);
        this.enough = enough;
    }

    public Result apply(Changes newChanges) throws IOException {
        changes = newChanges;
        change = changes.next();
        return run();
    }

    public Result compact(Sweep newSweep) throws IOException {
        sweep = newSweep;
        if (newSweep.empties()) {
            generation.avoid(newSweep.lowBlock(), newSweep.highBlock());
        }
        return run();
    }

    private Result run() throws IOException {
        try (readAhead) {
            if (old.top() != null) {
                merge(old.top(), old.height() - 1, Keys.EMPTY, null);
            }
            applyBefore(null, Heat.UNCACHED);
            return new Result(builder.finish(reader), resumeAt);
        }
    }

    /** Merges the subtree that holds the keys from {@code lower} up to {@code upper}, where null is the end. */
    private void merge(Pointer page, int level, byte[] lower, byte @Nullable [] upper) throws IOException {
        if (clears(lower, upper)) {
            drop(page, level);
            applyBefore(upper, Heat.UNCACHED);
            return;
        }
        boolean changed = change != null && isBelow(change.key(), upper);
        boolean swept = sweep != null && isBelow(sweep.from(), upper) && (level > 0 || sweep.looksAt(page));
        if (!changed && !swept && builder.offerSubtree(page, level, lower, upper)) {
            return;
        }
        Page copy = Page.of(readAhead.take(page), level, page, reader);
        if (level > 0) {
            generation.retire(page);
            mergeBranch(copy, lower, upper);
        } else if (!swept || !isSettled(page, copy) || !builder.offerSubtree(page, 0, lower, upper)) {
            generation.retire(page);
            Heat heat = reader.heat(page);
            if (swept || builder.inRun() || !overwriteAll(copy, upper)) {
                mergeLeaf(copy, upper, heat);
            } else {
                builder.addPatchedLeaf(copy, page.hasExtents(), heat, lower, upper);
            }
        }
        if (swept && level == 0 && enough.getAsBoolean()) {
            sweep = null;
            resumeAt = upper;
        }
    }

    private void mergeBranch(Page branch, byte[] lower, byte @Nullable [] upper) throws IOException {
        if (branch.level() == 1) {
            readAhead.start(leavesNeeded(branch, upper));
        }
        byte[] childLower = lower;
        for (int i = 0; i < branch.count() - 1; i++) {
            byte[] childUpper = branch.key(i + 1);
            merge(branch.pointer(i), branch.level() - 1, childLower, childUpper);
            childLower = childUpper;
        }
        merge(branch.pointer(branch.count() - 1), branch.level() - 1, childLower, upper);
    }

    /**
     * Applies changes to the copy of a leaf for as long as they keep its layout, and says whether all did. Updates of
     * fixed-size values then cost nothing for the entries that they leave alone.
     */
    private boolean overwriteAll(Page leaf, byte @Nullable [] upper) {
        while (change != null && isBelow(change.key(), upper)) {
            ByteBuffer value = change.value();
            if (value == null || !PageWriter.overwrite(leaf, change.key(), value)) {
                return false;
            }
            nextChange();
        }
        return true;
    }

    private void mergeLeaf(Page leaf, byte @Nullable [] upper, Heat heat) throws IOException {
        for (int i = 0; i < leaf.count(); i++) {
            Entry entry = leaf.entry(i, heat);
            applyBefore(entry.key(), heat);
            // A change that starts no later is now either of this key, or a deleted range that holds it.
            if (change == null || Keys.compare(change.key(), entry.key()) > 0) {
                builder.add(movedIfSwept(entry));
            } else if (entry.pointer() != null) {
                generation.retire(entry.pointer());
            }
        }
        applyBefore(upper, heat);
    }

    /** Applies the changes that lie wholly below a bound. */
    private void applyBefore(byte @Nullable [] bound, Heat heat) throws IOException {
        while (change != null && endsBefore(change, bound)) {
            ByteBuffer value = change.value();
            if (value != null) {
                builder.add(entryOf(change.key(), value, heat));
            }
            nextChange();
        }
    }

    private void nextChange() {
        change = changes.next();
        if (change != null && enough.getAsBoolean()) {
            resumeAt = change.key();
            change = null;
        }
    }

    private Entry entryOf(byte[] key, ByteBuffer value, Heat heat) throws IOException {
        if (value.remaining() > Page.MAX_INLINE_BYTES) {
            return Entry.pointing(key, generation.write(value, false, Heat.UNCACHED), heat);
        }
        return new Entry(key, value.array(), value.arrayOffset() + value.position(), value.remaining(), null, heat);
    }

    private Entry movedIfSwept(Entry entry) throws IOException {
        Pointer extent = entry.pointer();
        if (extent == null || !shouldMove(extent)) {
            return entry;
        }
        generation.retire(extent);
        return entryOf(entry.key(), ByteBuffer.wrap(reader.readOnce(extent)), entry.heat());
    }

    private boolean shouldMove(Pointer extent) {
        return sweep != null && sweep.moves(extent) && (sweep.empties() || generation.canLower(extent));
    }

    /** Says whether a sweep can leave a leaf as it is. */
    private boolean isSettled(Pointer page, Page leaf) {
        for (int i = 0; page.hasExtents() && i < leaf.count(); i++) {
            if (leaf.holdsPointer(i) && shouldMove(leaf.pointer(i))) {
                return false;
            }
        }
        // A run that has begun goes on, because ending it would leave two half-filled leaves.
        return sweep != null
                && !sweep.moves(page)
                && (!sweep.repack() || (leaf.fill() >= Sweep.WELL_FILLED && !builder.inRun()));
    }

    /** Retires a subtree, reading only its branches and those leaves that point to large values. */
    private void drop(Pointer page, int level) {
        generation.retire(page);
        if (level > 0 || page.hasExtents()) {
            Page copy = Page.of(reader.readOnce(page), level, page, reader);
            for (int i = 0; i < copy.count(); i++) {
                if (level > 0) {
                    drop(copy.pointer(i), level - 1);
                } else if (copy.holdsPointer(i)) {
                    generation.retire(copy.pointer(i));
                }
            }
        }
    }

    private List<Pointer> leavesNeeded(Page branch, byte @Nullable [] upper) {
        List<Pointer> leaves = new ArrayList<>();
        byte[] key = change == null ? null : change.key();
        for (int i = -1; key != null && isBelow(key, upper); ) {
            i = Math.max(i + 1, branch.childIndex(key, Direction.FORWARD));
            leaves.add(branch.pointer(i));
            key = i + 1 < branch.count() ? changes.peek(branch.key(i + 1)) : null;
        }
        if (sweep != null) {
            for (int i = branch.childIndex(sweep.from(), Direction.FORWARD); i < branch.count(); i++) {
                if (sweep.looksAt(branch.pointer(i))) {
                    leaves.add(branch.pointer(i));
                }
            }
        }
        return leaves;
    }

    private boolean clears(byte[] lower, byte @Nullable [] upper) {
        return change != null
                && change.end() != null
                && upper != null
                && Keys.compare(change.key(), lower) <= 0
                && Keys.compare(upper, change.end()) <= 0;
    }

    private static boolean endsBefore(Change change, byte @Nullable [] bound) {
        return change.end() == null
                ? isBelow(change.key(), bound)
                : bound == null || Keys.compare(change.end(), bound) <= 0;
    }

    private static boolean isBelow(byte[] key, byte @Nullable [] bound) {
        return bound == null || Keys.compare(key, bound) < 0;
    }
}
