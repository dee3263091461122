package io.gangway.engine.tree;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a page. In a leaf it has a value, or a pointer to a large one, or in a run neither, which makes it a
 * delete. In a branch it has a pointer to a child, and the earliest deadline beneath that.
 *
 * @param source the array that the value lies in, which must not change, or null for a delete
 * @param heat that of the page which it came from
 */
record Entry(
        byte[] key,
        byte @Nullable [] source,
        int offset,
        int length,
        @Nullable Pointer pointer,
        long deadline,
        Heat heat) {
    static Entry pointing(byte[] key, Pointer pointer, long deadline, Heat heat) {
        return new Entry(key, Keys.EMPTY, 0, Pointer.BYTES, pointer, deadline, heat);
    }

    static Entry ofChild(byte[] lower, Pointer child, long earliestDeadline) {
        return pointing(lower, child, earliestDeadline, Heat.PROTECTED);
    }

    static Entry ofDelete(byte[] key, Heat heat) {
        return new Entry(key, null, 0, 0, null, Deadline.NONE, heat);
    }

    /** Returns the space that it takes in a page, before its prefix is cut. */
    int bytes() {
        return Page.ENTRY_OVERHEAD + key.length + length + Deadline.bytesOf(deadline);
    }
}
