package io.gangway.engine.common;

import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Changes that lie over the tree and over older layers, and hide what those say of the same keys. Thread-safe. */
public interface Layer {
    /** What {@link #get} returns for a key that is deleted; compare by identity. */
    @SuppressWarnings("MutablePublicArray") // it has no elements
    byte[] DELETED = new byte[0];

    /** What {@link #get} returns for a key whose deadline is past; compare by identity. */
    @SuppressWarnings("MutablePublicArray") // it has no elements
    byte[] EXPIRED = new byte[0];

    /**
     * Returns a copy of a key's value as of an LSN, {@link #DELETED}, {@link #EXPIRED}, or null if this layer does not
     * know.
     */
    byte @Nullable [] get(byte[] key, long lsn, Moment moment);

    /** Turns what a get has found into a value, or null. */
    static byte @Nullable [] valueOf(byte @Nullable [] found) {
        return found == DELETED || found == EXPIRED ? null : found;
    }

    /** Gives a sample of the puts in a range as of an LSN. */
    void sample(KeyRange range, long lsn, Sample sample);

    /** Gives the keys whose newest write here has a deadline up to a time, each with that deadline. */
    void forEachDeadline(long through, ObjLongConsumer<byte[]> action);

    /** Says false if a scan of a range can leave this layer out. */
    boolean mayChange(KeyRange range);

    /** Returns the changes in a range as of an LSN. */
    LayerSource scan(KeyRange range, Direction direction, long lsn);

    /** Returns the memory that is freed once nothing refers to this layer. */
    long heapBytes();
}
