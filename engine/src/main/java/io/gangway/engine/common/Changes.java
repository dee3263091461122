package io.gangway.engine.common;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What a merge applies to a tree: puts, deletes and deleted ranges, in key order and never overlapping. */
public interface Changes {
    /** No changes at all. */
    Changes NONE = () -> null;

    /**
     * One change.
     *
     * @param end the end of a deleted range that starts at the key, or null if only the key changes
     * @param value the new value, in a heap buffer, or null for a delete
     * @param extent whether the value is only the pointer to a large one, which a run has stored already
     * @param deadline the key's {@link Deadline}
     */
    record Change(
            byte[] key, byte @Nullable [] end, @Nullable ByteBuffer value, boolean extent, long deadline) {
        /** Makes a change that has its value with it, and no deadline. */
        public Change(byte[] key, byte @Nullable [] end, @Nullable ByteBuffer value) {
            this(key, end, value, false, Deadline.NONE);
        }
    }

    /** Returns the next change, or null after the last. */
    @Nullable
    Change next();

    /** Looks ahead for the first changed key at or after a bound. Only a hint, for reading pages early. */
    default byte @Nullable [] peek(byte[] bound) {
        return null;
    }

    /** Returns how many keys have been passed, as a measure of progress. */
    default long keysDone() {
        return 0;
    }
}
