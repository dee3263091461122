package io.gangway.wal;

import io.gangway.io.Environment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * A durable sequence of opaque records. Threads that sync at the same time share one flush, and a crash loses only a
 * suffix. Not for users to implement.
 *
 * <p>Thread-safe. An interrupt ends no call and harms nothing. After a failed write or sync, every call that would
 * write throws {@link IOException} until the log is reopened. After {@link #close}, calls that read or write throw
 * {@link IllegalStateException}.
 */
public interface WriteAheadLog extends Closeable {
    /** As {@link #open(Path, LogOptions)} with the default options. */
    static WriteAheadLog open(Path directory) throws IOException {
        return open(directory, LogOptions.builder().build());
    }

    /**
     * Opens a log, or creates one in a directory that is empty or absent. Reads all of it, and drops records that a
     * crash cut short.
     *
     * @throws IOException if the log is damaged, is open already or has a newer format, or the directory holds other
     *     files and no log
     */
    static WriteAheadLog open(Path directory, LogOptions options) throws IOException {
        return StandaloneLog.open(directory, options, Environment.SYSTEM);
    }

    /**
     * Appends a copy of the buffer's remaining bytes, and consumes them. The record is not yet durable. Waits for a
     * flush only if several MiB await one.
     *
     * @return the record's LSN: 1, 2, 3 and so on
     * @throws IllegalArgumentException if the record is over 1 GiB
     * @throws IOException if the disk is full or the log has failed; nothing is appended or consumed
     */
    long append(ByteBuffer record) throws IOException;

    /**
     * Returns once every record through an LSN is durable.
     *
     * @throws IllegalArgumentException if the LSN is negative or has not been issued
     * @throws IOException if a write or a sync failed, so that the records may or may not survive
     */
    void sync(long lsn) throws IOException;

    /**
     * As {@link #sync}, without blocking. An {@link IOException} arrives through the future, which is never completed
     * by a thread that flushes the log.
     */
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

    /**
     * Releases the segments that hold only durable records below an LSN, so {@link #firstLsn} may stay lower. A few are
     * kept for reuse. A reader that has not passed them fails.
     */
    void discardBefore(long lsn) throws IOException;

    /**
     * Syncs every record, closes the readers and releases the directory. May be called twice, and from any thread.
     *
     * @throws IOException if a record could not be made durable; the log is closed all the same
     */
    @Override
    void close() throws IOException;
}
