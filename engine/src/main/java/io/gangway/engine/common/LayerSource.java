package io.gangway.engine.common;

import org.jspecify.annotations.Nullable;

/** A source of the changes in one layer, whose range deletes hide keys in the sources beneath it. */
public interface LayerSource extends Source {
    /** Says whether the entry is newer than the reader. The layer stops there, so as not to run far ahead. */
    default boolean tooNew() {
        return false;
    }

    /** Says false if the layer has no deleted ranges. */
    boolean hasClears();

    /** Returns a deleted range that holds a key, or null if there is none. */
    @Nullable
    KeyRange clearedAround(byte[] key);
}
