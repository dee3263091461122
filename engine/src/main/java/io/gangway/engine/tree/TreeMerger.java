package io.gangway.engine.tree;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Changes.Change;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.Lifetime;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Merges changes into a tree, in key order, and so writes the pages of a new one. Used once, by one thread.
 *
 * <p>This is a copy-on-write B+tree, so no page is changed in place. Subtrees without changes are shared with the old
 * tree, and those in a deleted range are dropped unread. When the caller has had enough, the rest is treated as
 * unchanged, which gives a whole tree to publish part-way.
 *
 * <p>It also makes runs, by merging into an empty one, and cuts them, by deleting ranges. A run keeps the deletes of
 * single keys as entries.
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
    private @Nullable Relocation relocation;
    private RangeSet swept = RangeSet.NONE;
    private byte @Nullable [] resumeAt;

    public TreeMerger(Tree old, Generation generation, Executor readers, BooleanSupplier enough) {
        this.old = old;
        this.reader = old.reader();
        this.generation = generation;
        this.builder = new TreeBuilder(generation, old.run());
        this.readAhead = new ReadAhead(reader, readers, generation.stretchBytes());
        this.enough = enough;
    }

    public Result apply(Changes newChanges) throws IOException {
        return apply(newChanges, RangeSet.NONE);
    }

    /**
     * Within the swept ranges it rewrites all leaves of each branch that has a change, so that they lie together and
     * die together, and moves the last leaves out of sparse stretches.
     */
    public Result apply(Changes newChanges, RangeSet sweptRanges) throws IOException {
        swept = sweptRanges;
        changes = newChanges;
        change = changes.next();
        return run();
    }

    public Result compact(Relocation newSweep) throws IOException {
        relocation = newSweep;
        if (newSweep.empties()) {
            generation.avoid(newSweep.lowBlock(), newSweep.highBlock());
        }
        return run();
    }

    private Result run() throws IOException {
        try (readAhead) {
            if (old.top() != null) {
                // The new tree may put a branch above the old top, which must know its deadlines.
                merge(old.top(), old.earliestDeadline(), old.height() - 1, Keys.EMPTY, null, false);
            }
            applyBefore(null, Heat.UNCACHED);
            return new Result(builder.finish(reader), resumeAt);
        }
    }

    /**
     * Merges the subtree that holds the keys from {@code lower} up to {@code upper}, where null is the end.
     *
     * @param deadline the earliest in the subtree
     * @param siblingsChange whether the page's parent has a change beneath it
     */
    private void merge(
            Pointer page, long deadline, int level, byte[] lower, byte @Nullable [] upper, boolean siblingsChange)
            throws IOException {
        if (clears(lower, upper)) {
            drop(page, level);
            applyBefore(upper, Heat.UNCACHED);
            return;
        }
        boolean changed = change != null && isBelow(change.key(), upper);
        boolean relocated =
                relocation != null && isBelow(relocation.from(), upper) && (level > 0 || relocation.looksAt(page));
        boolean inSweep = isSwept(lower, upper);
        boolean rewritten = inSweep && (level > 0 || siblingsChange || generation.liesInSparseStretch(page));
        if (!changed && !relocated && !rewritten && builder.offerSubtree(page, deadline, level, lower, upper)) {
            return;
        }
        Page copy = Page.of(readAhead.take(page), level, page, reader);
        if (level > 0) {
            if (changed
                    || relocated
                    || !inSweep
                    || maySweepBeneath(copy)
                    || !builder.offerSubtree(page, deadline, level, lower, upper)) {
                generation.retire(page);
                mergeBranch(copy, lower, upper, changed);
            }
        } else if (!relocated
                || !isSettled(page, copy)
                || !builder.offerSubtree(page, deadline, 0, TreeBuilder.separator(lower, copy.key(0)), upper)) {
            if (!swept.isEmpty()) {
                generation.expect(inSweep ? Lifetime.SWEPT : Lifetime.SHORT);
            }
            rewriteLeaf(page, copy, lower, upper, relocated);
        }
        if (relocated && level == 0 && enough.getAsBoolean()) {
            relocation = null;
            resumeAt = upper;
        }
    }

    private boolean isSwept(byte[] lower, byte @Nullable [] upper) {
        return !swept.isEmpty()
                && swept.overlaps(lower, upper == null ? KeyRange.ALL.upper() : upper)
                && !enough.getAsBoolean();
    }

    /** Says false if the sweep has no leaf to move beneath a branch that has no change. */
    private boolean maySweepBeneath(Page branch) {
        return branch.level() > 1
                || IntStream.range(0, branch.count()).anyMatch(i -> generation.liesInSparseStretch(branch.pointer(i)));
    }

    private void rewriteLeaf(Pointer page, Page copy, byte[] lower, byte @Nullable [] upper, boolean relocated)
            throws IOException {
        generation.retire(page);
        Heat heat = reader.heat(page);
        if (relocated || builder.isFillingLeaf() || !overwriteAll(copy, upper)) {
            mergeLeaf(copy, upper, heat);
        } else {
            builder.addPatchedLeaf(copy, page.hasExtents(), heat, lower, upper);
        }
    }

    private void mergeBranch(Page branch, byte[] lower, byte @Nullable [] upper, boolean changed) throws IOException {
        if (branch.level() == 1) {
            readAhead.start(
                    changed && isSwept(lower, upper) ? sweptLeaves(branch, lower, upper) : leavesNeeded(branch, upper));
        }
        byte[] childLower = lower;
        for (int i = 0; i < branch.count() - 1; i++) {
            byte[] childUpper = branch.key(i + 1);
            merge(branch.pointer(i), branch.deadline(i), branch.level() - 1, childLower, childUpper, changed);
            childLower = childUpper;
        }
        int last = branch.count() - 1;
        merge(branch.pointer(last), branch.deadline(last), branch.level() - 1, childLower, upper, changed);
    }

    /**
     * Applies changes to the copy of a leaf for as long as they keep its layout, and says whether all did. Updates of
     * fixed-size values then cost nothing for the entries that they leave alone.
     */
    private boolean overwriteAll(Page leaf, byte @Nullable [] upper) {
        while (change != null && isBelow(change.key(), upper)) {
            ByteBuffer value = change.value();
            if (value == null
                    || change.extent()
                    || change.deadline() != Deadline.NONE
                    || !PageWriter.overwrite(leaf, change.key(), value)) {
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
                builder.add(movedIfRelocated(entry));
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
                builder.add(
                        change.extent()
                                ? takeOver(change, value, heat)
                                : entryOf(change.key(), value, change.deadline(), heat));
            } else if (change.end() == null && old.run() != Tree.NO_RUN) {
                builder.add(Entry.ofDelete(change.key(), heat));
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

    private Entry takeOver(Change moved, ByteBuffer pointer, Heat heat) {
        Pointer extent = Pointer.read(pointer.slice().order(ByteOrder.LITTLE_ENDIAN), 0);
        generation.handOver(extent);
        return Entry.pointing(moved.key(), extent, moved.deadline(), heat);
    }

    private Entry entryOf(byte[] key, ByteBuffer value, long deadline, Heat heat) throws IOException {
        if (value.remaining() > Page.MAX_INLINE_BYTES) {
            return Entry.pointing(key, generation.writeValue(value), deadline, heat);
        }
        return new Entry(
                key, value.array(), value.arrayOffset() + value.position(), value.remaining(), null, deadline, heat);
    }

    private Entry movedIfRelocated(Entry entry) throws IOException {
        Pointer extent = entry.pointer();
        if (extent == null || !shouldMove(extent)) {
            return entry;
        }
        generation.retire(extent);
        return entryOf(entry.key(), ByteBuffer.wrap(reader.readOnce(extent)), entry.deadline(), entry.heat());
    }

    private boolean shouldMove(Pointer extent) {
        return relocation != null && relocation.moves(extent) && (relocation.empties() || generation.canLower(extent));
    }

    /** Says whether a relocation can leave a leaf as it is. */
    private boolean isSettled(Pointer page, Page leaf) {
        for (int i = 0; page.hasExtents() && i < leaf.count(); i++) {
            if (leaf.holdsPointer(i) && shouldMove(leaf.pointer(i))) {
                return false;
            }
        }
        // A row of new leaves that has begun goes on, because ending it would leave two half-filled leaves.
        return relocation != null
                && !relocation.moves(page)
                && (!relocation.repack() || (leaf.fill() >= Relocation.WELL_FILLED && !builder.isFillingLeaf()));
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

    private List<Pointer> sweptLeaves(Page branch, byte[] lower, byte @Nullable [] upper) {
        return IntStream.range(0, branch.count())
                .filter(i ->
                        isSwept(i == 0 ? lower : branch.key(i), i + 1 < branch.count() ? branch.key(i + 1) : upper))
                .mapToObj(branch::pointer)
                .toList();
    }

    private List<Pointer> leavesNeeded(Page branch, byte @Nullable [] upper) {
        List<Pointer> leaves = new ArrayList<>();
        byte[] key = change == null ? null : change.key();
        for (int i = -1; key != null && isBelow(key, upper); ) {
            i = Math.max(i + 1, branch.childIndex(key, Direction.FORWARD));
            leaves.add(branch.pointer(i));
            key = i + 1 < branch.count() ? changes.peek(branch.key(i + 1)) : null;
        }
        if (relocation != null) {
            for (int i = branch.childIndex(relocation.from(), Direction.FORWARD); i < branch.count(); i++) {
                if (relocation.looksAt(branch.pointer(i))) {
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
