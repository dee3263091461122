package io.gangway.wal;

import io.gangway.io.Environment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * A durable sequence of opaque records. Threads that sync at the same time share one flush.
 *
 * <p>Thread-safe. An interrupt ends no call and harms nothing. After a failed write or sync, every call that would
 * write throws {@link IOException} until the log is reopened. After {@link #close}, calls that read or write throw
 * {@link IllegalStateException}.
 */
public interface WriteAheadLog extends Closeable {
    /** Opens or creates a log with the default options. */
    static WriteAheadLog open(Path directory) throws IOException {
        return open(directory, LogOptions.builder().build());
    }

    /**
     * Opens or creates a log. Records that a crash cut short are dropped.
     *
     * @throws IOException if the log is damaged, is open already, or the directory holds other files
     */
    static WriteAheadLog open(Path directory, LogOptions options) throws IOException {
        return StandaloneLog.open(directory, options, Environment.SYSTEM);
    }

    /**
     * Appends the buffer's remaining bytes, up to 1 GiB, and consumes them. The record is not yet durable.
     *
     * @return the record's LSN: 1, 2, 3 and so on
     * @throws IOException if the disk is full, in which case nothing is appended or consumed
     */
    long append(ByteBuffer record) throws IOException;

    /**
     * Returns once every record through an LSN is durable.
     *
     * @throws IllegalArgumentException if the LSN is negative or has not been issued
     */
    void sync(long lsn) throws IOException;

    /** As {@link #sync}, without blocking. The future is never completed by a thread that flushes the log. */
    CompletableFuture<Void> syncAsync(long lsn);

    /** Returns the lowest LSN that {@link #read} accepts: 1, until something is discarded. */
    long firstLsn();

    /** Returns the newest LSN, or 0 in a new log. LSNs that a crash took back are issued again. */
    long lastLsn();

    /** Returns the LSN through which all records are durable. */
    long durableLsn();

    /**
     * Starts reading durable records at an LSN, which need not exist yet.
     *
     * @throws IOException if the LSN is below {@link #firstLsn}
     */
    LogReader read(long fromLsn) throws IOException;

    /** Releases the segments that hold only durable records below an LSN. A few are kept for reuse. */
    void discardBefore(long lsn) throws IOException;

    /** Syncs every record, closes the readers and releases the directory. May be called twice. */
    @Override
    void close() throws IOException;
}
