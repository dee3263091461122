package io.gangway;

import java.util.List;

/**
 * The figures of an open store, in the platform's MBean server as {@code io.gangway:type=Store,store="DIRECTORY"}, with
 * the absolute directory quoted by {@code ObjectName.quote}. Counts are since the store was opened, unless they say
 * otherwise. For proxies, not for users to implement.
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
}
