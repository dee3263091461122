package io.gangway.engine.lock;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Claimed ranges, which may overlap: a treap by lower bound, in which each node knows the highest bound beneath it.
 * Used under the commit lock.
 */
final class Intervals {
    static final class Node {
        final byte[] lower;
        final byte[] upper;
        final Claims claims;
        private final int priority = ThreadLocalRandom.current().nextInt();
        private long serial;
        private byte[] highest;
        private @Nullable Node left;
        private @Nullable Node right;

        Node(KeyRange range, Claims claims) {
            this.lower = range.lower();
            this.upper = range.upper();
            this.highest = upper;
            this.claims = claims;
        }

        private boolean precedes(Node other) {
            int order = Keys.compare(lower, other.lower);
            return order != 0 ? order < 0 : serial < other.serial;
        }

        private Node with(@Nullable Node newLeft, @Nullable Node newRight) {
            left = newLeft;
            right = newRight;
            highest = newLeft == null ? upper : Keys.max(upper, newLeft.highest);
            highest = newRight == null ? highest : Keys.max(highest, newRight.highest);
            return this;
        }
    }

    private @Nullable Node top;
    private long serials;

    boolean isEmpty() {
        return top == null;
    }

    void add(Node node) {
        node.serial = serials++;
        top = insert(top, node);
    }

    void remove(Node node) {
        top = remove(top, node);
    }

    /** Returns some claimed range that overlaps this one, or null. */
    @Nullable
    Node overlapping(KeyRange range) {
        Node node = top;
        while (node != null
                && (Keys.compare(node.lower, range.upper()) >= 0 || Keys.compare(range.lower(), node.upper) >= 0)) {
            // If a range on the left ends late enough but does not overlap, it starts too late, as do all on the right.
            boolean leftMay = node.left != null && Keys.compare(node.left.highest, range.lower()) > 0;
            node = leftMay ? node.left : node.right;
        }
        return node;
    }

    private static Node insert(@Nullable Node root, Node node) {
        if (root == null) {
            return node;
        }
        if (node.precedes(root)) {
            Node left = insert(root.left, node);
            return left.priority > root.priority
                    ? left.with(left.left, root.with(left.right, root.right))
                    : root.with(left, root.right);
        }
        Node right = insert(root.right, node);
        return right.priority > root.priority
                ? right.with(root.with(root.left, right.left), right.right)
                : root.with(root.left, right);
    }

    private static @Nullable Node remove(@Nullable Node root, Node node) {
        if (root == null || root == node) {
            return root == null ? null : join(root.left, root.right);
        }
        return node.precedes(root)
                ? root.with(remove(root.left, node), root.right)
                : root.with(root.left, remove(root.right, node));
    }

    private static @Nullable Node join(@Nullable Node left, @Nullable Node right) {
        if (left == null || right == null) {
            return left == null ? right : left;
        }
        return left.priority > right.priority
                ? left.with(left.left, join(left.right, right))
                : right.with(join(left, right.left), right.right);
    }
}
