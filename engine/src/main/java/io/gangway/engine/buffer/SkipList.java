package io.gangway.engine.buffer;

import io.gangway.engine.common.KeyRange;
import java.util.Arrays;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A write buffer's nodes in key order. One thread at a time inserts; any number read. Nothing is removed.
 *
 * <p>Each link knows the earliest birth among the nodes that it passes over, so a reader skips any number of keys that
 * are newer than it in a logarithmic number of steps. The writer sets a link before it raises the link's birth, and a
 * reader loads the birth before the link. So a reader may see a birth that is too early, which costs it steps, but
 * never one that is too late.
 */
final class SkipList {
    /** How many times fewer nodes each level has than the one below. */
    private static final int NODES_PER_LINK = 4;

    private final Nodes nodes;

    /** At each level, the last node at or before the one inserted last. A larger key's search starts here. */
    private final int[] finger = new int[Nodes.MAX_HEIGHT];

    SkipList(Nodes nodes) {
        this.nodes = nodes;
    }

    /** Inserts a node whose key is new. That is quickest in ascending order. */
    void insert(int node) {
        byte[] bytes = nodes.bytes(node);
        int offset = nodes.offset(node);
        int length = nodes.length(node);
        if (finger[0] != Nodes.NONE && nodes.compare(finger[0], bytes, offset, length) > 0) {
            descend(Nodes.NONE, Nodes.MAX_HEIGHT - 1, bytes, offset, length, finger);
        } else {
            int stale = 0;
            while (stale < Nodes.MAX_HEIGHT && isBelow(nodes.link(finger[stale], stale), bytes, offset, length)) {
                stale++;
            }
            if (stale > 0) {
                descend(finger[stale - 1], stale - 1, bytes, offset, length, finger);
            }
        }
        int height = nodes.height(node);
        int birth = nodes.birth(node, 0);
        for (int level = height; level < Nodes.MAX_HEIGHT && nodes.birth(finger[level], level) > birth; level++) {
            nodes.setBirth(finger[level], level, birth);
        }
        for (int level = 0; level < height; level++) {
            int before = finger[level];
            int after = nodes.link(before, level);
            nodes.setLink(node, level, after);
            nodes.setLink(before, level, node);
            if (level > 0) {
                nodes.setBirth(node, level, earliestBetween(node, after, level - 1));
                nodes.setBirth(before, level, earliestBetween(before, node, level - 1));
            }
            finger[level] = node;
        }
    }

    /** Returns the earliest birth strictly between two nodes, by the links of a level that both have. */
    private int earliestBetween(int first, int last, int level) {
        int earliest = Nodes.UNBORN;
        for (int node = first; ; ) {
            earliest = level == 0 ? earliest : Math.min(earliest, nodes.birth(node, level));
            node = nodes.link(node, level);
            if (node == last) {
                return earliest;
            }
            earliest = Math.min(earliest, nodes.birth(node, 0));
        }
    }

    /** Returns the first node at or after a bound that was born by a time. */
    int ceiling(byte[] bound, int bornBy) {
        int node = ceiling(bound);
        return isOldOrNone(node, bornBy) ? node : next(node, bornBy);
    }

    /** Returns the first node after another that was born by a time. */
    int next(int from, int bornBy) {
        int node = next(from);
        while (!isOldOrNone(node, bornBy)) {
            int level = nodes.height(node) - 1;
            while (level > 0 && nodes.birth(node, level) <= bornBy) {
                level--;
            }
            node = nodes.link(node, level);
        }
        return node;
    }

    /** Returns the last node below a bound that was born by a time. */
    int lower(byte[] bound, int bornBy) {
        int found = lower(bound);
        if (isOldOrNone(found, bornBy)) {
            return found;
        }
        // Each descent finds the last link that passes over an old node, and the next one looks beneath that link.
        for (int end = found; end != Nodes.NONE; ) {
            byte[] below = nodes.key(end);
            found = Nodes.NONE;
            end = Nodes.NONE;
            for (int node = Nodes.NONE, level = Nodes.MAX_HEIGHT - 1; level >= 0; ) {
                boolean passesOld = level > 0 && nodes.birth(node, level) <= bornBy;
                int next = nodes.link(node, level);
                if (!isBelow(next, below, 0, below.length)) {
                    level--;
                    continue;
                }
                node = next;
                if (isOldOrNone(node, bornBy)) {
                    found = node;
                    end = Nodes.NONE;
                } else if (passesOld) {
                    end = node;
                }
            }
        }
        return found;
    }

    private boolean isOldOrNone(int node, int bornBy) {
        return node == Nodes.NONE || nodes.birth(node, 0) <= bornBy;
    }

    /** Returns the last node below a bound. */
    int lower(byte[] bound) {
        return descend(Nodes.NONE, Nodes.MAX_HEIGHT - 1, bound, 0, bound.length, null);
    }

    /** Returns the first node at or after a bound. */
    int ceiling(byte[] bound) {
        int node = next(lower(bound));
        // A smaller key may have been inserted since the search passed.
        while (isBelow(node, bound, 0, bound.length)) {
            node = next(node);
        }
        return node;
    }

    int next(int node) {
        return nodes.link(node, 0);
    }

    /** Gives the nodes of a range on the lowest level that has few enough there, each with how many it stands for. */
    void sample(KeyRange range, int limit, ObjDoubleConsumer<Integer> action) {
        int[] before = new int[Nodes.MAX_HEIGHT];
        descend(Nodes.NONE, Nodes.MAX_HEIGHT - 1, range.lower(), 0, range.lower().length, before);
        for (int level = 0; level < Nodes.MAX_HEIGHT; level++) {
            int onLevel = level;
            int[] found = IntStream.iterate(
                            nodes.link(before[level], level),
                            node -> isBelow(node, range.upper(), 0, range.upper().length),
                            node -> nodes.link(node, onLevel))
                    .filter(node -> nodes.compare(node, range.lower()) >= 0)
                    .limit(limit + 1L)
                    .toArray();
            if (found.length <= limit) {
                double weight = Math.pow(NODES_PER_LINK, level);
                Arrays.stream(found).forEach(node -> action.accept(node, weight));
                return;
            }
        }
    }

    /** Returns the last node below a key, searching down from a node and a level, and notes the last at each level. */
    private int descend(int start, int top, byte[] bytes, int offset, int length, int @Nullable [] passed) {
        int node = start;
        int notBelow = Nodes.NONE;
        for (int level = top; level >= 0; level--) {
            int next = nodes.link(node, level);
            while (next != notBelow && isBelow(next, bytes, offset, length)) {
                node = next;
                next = nodes.link(node, level);
            }
            notBelow = next;
            if (passed != null) {
                passed[level] = node;
            }
        }
        return node;
    }

    private boolean isBelow(int node, byte[] bytes, int offset, int length) {
        return node != Nodes.NONE && nodes.compare(node, bytes, offset, length) < 0;
    }
}
