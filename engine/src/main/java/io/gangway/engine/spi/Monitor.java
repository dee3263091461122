package io.gangway.engine.spi;

import io.gangway.checkpoint.policy.Report;
import io.gangway.io.Waits;
import io.gangway.wal.SyncMethod;
import io.gangway.wal.core.FlushTimes;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The figures of an open store. Thread-safe. Counts are since it was opened. Each event has one listener at most. */
public interface Monitor {
    Path directory();

    @Nullable
    MeterRegistry meterRegistry();

    Waits waits();

    long commits();

    long conflicts();

    long logFlushes();

    /** Returns the bytes that the log held when opened, and all logged since, with padding. */
    long loggedBytes();

    long logFileBytes();

    /** Returns the sync method in use, which differs from the one asked for after a fallback. */
    SyncMethod syncMethod();

    /** Says whether jnr-posix is in use, for early writeback and for dropping data from the page cache. */
    boolean usesCacheHints();

    /** Returns the cache's hits since this was first called; under many threads, a few may go uncounted. */
    long cacheHits();

    long cacheMisses();

    long cacheBytes();

    /** Returns how full the active write buffer is; 1 starts a checkpoint. */
    double bufferFill();

    long checkpoints();

    /** Returns the progress of the checkpoint under way, from 0 to 1, or NaN if there is none. */
    double checkpointProgress();

    /** Returns the report of the last checkpoint, compaction or backup. */
    @Nullable
    Report lastCheckpoint();

    long pageBytesWritten();

    /** Returns the requests in which those bytes were written. */
    long pageWrites();

    int runs();

    /** Returns the most runs that lie over any one key. */
    int runDepth();

    /** Returns the size of the runs, which the sweep has yet to merge. */
    long runBytes();

    /** Returns how often a run's filter let a key through, and the run had it. */
    long filterHits();

    /** Returns how often a filter ruled a key out. */
    long filterSkips();

    long filterFalsePositives();

    /** Returns how many expired keys were removed. */
    long expiredKeys();

    /** Returns how long ago the most overdue key expired that is known to await removal, or zero. */
    Duration removalBacklog();

    /** Returns how many watches are open. */
    int watches();

    long liveBytes();

    long pageFileBytes();

    /** Returns the age of the oldest snapshot, cursor or transaction, or zero. */
    Duration oldestSnapshotAge();

    /** Returns how many transactions are prepared, XA's too. */
    int prepared();

    /** Returns the age of the oldest of them, or zero. A step back of the clock does not lower it. */
    Duration oldestPreparedAge();

    /** Says whether the log or a checkpoint has found the disk full, and has found no room since. */
    boolean diskFull();

    /** Returns the LSN of the last visible commit. */
    long position();

    Protection protection();

    /** Says whether a failure has stopped all writing. */
    boolean failed();

    /** Sets who hears of each commit's nanoseconds, in the committing thread. */
    void onCommit(LongConsumer listener);

    void onFlush(FlushTimes.Listener listener);

    void onCheckpoint(Consumer<Report> listener);
}
