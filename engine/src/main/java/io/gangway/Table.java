package io.gangway;

/** A handle to a table, with its codecs. Thread-safe, and valid only with the store that gave it. */
public sealed interface Table<K, V> permits TableHandle {
    /** Returns the table's name. */
    String name();
}
