package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Sample;
import io.gangway.engine.page.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Samples a range of a tree level by level. Where a level has too many pages in the range, it reads some that are
 * evenly spread, and each stands for its neighbours.
 */
final class TreeSample {
    /** A range of a hundred keys lies in no more leaves than this, and so is counted exactly. */
    private static final int PAGES_PER_LEVEL = 128;

    /** An entry of a page, and how many it stands for. */
    private record Pick(Page page, int index, double weight) {}

    private TreeSample() {}

    static void take(Tree tree, KeyRange range, Sample sample) {
        if (tree.top() == null) {
            return;
        }
        List<Pick> picks = new ArrayList<>();
        addEntries(tree, tree.top(), tree.height() - 1, 1, range, picks);
        for (int level = tree.height() - 2; level >= 0; level--) {
            List<Pick> children = thin(picks, PAGES_PER_LEVEL);
            picks = new ArrayList<>();
            for (Pick child : children) {
                addEntries(tree, child.page.pointer(child.index), level, child.weight, range, picks);
            }
        }
        for (Pick pick : thin(picks, Sample.ENTRIES)) {
            Page leaf = pick.page;
            if (!leaf.isDelete(pick.index)) {
                sample.add(leaf.key(pick.index), leaf.valueLength(pick.index), leaf.deadline(pick.index), pick.weight);
            }
        }
    }

    private static void addEntries(
            Tree tree, Pointer pointer, int level, double weight, KeyRange range, List<Pick> picks) {
        Page page = Page.of(tree.reader().read(pointer), level, pointer, tree.reader());
        int from = level == 0 ? page.ceiling(range.lower()) : page.childIndex(range.lower(), Direction.FORWARD);
        int to = level == 0 ? page.ceiling(range.upper()) : page.childIndex(range.upper(), Direction.REVERSE) + 1;
        for (int index = from; index < to; index++) {
            picks.add(new Pick(page, index, weight));
        }
    }

    /**
     * Thins picks to a limit, and gives each that stays the weight of those that it replaces. The first and the last
     * always stay, since only a part of each may lie in the range.
     */
    private static List<Pick> thin(List<Pick> picks, int limit) {
        if (picks.size() <= limit) {
            return picks;
        }
        List<Pick> inner = picks.subList(1, picks.size() - 1);
        List<Pick> kept = new ArrayList<>(List.of(picks.get(0)));
        // The offsets vary, or a regular pattern in the keys could fall in step with them.
        SplittableRandom random = new SplittableRandom(picks.size());
        for (int group = 0, groups = limit - 2; group < groups; group++) {
            List<Pick> neighbours = inner.subList(group * inner.size() / groups, (group + 1) * inner.size() / groups);
            Pick chosen = neighbours.get(random.nextInt(neighbours.size()));
            kept.add(new Pick(
                    chosen.page,
                    chosen.index,
                    neighbours.stream().mapToDouble(Pick::weight).sum()));
        }
        kept.add(picks.get(picks.size() - 1));
        return kept;
    }
}
