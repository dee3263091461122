package io.gangway.engine.common;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Ranges, which may overlap: a treap by lower bound, in which each node knows the highest bound beneath it.
 * One thread at a time.
 */
public final class Intervals<T> {
    /** A range, and whose it is. */
    public static final class Node<T> {
        private final byte[] lower;
        private final byte[] upper;
        private final T owner;
        private final int priority = ThreadLocalRandom.current().nextInt();
        private long serial;
        private byte[] highest;
        private @Nullable Node<T> left;
        private @Nullable Node<T> right;

        public Node(KeyRange range, T owner) {
            this.lower = range.lower();
            this.upper = range.upper();
            this.highest = upper;
            this.owner = owner;
        }

        public KeyRange range() {
            return new KeyRange(lower, upper);
        }

        public T owner() {
            return owner;
        }

        private boolean precedes(Node<T> other) {
            int order = Keys.compare(lower, other.lower);
            return order != 0 ? order < 0 : serial < other.serial;
        }

        private Node<T> with(@Nullable Node<T> newLeft, @Nullable Node<T> newRight) {
            left = newLeft;
            right = newRight;
            highest = newLeft == null ? upper : Keys.max(upper, newLeft.highest);
            highest = newRight == null ? highest : Keys.max(highest, newRight.highest);
            return this;
        }
    }

    private @Nullable Node<T> top;
    private long serials;

    public boolean isEmpty() {
        return top == null;
    }

    public void add(Node<T> node) {
        node.serial = serials++;
        top = insert(top, node);
    }

    public void remove(Node<T> node) {
        top = remove(top, node);
    }

    /** Returns some range that overlaps this one, or null. */
    public @Nullable Node<T> overlapping(KeyRange range) {
        Node<T> node = top;
        while (node != null
                && (Keys.compare(node.lower, range.upper()) >= 0 || Keys.compare(range.lower(), node.upper) >= 0)) {
            // If a range on the left ends late enough but does not overlap, it starts too late, as do all on the right.
            boolean leftMay = node.left != null && Keys.compare(node.left.highest, range.lower()) > 0;
            node = leftMay ? node.left : node.right;
        }
        return node;
    }

    private Node<T> insert(@Nullable Node<T> root, Node<T> node) {
        if (root == null) {
            return node;
        }
        if (node.precedes(root)) {
            Node<T> left = insert(root.left, node);
            return left.priority > root.priority
                    ? left.with(left.left, root.with(left.right, root.right))
                    : root.with(left, root.right);
        }
        Node<T> right = insert(root.right, node);
        return right.priority > root.priority
                ? right.with(root.with(root.left, right.left), right.right)
                : root.with(root.left, right);
    }

    private @Nullable Node<T> remove(@Nullable Node<T> root, Node<T> node) {
        if (root == null || root == node) {
            return root == null ? null : join(root.left, root.right);
        }
        return node.precedes(root)
                ? root.with(remove(root.left, node), root.right)
                : root.with(root.left, remove(root.right, node));
    }

    private @Nullable Node<T> join(@Nullable Node<T> left, @Nullable Node<T> right) {
        if (left == null || right == null) {
            return left == null ? right : left;
        }
        return left.priority > right.priority
                ? left.with(left.left, join(left.right, right))
                : right.with(join(left, right.left), right.right);
    }
}
