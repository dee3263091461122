package io.gangway.engine.common;

import org.jspecify.annotations.Nullable;

/** Entries in the order of one {@link Direction}, up to the end of one range. One thread at a time. */
public interface Source {
    /** Moves to the first entry past a bound. */
    void seek(byte[] bound);

    void advance();

    /** Returns the entry's key, which the caller must not change, or null at the end. */
    byte @Nullable [] key();

    /** Says whether the entry records a delete, which hides the key in older sources. */
    boolean deleted();

    /** Returns a copy of the entry's value. */
    byte[] value();
}
