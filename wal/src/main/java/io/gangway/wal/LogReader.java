package io.gangway.wal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Reads durable records in order, and can follow the log as it grows. For one thread at a time. Not for users to
 * implement.
 *
 * <p>It holds a file and direct memory until it or its log is closed, and throws {@link IllegalStateException} after
 * that.
 */
public interface LogReader extends Closeable {
    /**
     * Moves to the next record. Returns false at the durable end, without waiting, and may be called again later.
     *
     * @throws IOException if the record is damaged or was discarded
     */
    boolean next() throws IOException;

    /** Returns the record's LSN, or throws {@link IllegalStateException} unless {@link #next} returned true. */
    long lsn();

    /** Returns the record's bytes, valid until the next call of {@link #next}, or throws as {@link #lsn} does. */
    ByteBuffer record();
}
