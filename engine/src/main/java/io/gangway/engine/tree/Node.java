package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A page that was copied to the heap and found well formed. */
public final class Node {
    private final ByteBuffer page;

    private Node(ByteBuffer page) {
        this.page = page;
    }

    /** Returns the page in an array, or null if it is malformed. */
    public static @Nullable Node parse(byte[] bytes) {
        ByteBuffer page = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return Page.isWellFormed(page) ? new Node(page) : null;
    }

    /** Returns the page that was read through a pointer, or throws if it is not one of this level. */
    public static Node of(byte[] bytes, int level, Pointer pointer, PageReader reader) {
        Node node = parse(bytes);
        if (node == null || node.level() != level) {
            throw reader.damage(pointer, "the page is malformed");
        }
        return node;
    }

    public int level() {
        return Page.level(page, 0);
    }

    public int count() {
        return Page.count(page, 0);
    }

    public byte[] key(int index) {
        return Page.key(page, 0, index);
    }

    public boolean holdsPointer(int index) {
        return Page.holdsPointer(page, 0, index);
    }

    public Pointer pointer(int index) {
        return Page.pointer(page, 0, index);
    }

    /** Returns a value that is in the page. */
    public byte[] value(int index) {
        return Page.value(page, 0, index);
    }

    Entry entry(int index, Heat heat) {
        return holdsPointer(index)
                ? Entry.pointing(key(index), pointer(index), heat)
                : new Entry(key(index), value(index), null, heat);
    }

    /** Returns the index of the first key at or after a bound. */
    int ceiling(byte[] bound) {
        int found = Page.search(page, 0, bound, 0);
        return found < 0 ? -1 - found : found;
    }

    int childIndex(byte[] key) {
        return Page.childIndex(page, 0, key, Direction.FORWARD);
    }

    /** Returns the part of the page that is in use. */
    double fill() {
        return Page.usedBytes(page, 0) / (double) page.limit();
    }
}
