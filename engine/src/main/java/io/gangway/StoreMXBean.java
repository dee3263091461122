package io.gangway;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The figures and the maintenance of an open store, in the platform's MBean server as {@code
 * io.gangway:type=Store,store="DIRECTORY"}, with the absolute directory quoted by {@code ObjectName.quote}. Counts are
 * since the store was opened, unless they say otherwise. For proxies, not for users to implement.
 *
 * <p>A console may lack Gangway's classes. So an operation throws {@link IllegalStateException} in place of a {@link
 * StoreException}, with that one's class and message as its own message.
 */
public interface StoreMXBean {
    /** One kind of wait. */
    interface WaitInfo {
        /** Returns its name, such as {@code key_lock}. */
        String getEvent();

        /** Returns how many such waits have ended. */
        long getCount();

        /** Returns the total time of those that have ended. */
        long getNanos();

        /** Returns how many threads are waiting now. */
        long getWaiting();
    }

    /** A table. A codec is 0 unless it is built in; {@code docs/formats.md} has the numbers. */
    interface TableInfo {
        /** Returns its name. */
        String getName();

        /** Returns the number of its keys' codec. */
        int getKeyCodec();

        /** Returns the number of its values' codec. */
        int getValueCodec();

        /** Says whether it is unlogged. */
        boolean isUnlogged();

        /** Returns about how many keys it has. */
        long getEstimatedKeys();

        /** Returns about how many bytes its keys and values have. */
        long getEstimatedBytes();
    }

    /** The last commit that a backup holds. */
    interface BackupInfo {
        /** Returns its position. */
        long getPosition();

        /** Returns its time in ISO 8601, or null if it has none. */
        @Nullable
        String getTime();
    }

    /** Returns the absolute directory. */
    String getDirectory();

    /** Returns the sync method in use, which differs from the one asked for after a fallback. */
    String getSyncMethod();

    /** Says whether jnr-posix is in use, to start writeback early and to drop data from the kernel's cache. */
    boolean isUsingCacheHints();

    /** Says whether a failure has stopped all writing. */
    boolean isFailed();

    /** Says whether the log or a checkpoint has found no room on the disk. It clears by itself once there is room. */
    boolean isDiskFull();

    /** Returns the commits that wrote something. */
    long getCommits();

    /** Returns the total time of commits. Without a meter registry, timing starts when this is first read. */
    long getCommitNanos();

    /** Returns the conflicts, with those that {@link Store#update} retried. */
    long getConflicts();

    /** Returns the flushes of the log. */
    long getLogFlushes();

    /** Returns the total time of those flushes. */
    long getLogFlushNanos();

    /** Returns the bytes that the log held when opened, and all logged since, with padding. */
    long getLoggedBytes();

    /** Returns the size of the log's segments. */
    long getLogFileBytes();

    /** Returns the pages found in the cache. Without a meter registry, counting starts when this is first read. */
    long getCacheHits();

    /** Returns the pages that were not found in the cache. */
    long getCacheMisses();

    /** Returns the direct memory that the cache has grown to. */
    long getCacheBytes();

    /** Returns how full the write buffer is; 1 starts a checkpoint. */
    double getBufferFill();

    /** Returns the checkpoints that have been completed. */
    long getCheckpoints();

    /** Returns the progress of the checkpoint under way, from 0 to 1, or NaN if there is none. */
    double getCheckpointProgress();

    /** Returns the bytes that checkpoints and compactions have written. */
    long getPageBytesWritten();

    /** Returns the size of the pages in use. */
    long getLiveBytes();

    /** Returns the size of the page files. */
    long getFileBytes();

    /** Returns the sorted runs that checkpoints have spilled, and that the sweep has yet to merge. */
    int getRuns();

    /** Returns the most runs that lie over any one key. */
    int getRunDepth();

    /** Returns the size of the runs, which is part of the pages in use. */
    long getRunBytes();

    /** Returns how often a run's filter let a key through, and the run had it. */
    long getFilterHits();

    /** Returns how often a run's filter ruled a key out. */
    long getFilterSkips();

    /** Returns how often a run's filter let a key through in vain. */
    long getFilterFalsePositives();

    /** Returns the age of the oldest snapshot, cursor or transaction, or 0. */
    long getOldestSnapshotMillis();

    /** Returns how many expired keys were removed. */
    long getExpiredKeys();

    /** Returns how long ago the most overdue key expired that is known to await removal, or 0. */
    long getRemovalBacklogMillis();

    /** Returns how many watches are open. */
    int getWatches();

    /** Returns how many transactions are prepared, XA's too. */
    int getPrepared();

    /** Returns the age of the oldest prepared transaction, or 0. */
    long getOldestPreparedMillis();

    /** Returns every kind of wait, in a fixed order. */
    List<WaitInfo> getWaits();

    /** Returns the position of the last visible commit. */
    long getPosition();

    /** Returns the archive's directory, or null. For a read-only store it is that of the last writable opening. */
    @Nullable
    String getArchive();

    /** Returns the position through which the archive durably has every commit, or 0 without one. */
    long getArchivedPosition();

    /** Returns for how long a commit has been waiting for the archive at most, or 0. */
    long getArchiveLagMillis();

    /** Returns why the archive cannot be written, or null. */
    @Nullable
    String getArchiveFailure();

    /** Returns how long ago the last backup of the open store began, or -1 if none is known. */
    long getBackupAgeMillis();

    /** Returns the version of the store's format. */
    int getFormatVersion();

    /** Returns the store's id, or null in format version 1. */
    @Nullable
    String getStoreId();

    /** Returns the backup that this store is, or began as, or null. */
    @Nullable
    BackupInfo getOrigin();

    /** Returns about how many bytes backups, verifications and compactions have gone through. */
    long getMaintainedBytes();

    /** Returns the tables, in the order of their names. */
    List<TableInfo> tables();

    /** Returns a table, or null if there is none of that name. */
    @Nullable
    TableInfo table(String name);

    /** Runs {@link Store#backup} into an absolute directory, as the user of the store's process. */
    BackupInfo backup(String directory);

    /** Runs {@link Store#verify}. */
    void verify();

    /** Runs {@link Store#compact}. */
    void compact();

    /**
     * Returns the first entries of a table's range, as each encoded key and then its value. It may return fewer than
     * the limit to bound their size, and returns none only if there are none.
     *
     * @param before where the range ends, or null for the table's end
     * @throws SecurityException unless the store was opened {@linkplain Options.Builder#inspectable inspectable}
     */
    byte[][] read(String table, byte[] from, byte @Nullable [] before, boolean reverse, int limit);
}
