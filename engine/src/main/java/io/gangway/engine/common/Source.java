package io.gangway.engine.common;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Entries in the order of one {@link Direction}, up to the end of one range. One thread at a time. */
public interface Source {
    /** Moves to the first entry past a bound. */
    void seek(byte[] bound);

    void advance();

    /** Returns the entry's key, which the caller must not change, or null at the end. */
    byte @Nullable [] key();

    // A source that has to put its keys together answers the next three without allocating.

    default boolean atEnd() {
        return key() == null;
    }

    /** Compares the entry's key with another, in ascending order. */
    default int compareKey(byte[] other) {
        return Keys.compare(Objects.requireNonNull(key()), other);
    }

    /** Returns a copy of the entry's key, in a spare array if that has its length, or null at the end. */
    default byte @Nullable [] copyKey(byte[] spare) {
        byte[] key = key();
        if (key == null || key.length != spare.length) {
            return key == null ? null : key.clone();
        }
        System.arraycopy(key, 0, spare, 0, key.length);
        return spare;
    }

    /** Says whether the entry records a delete, which hides the key in older sources. */
    boolean deleted();

    /** Returns a copy of the entry's value. */
    byte[] value();

    /** Returns the {@link Deadline} of the entry's key. */
    long deadline();
}
