package io.gangway.engine.common;

import io.gangway.checkpoint.core.CheckpointSettings;
import io.gangway.checkpoint.policy.Schedule;
import io.gangway.checkpoint.policy.SyncPolicy;
import io.gangway.io.Clock;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Home;
import io.gangway.io.Memory;
import io.gangway.wal.SyncMethod;
import io.gangway.wal.core.LogSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A store's options, with the defaults filled in, and what it runs on.
 *
 * @param directory where the files are; once the store has its {@link Home}, this is the real path
 * @param name the absolute path as the user gave it, by which meters and MXBeans know the store
 * @param sharesCache whether the cache has its default size, and so may be one that other stores use too
 * @param sharesBuffer whether the write buffer has its default size, and so shrinks when memory is short
 * @param archive an absolute directory, or null if this opening archives nothing
 */
public record Settings(
        Path directory,
        Path name,
        Environment environment,
        long cacheBytes,
        boolean sharesCache,
        long writeBufferBytes,
        boolean sharesBuffer,
        long maxLogBytes,
        long maxTransactionBytes,
        long checkpointIntervalNanos,
        long lockTimeoutNanos,
        SyncPolicy pacing,
        SyncMethod syncMethod,
        boolean createIfMissing,
        boolean readOnly,
        @Nullable MeterRegistry meterRegistry,
        @Nullable Path archive,
        boolean inspectable,
        Sizes sizes) {
    /** The longest path of an archive in UTF-8, which must fit the root's block. */
    public static final int MAX_ARCHIVE_PATH_BYTES = 3072;

    public static final long DEFAULT_LOG_BYTES = 1 << 30;
    public static final long DEFAULT_TRANSACTION_BYTES = 128 << 20;
    public static final Duration DEFAULT_CHECKPOINT_INTERVAL = Duration.ofMinutes(5);
    public static final Duration DEFAULT_LOCK_TIMEOUT = Duration.ofSeconds(10);

    /** Returns the settings of a store that is opened for writing with no options. */
    public static Settings defaults(Path directory, Environment environment, Sizes sizes) {
        return new Settings(
                directory.toAbsolutePath(),
                directory.toAbsolutePath(),
                environment,
                defaultCacheBytes(environment.memory()),
                /* sharesCache= */ true,
                defaultWriteBufferBytes(environment.memory()),
                /* sharesBuffer= */ true,
                DEFAULT_LOG_BYTES,
                DEFAULT_TRANSACTION_BYTES,
                Clock.toNanos(DEFAULT_CHECKPOINT_INTERVAL),
                Clock.toNanos(DEFAULT_LOCK_TIMEOUT),
                SyncPolicy.RELATIVE,
                SyncMethod.FDATASYNC,
                /* createIfMissing= */ true,
                /* readOnly= */ false,
                /* meterRegistry= */ null,
                /* archive= */ null,
                /* inspectable= */ false,
                sizes);
    }

    public static long defaultCacheBytes(Memory memory) {
        return Math.min(256 << 20, memory.directBytes() / 4);
    }

    public static long defaultWriteBufferBytes(Memory memory) {
        return Math.min(64 << 20, memory.heapBytes() / 10);
    }

    /** Returns these settings for the files of one directory. */
    public Settings in(Home home) {
        return with(home.path(), environment.in(home), readOnly);
    }

    /** Returns these settings for an opening that only reads. */
    public Settings toRead() {
        return with(directory, environment, true);
    }

    private Settings with(Path newDirectory, Environment newEnvironment, boolean onlyReads) {
        return new Settings(
                newDirectory,
                name,
                newEnvironment,
                cacheBytes,
                sharesCache,
                writeBufferBytes,
                sharesBuffer,
                maxLogBytes,
                maxTransactionBytes,
                checkpointIntervalNanos,
                lockTimeoutNanos,
                pacing,
                syncMethod,
                createIfMissing,
                onlyReads,
                meterRegistry,
                onlyReads ? null : archive,
                inspectable,
                sizes);
    }

    public Disk disk() {
        return environment.disk();
    }

    public Clock clock() {
        return environment.clock();
    }

    public CheckpointSettings forCheckpoints() {
        Schedule schedule = new Schedule(checkpointIntervalNanos, maxLogBytes, writeBufferBytes);
        return new CheckpointSettings(directory, environment, schedule, pacing, sizes::newDiskModel);
    }

    /** Returns the size of a log segment: small against the budget, since the log is released in whole segments. */
    public long segmentBytes() {
        return Math.max(LogSettings.MIN_SEGMENT_BYTES, Math.min(LogSettings.DEFAULT_SEGMENT_BYTES, maxLogBytes / 16));
    }
}
