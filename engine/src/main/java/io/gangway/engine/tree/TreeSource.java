package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.Pointer;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Scans a tree. It holds a copy of one leaf and nothing in the cache; for the next leaf it descends again from the
 * top, to the bound at which this one ends.
 */
final class TreeSource implements Source {
    /** A child, and the bound at which a scan leaves it, unless that is also where it leaves the branch. */
    private record Step(Pointer child, byte @Nullable [] exit) {}

    private final Tree tree;
    private final byte[] end;
    private final Direction direction;
    private final int stride;
    private @Nullable Node leaf;
    private @Nullable Pointer leafPage;
    private byte[] leafBytes = Keys.EMPTY;
    private byte[] entered = Keys.EMPTY;
    private byte @Nullable [] exit;
    private int index;
    private int stop;
    private byte @Nullable [] key;

    TreeSource(Tree tree, byte[] end, Direction direction) {
        this.tree = tree;
        this.end = end;
        this.direction = direction;
        this.stride = direction == Direction.FORWARD ? 1 : -1;
    }

    @Override
    public void seek(byte[] bound) {
        Pointer top = tree.top();
        key = null;
        for (byte[] from = bound; top != null && from != null && direction.compare(from, end) < 0; from = exit) {
            Node node = leaf != null && isInLeaf(from) ? leaf : descend(top, from);
            index = position(node, from);
            if (stride * (stop - index) > 0) {
                key = keyIn(node);
                return;
            }
        }
    }

    @Override
    public void advance() {
        index += stride;
        if (index != stop) {
            key = keyIn(Objects.requireNonNull(leaf));
        } else {
            seek(exit == null ? end : exit);
        }
    }

    private byte[] keyIn(Node node) {
        byte[] found = node.key(index);
        if (found.length < Keys.TABLE_BYTES) {
            throw tree.reader().damage(Objects.requireNonNull(leafPage), "a key belongs to no table");
        }
        return found;
    }

    private boolean isInLeaf(byte[] bound) {
        return direction.compare(entered, bound) <= 0 && (exit == null || direction.compare(bound, exit) < 0);
    }

    private int position(Node node, byte[] bound) {
        return node.ceiling(bound) - (direction == Direction.FORWARD ? 0 : 1);
    }

    private Node descend(Pointer top, byte[] bound) {
        leaf = null;
        exit = null;
        Pointer page = top;
        for (int level = tree.height() - 1; level > 0; level--) {
            Step step = Objects.requireNonNull(tree.reader().inspect(page, bound, this::step));
            if (step.exit != null) {
                if (direction.compare(step.exit, bound) <= 0) {
                    throw tree.reader().damage(page, "the page's keys are out of order");
                }
                exit = step.exit;
            }
            page = step.child;
        }
        leafBytes = tree.reader().read(page, leafBytes);
        Node node = Node.of(leafBytes, 0, page, tree.reader());
        entered = bound;
        stop = position(node, end);
        leaf = node;
        leafPage = page;
        return node;
    }

    private Step step(ByteBuffer memory, int page, byte[] bound) {
        int child = Page.childIndex(memory, page, bound, direction);
        int separator = direction == Direction.FORWARD ? child + 1 : child;
        boolean inner = separator > 0 && separator < Page.count(memory, page);
        return new Step(Page.pointer(memory, page, child), inner ? Page.key(memory, page, separator) : null);
    }

    @Override
    public byte @Nullable [] key() {
        return key;
    }

    @Override
    public boolean deleted() {
        return false;
    }

    @Override
    public byte[] value() {
        Node node = Objects.requireNonNull(leaf);
        return node.holdsPointer(index) ? tree.reader().read(node.pointer(index)) : node.value(index);
    }
}
