package io.gangway;

/**
 * A handle to a table, with its codecs. Thread-safe. Valid only with the store that gave it, until that closes or the
 * table is dropped.
 */
public sealed interface Table<K, V> permits TableHandle {
    /** Returns the name that the table was opened by, also after it has ended. */
    String name();
}
