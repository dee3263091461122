package io.gangway.engine.common;

import org.jspecify.annotations.Nullable;

/** A source of the changes in one layer, whose range deletes hide keys in the sources beneath it. */
public interface LayerSource extends Source {

    /** Says false if the layer has no deleted ranges. */
    boolean hasClears();

    /** Returns a deleted range that holds a key, or null if there is none. */
    @Nullable
    KeyRange clearedAround(byte[] key);
}
