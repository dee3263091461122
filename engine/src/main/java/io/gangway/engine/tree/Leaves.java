package io.gangway.engine.tree;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.page.Pointer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Walks the leaves of a tree in key order. It reads only branches, and passes over the subtrees that are not wanted.
 * One thread.
 */
public final class Leaves {
    /** A page that has not been read, and the keys that it may hold. */
    public record Place(Pointer page, KeyRange range) {}

    /** A branch on the way down, and the next of its children. */
    private static final class Level {
        final Page branch;
        final Place place;
        byte[] lower;
        int next;

        Level(Page branch, Place place) {
            this.branch = branch;
            this.place = place;
            this.lower = place.range.lower();
        }
    }

    private final Tree tree;
    private final Predicate<KeyRange> wanted;
    private final Deque<Level> path = new ArrayDeque<>();
    private @Nullable Place top;

    /**
     * {@code wanted} is asked about each branch just before it would be read. All leaves of a wanted branch are
     * visited.
     */
    public Leaves(Tree tree, Predicate<KeyRange> wanted) {
        this.tree = tree;
        this.wanted = wanted;
        this.top = tree.top() == null ? null : new Place(tree.top(), KeyRange.ALL);
    }

    /** Returns the next leaf, or null after the last. */
    public @Nullable Place next() {
        for (Place place = nextPage(); place != null; place = nextPage()) {
            int level = tree.height() - 1 - path.size();
            if (level == 0) {
                return place;
            }
            if (wanted.test(place.range)) {
                path.push(new Level(
                        Page.of(tree.reader().readOnce(place.page), level, place.page, tree.reader()), place));
            }
        }
        return null;
    }

    private @Nullable Place nextPage() {
        while (!path.isEmpty() && path.peek().next == path.peek().branch.count()) {
            path.pop();
        }
        Level level = path.peek();
        if (level == null) {
            Place first = top;
            top = null;
            return first;
        }
        int child = level.next++;
        KeyRange range = new KeyRange(
                level.lower,
                level.next < level.branch.count() ? level.branch.key(level.next) : level.place.range.upper());
        if (range.isEmpty()) {
            throw tree.reader().damage(level.place.page, "the page's keys are out of order");
        }
        level.lower = range.upper();
        return new Place(level.branch.pointer(child), range);
    }

    /** Reads a leaf, and returns the average space that its entries take, with their large values. */
    public long averageEntryBytes(Place leaf) {
        Page copy = Page.of(tree.reader().readOnce(leaf.page), 0, leaf.page, tree.reader());
        long bytes = leaf.page.length();
        for (int i = 0; i < copy.count(); i++) {
            bytes += copy.holdsPointer(i) ? copy.pointer(i).storedBytes() : 0;
        }
        return bytes / copy.count();
    }
}
