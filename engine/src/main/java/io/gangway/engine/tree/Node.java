package io.gangway.engine.tree;

import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A page that was copied to the heap and found well formed. */
public final class Node {
    private final byte[] bytes;

    private Node(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Returns the page in an array, which it keeps, or null if it is malformed. */
    public static @Nullable Node parse(byte[] bytes) {
        return Page.isWellFormed(bytes) ? new Node(bytes) : null;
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
        return Page.level(bytes);
    }

    public int count() {
        return Page.count(bytes);
    }

    public byte[] key(int index) {
        return key(index, Keys.EMPTY);
    }

    /** Returns a key, in a spare array if that has its length. */
    byte[] key(int index, byte[] spare) {
        return Page.key(bytes, index, spare);
    }

    public boolean holdsPointer(int index) {
        return Page.valueStart(bytes, index) < 0;
    }

    public Pointer pointer(int index) {
        return Page.pointer(bytes, index);
    }

    /** Returns a value that is in the page. */
    public byte[] value(int index) {
        int start = Page.valueStart(bytes, index);
        byte[] value = new byte[Page.valueEnd(bytes, index) - start];
        System.arraycopy(bytes, start, value, 0, value.length);
        return value;
    }

    Entry entry(int index, Heat heat) {
        int start = Page.valueStart(bytes, index);
        return start < 0
                ? Entry.pointing(key(index), pointer(index), heat)
                : new Entry(key(index), bytes, start, Page.valueEnd(bytes, index) - start, null, heat);
    }

    /** Replaces a key's value in this copy, if the page holds one of the same length. */
    boolean overwrite(byte[] key, ByteBuffer value) {
        int index = ceiling(key);
        int start = index == count() || compareKey(index, key) != 0 ? -1 : Page.valueStart(bytes, index);
        if (start < 0 || Page.valueEnd(bytes, index) - start != value.remaining()) {
            return false;
        }
        value.get(value.position(), bytes, start, value.remaining());
        return true;
    }

    /** Returns this copy as a page of a new generation. */
    ByteBuffer stamped(long generation) {
        Page.stamp(bytes, generation);
        return ByteBuffer.wrap(bytes);
    }

    /** Returns the index of the first key at or after a bound. */
    int ceiling(byte[] bound) {
        return firstAtOrAfter(bound, 0);
    }

    int childIndex(byte[] key) {
        return firstAtOrAfter(Keys.successor(key), 1) - 1;
    }

    private int firstAtOrAfter(byte[] bound, int first) {
        int low = first;
        for (int high = count(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (compareKey(middle, bound) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    int compareKey(int index, byte[] key) {
        return Page.compareKey(bytes, index, key);
    }

    /** Returns the part of the page that is in use. */
    double fill() {
        return Page.valueEnd(bytes, count() - 1) / (double) bytes.length;
    }
}
