package io.gangway.engine.common;

import org.jspecify.annotations.Nullable;

/** Changes that lie over the tree and over older layers, and hide what those say of the same keys. Thread-safe. */
public interface Layer {
    /** What {@link #get} returns for a key that is deleted; compare by identity. */
    @SuppressWarnings("MutablePublicArray") // it has no elements
    byte[] DELETED = new byte[0];

    /** Returns a copy of a key's value as of an LSN, or {@link #DELETED}, or null if this layer does not know. */
    byte @Nullable [] get(byte[] key, long lsn);

    /** Says false if a scan of a range can leave this layer out. */
    boolean mayChange(KeyRange range);

    /** Returns the changes in a range as of an LSN. */
    LayerSource scan(KeyRange range, Direction direction, long lsn);

    /** Returns the memory that is freed once nothing refers to this layer. */
    long heapBytes();
}
