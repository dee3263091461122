package io.gangway.engine.common;

import org.jspecify.annotations.Nullable;

/** A source of changes, whose range deletes hide keys in the sources beneath it. */
public interface Layer extends Source {
    /** Returns a deleted range that holds a key, or null if there is none. */
    @Nullable
    KeyRange clearedAround(byte[] key);
}
