package io.gangway.engine.buffer;

import org.jspecify.annotations.Nullable;

/** A write buffer's nodes in key order. One thread at a time inserts; any number read. Nothing is removed. */
final class SkipList {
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
        for (int level = 0, height = nodes.height(node); level < height; level++) {
            nodes.setLink(node, level, nodes.link(finger[level], level));
            nodes.setLink(finger[level], level, node);
            finger[level] = node;
        }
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
