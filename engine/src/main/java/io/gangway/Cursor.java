package io.gangway;

import java.util.Map;
import java.util.stream.Stream;

/** A position in a range, at first before its first entry. For one thread at a time. */
public interface Cursor<K, V> extends AutoCloseable {
    /** Moves to the next entry, and returns false if there is none. */
    boolean next();

    /** Returns the entry's key, or throws {@link IllegalStateException} before the first and past the last. */
    K key();

    /** Returns the entry's value, or throws {@link IllegalStateException} before the first and past the last. */
    V value();

    /** Returns the entries that are left. Closing the stream closes the cursor. */
    Stream<Map.Entry<K, V>> stream();

    /** Releases what the cursor holds. May be called twice. */
    @Override
    void close();
}
