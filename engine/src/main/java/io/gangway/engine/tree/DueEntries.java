package io.gangway.engine.tree;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Expired;
import io.gangway.engine.page.Pointer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Finds the expired entries of trees, in passes. One thread at a time.
 *
 * <p>A branch has the earliest deadline beneath each child, so a pass enters only subtrees in which something is due.
 * An entry that was found stays in its leaf until a checkpoint merges its delete. So this remembers when each leaf that
 * it has read is next due, for as long as the leaf's parent is part of a tree.
 */
public final class DueEntries {
    private Map<Pointer, long[]> nextDue = new HashMap<>();
    private Map<Pointer, long[]> met = new HashMap<>();

    /** Gives the entries whose deadline is no later than a time, but not those that an earlier pass gave. */
    public void pass(List<Tree> trees, long through, Expired expired) {
        met = new HashMap<>();
        for (Tree tree : trees) {
            Pointer top = tree.top();
            if (top != null && tree.height() == 1) {
                visitLeaf(tree, top, remembered(top, () -> new long[] {Long.MIN_VALUE}), 0, through, expired);
            } else if (top != null) {
                visitBranch(tree, top, tree.height() - 1, through, expired);
            }
        }
        nextDue = met;
    }

    private void visitBranch(Tree tree, Pointer pointer, int level, long through, Expired expired) {
        long[] known = nextDue.get(pointer);
        if (known != null && Arrays.stream(known).allMatch(due -> due > through)) {
            met.put(pointer, known);
            return;
        }
        Page branch = read(tree, pointer, level);
        long[] summaries =
                IntStream.range(0, branch.count()).mapToLong(branch::deadline).toArray();
        long[] due = level == 1 ? remembered(pointer, () -> summaries) : summaries;
        for (int i = 0; i < due.length; i++) {
            if (level == 1) {
                visitLeaf(tree, branch.pointer(i), due, i, through, expired);
            } else if (due[i] <= through) {
                visitBranch(tree, branch.pointer(i), level - 1, through, expired);
            }
        }
    }

    /**
     * Returns when each leaf under a page is next due. The array goes into the old map as well as the new, so that a
     * pass which fails half-way keeps its progress.
     */
    private long[] remembered(Pointer page, Supplier<long[]> first) {
        long[] due = nextDue.computeIfAbsent(page, absent -> first.get());
        met.put(page, due);
        return due;
    }

    private static void visitLeaf(Tree tree, Pointer pointer, long[] due, int slot, long through, Expired expired) {
        long from = due[slot];
        if (from > through) {
            return;
        }
        Page leaf = read(tree, pointer, 0);
        Runnable findAgain = () -> due[slot] = Math.min(due[slot], from);
        due[slot] = IntStream.range(0, leaf.count())
                .mapToLong(leaf::deadline)
                .filter(deadline -> deadline > through)
                .min()
                .orElse(Deadline.NONE);
        for (int i = 0; i < leaf.count(); i++) {
            if (leaf.deadline(i) >= from && leaf.deadline(i) <= through) {
                expired.add(leaf.key(i), leaf.deadline(i), findAgain);
            }
        }
    }

    private static Page read(Tree tree, Pointer pointer, int level) {
        return Page.of(tree.reader().read(pointer), level, pointer, tree.reader());
    }
}
