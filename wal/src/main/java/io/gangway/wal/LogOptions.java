package io.gangway.wal;

import io.gangway.wal.core.LogSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The options of a {@link WriteAheadLog}. Immutable; any of them may differ from one opening to the next. */
public final class LogOptions {
    final SyncMethod syncMethod;
    final long segmentBytes;
    final @Nullable MeterRegistry meterRegistry;

    private LogOptions(Builder builder) {
        syncMethod = builder.syncMethod;
        segmentBytes = builder.segmentBytes;
        meterRegistry = builder.meterRegistry;
    }

    /** Returns a builder that holds the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Builds {@link LogOptions}. For one thread at a time. A value out of range is an {@link IllegalArgumentException}.
     */
    public static final class Builder {
        private SyncMethod syncMethod = SyncMethod.FDATASYNC;
        private long segmentBytes = LogSettings.DEFAULT_SEGMENT_BYTES;
        private @Nullable MeterRegistry meterRegistry;

        private Builder() {}

        /** Sets how flushes reach the disk. The default is {@link SyncMethod#FDATASYNC}. */
        public Builder syncMethod(SyncMethod method) {
            syncMethod = Objects.requireNonNull(method, "syncMethod");
            return this;
        }

        /** Sets the size that segments grow to, from 64 KiB to 1 GiB. The default is 16 MiB. */
        public Builder segmentBytes(long bytes) {
            if (bytes < LogSettings.MIN_SEGMENT_BYTES || bytes > LogSettings.MAX_SEGMENT_BYTES) {
                throw new IllegalArgumentException("segmentBytes must be from 64 KiB to 1 GiB, but is " + bytes);
            }
            segmentBytes = bytes;
            return this;
        }

        /** Sets where the log's meters are registered, until it closes. By default there are none. */
        public Builder meterRegistry(MeterRegistry registry) {
            meterRegistry = Objects.requireNonNull(registry, "meterRegistry");
            return this;
        }

        /** Returns the options as they now stand; later calls on the builder do not change them. */
        public LogOptions build() {
            return new LogOptions(this);
        }
    }
}
