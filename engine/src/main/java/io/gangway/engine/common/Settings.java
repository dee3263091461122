package io.gangway.engine.common;

import io.gangway.checkpoint.core.CheckpointSettings;
import io.gangway.checkpoint.policy.Schedule;
import io.gangway.checkpoint.policy.SyncPolicy;
import io.gangway.io.Clock;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.wal.SyncMethod;
import io.gangway.wal.core.LogSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A store's options, with the defaults filled in, and what it runs on. */
public record Settings(
        Path directory,
        Environment environment,
        long cacheBytes,
        long writeBufferBytes,
        long maxLogBytes,
        long maxTransactionBytes,
        long checkpointIntervalNanos,
        long lockTimeoutNanos,
        SyncPolicy pacing,
        SyncMethod syncMethod,
        boolean createIfMissing,
        boolean readOnly,
        @Nullable MeterRegistry meterRegistry,
        Sizes sizes) {
    public static final long DEFAULT_LOG_BYTES = 1 << 30;
    public static final long DEFAULT_TRANSACTION_BYTES = 128 << 20;
    public static final Duration DEFAULT_CHECKPOINT_INTERVAL = Duration.ofMinutes(5);
    public static final Duration DEFAULT_LOCK_TIMEOUT = Duration.ofSeconds(10);

    /** Returns the settings of a store that is opened for writing with no options. */
    public static Settings defaults(Path directory, Environment environment, Sizes sizes) {
        return new Settings(
                directory.toAbsolutePath(),
                environment,
                defaultCacheBytes(),
                defaultWriteBufferBytes(),
                DEFAULT_LOG_BYTES,
                DEFAULT_TRANSACTION_BYTES,
                Clock.toNanos(DEFAULT_CHECKPOINT_INTERVAL),
                Clock.toNanos(DEFAULT_LOCK_TIMEOUT),
                SyncPolicy.RELATIVE,
                SyncMethod.FDATASYNC,
                /* createIfMissing= */ true,
                /* readOnly= */ false,
                /* meterRegistry= */ null,
                sizes);
    }

    public static long defaultCacheBytes() {
        return Math.min(256 << 20, DirectBuffer.limitBytes() / 4);
    }

    public static long defaultWriteBufferBytes() {
        return Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 10);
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
