package io.gangway.engine.common;

import io.gangway.checkpoint.policy.Schedule;
import io.gangway.checkpoint.policy.SyncPolicy;
import io.gangway.io.Clock;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.wal.SyncMethod;
import io.gangway.wal.core.LogSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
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
        @Nullable MeterRegistry meterRegistry) {
    public Disk disk() {
        return environment.disk();
    }

    public Clock clock() {
        return environment.clock();
    }

    public Schedule schedule() {
        return new Schedule(checkpointIntervalNanos, maxLogBytes, writeBufferBytes);
    }

    /** Returns the size of a log segment: small against the budget, since the log is released in whole segments. */
    public long segmentBytes() {
        return Math.max(LogSettings.MIN_SEGMENT_BYTES, Math.min(LogSettings.DEFAULT_SEGMENT_BYTES, maxLogBytes / 16));
    }
}
