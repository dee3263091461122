package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Gate;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Scans a tree. One thread at a time.
 *
 * <p>It holds a copy of one leaf, and nothing in the cache. The next leaf is a sibling, or else it descends again from
 * the top, to the bound at which this one ends.
 */
final class TreeSource implements Source {
    /**
     * A child of a branch.
     *
     * @param exit the bound at which a scan leaves it, unless that is also where it leaves the branch
     */
    private record Step(int index, Pointer child, byte @Nullable [] exit) {}

    private final Tree tree;
    private final Gate gate;
    private final byte[] end;
    private final Direction direction;
    private final int stride;

    // The leaf's parent, the way from there to the leaf, and the bound at which the scan leaves the parent.
    private @Nullable Pointer parent;
    private @Nullable Step step;
    private byte @Nullable [] parentExit;

    // The leaf, and the bounds at which the scan entered and leaves it.
    private @Nullable Page leaf;
    private byte[] leafBytes = Keys.EMPTY;
    private byte[] entered = Keys.EMPTY;
    private byte @Nullable [] exit;

    /** The entry's index, which equals {@link #stop} when there is none. */
    private int index;

    private int stop;

    /** The entry's key, once somebody has asked for it. */
    private byte @Nullable [] key;

    TreeSource(Tree tree, Gate gate, byte[] end, Direction direction) {
        this.tree = tree;
        this.gate = gate;
        this.end = end;
        this.direction = direction;
        this.stride = direction == Direction.FORWARD ? 1 : -1;
    }

    @Override
    public void seek(byte[] bound) {
        Pointer top = tree.top();
        key = null;
        for (byte[] from = bound; top != null && from != null && direction.compare(from, end) < 0; from = exit) {
            if (leaf != null && step != null && from == step.exit) {
                Page copy = enterLeaf(null, from);
                index = direction == Direction.FORWARD ? 0 : copy.count() - 1;
            } else {
                index = position(leaf != null && isInLeaf(from) ? leaf : enterLeaf(top, from), from);
            }
            if (stride * (stop - index) > 0) {
                return;
            }
        }
        index = stop;
    }

    @Override
    public void advance() {
        key = null;
        index += stride;
        if (index == stop && exit != null) {
            seek(exit);
        }
    }

    private boolean isInLeaf(byte[] bound) {
        return direction.compare(entered, bound) <= 0 && (exit == null || direction.compare(bound, exit) < 0);
    }

    private int position(Page copy, byte[] bound) {
        return copy.ceiling(bound) - (direction == Direction.FORWARD ? 0 : 1);
    }

    /** Copies the leaf that a bound is in, which is found from the top, or else is the next sibling. */
    private Page enterLeaf(@Nullable Pointer top, byte[] bound) {
        leaf = null;
        int stripe = gate.enter();
        try {
            Pointer page = top == null ? nextSibling(bound) : descend(top, bound);
            leafBytes = tree.reader().read(page, leafBytes);
            Page copy = Page.of(leafBytes, 0, page, tree.reader());
            entered = bound;
            boolean whole = exit != null && direction.compare(exit, end) <= 0;
            stop = !whole ? position(copy, end) : direction == Direction.FORWARD ? copy.count() : -1;
            leaf = copy;
            return copy;
        } finally {
            gate.leave(stripe);
        }
    }

    private Pointer descend(Pointer top, byte[] bound) {
        exit = null;
        Pointer page = top;
        for (int level = tree.height() - 1; level > 0; level--) {
            parent = page;
            parentExit = exit;
            page = take(bound, (memory, at, from) -> stepTowards(Page.in(memory, at), from));
        }
        return page;
    }

    private Pointer nextSibling(byte[] bound) {
        int sibling = Objects.requireNonNull(step).index + stride;
        return take(bound, (memory, at, from) -> stepTo(Page.in(memory, at), sibling));
    }

    /** Steps from the parent to a child, and returns it. */
    private Pointer take(byte[] bound, PageReader.Inspection<Step> choice) {
        Pointer branch = Objects.requireNonNull(parent);
        Step taken = Objects.requireNonNull(tree.reader().inspect(branch, bound, choice));
        if (taken.exit != null && direction.compare(taken.exit, bound) <= 0) {
            throw tree.reader().damage(branch, "the page's keys are out of order");
        }
        step = taken;
        exit = taken.exit == null ? parentExit : taken.exit;
        return taken.child;
    }

    private Step stepTowards(Page branch, byte[] bound) {
        return stepTo(branch, branch.childIndex(bound, direction));
    }

    private Step stepTo(Page branch, int child) {
        int separator = direction == Direction.FORWARD ? child + 1 : child;
        boolean inner = separator > 0 && separator < branch.count();
        return new Step(child, branch.pointer(child), inner ? branch.key(separator) : null);
    }

    @Override
    public byte @Nullable [] key() {
        if (key == null) {
            key = copyKey(Keys.EMPTY);
        }
        return key;
    }

    @Override
    public byte @Nullable [] copyKey(byte[] spare) {
        if (index == stop) {
            return null;
        }
        byte[] found = Objects.requireNonNull(leaf).key(index, spare);
        if (found.length < Keys.TABLE_BYTES) {
            Pointer page = step == null ? Objects.requireNonNull(tree.top()) : step.child;
            throw tree.reader().damage(page, "a key belongs to no table");
        }
        return found;
    }

    @Override
    public boolean atEnd() {
        return index == stop;
    }

    @Override
    public int compareKey(byte[] other) {
        return Objects.requireNonNull(leaf).compareKey(index, other);
    }

    @Override
    public boolean deleted() {
        return Objects.requireNonNull(leaf).isDelete(index);
    }

    @Override
    public byte[] value() {
        Page copy = Objects.requireNonNull(leaf);
        byte[] plain = copy.plainValue(index);
        if (plain != null) {
            return plain;
        }
        return copy.holdsPointer(index) ? readExtent(copy.pointer(index)) : copy.value(index);
    }

    private byte[] readExtent(Pointer extent) {
        int stripe = gate.enter();
        try {
            return tree.reader().read(extent);
        } finally {
            gate.leave(stripe);
        }
    }

    @Override
    public long deadline() {
        return Objects.requireNonNull(leaf).deadline(index);
    }
}
