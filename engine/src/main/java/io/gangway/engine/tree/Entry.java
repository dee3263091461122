package io.gangway.engine.tree;

import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a page. In a leaf it has a value, or a pointer to a large one; in a branch, a pointer to a child.
 *
 * @param source the array that the value lies in, which must not change
 * @param heat that of the page which it came from
 */
record Entry(
        byte[] key,
        byte[] source,
        int offset,
        int length,
        @Nullable Pointer pointer,
        Heat heat) {
    static Entry pointing(byte[] key, Pointer pointer, Heat heat) {
        return new Entry(key, Keys.EMPTY, 0, Pointer.BYTES, pointer, heat);
    }

    /** Returns the space that it takes in a page, before its prefix is cut. */
    int bytes() {
        return Page.ENTRY_OVERHEAD + key.length + length;
    }
}
