package io.gangway;

import io.gangway.checkpoint.Pacing;
import io.gangway.checkpoint.policy.SyncPolicy;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.io.Memory;
import io.gangway.wal.SyncMethod;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a store is opened. Immutable; any option may differ from one opening to the next. */
public final class Options {
    private static final long MIB = 1 << 20;
    private static final long AUTOMATIC = 0;

    private final Builder values;

    private Options(Builder values) {
        this.values = values;
    }

    /** Returns a builder that holds the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    Options forTemporaryStore() {
        if (values.readOnly) {
            throw new IllegalArgumentException("A temporary store starts empty, so it cannot be read-only");
        }
        return values.build().values.createIfMissing(true).build();
    }

    Settings settings(Path directory, Environment environment, Sizes sizes) {
        Memory memory = environment.memory();
        long direct = memory.directBytes();
        // The log and checkpoints need direct memory too, and the cache's index is on the heap.
        long cacheLimit = Math.min(direct - Math.min(direct / 4, 64 * MIB), 16 * memory.heapBytes());
        boolean sharesCache = values.cacheBytes == AUTOMATIC;
        boolean sharesBuffer = values.writeBufferBytes == AUTOMATIC;
        return new Settings(
                directory.toAbsolutePath(),
                directory.toAbsolutePath(),
                environment,
                Math.min(cacheLimit, sharesCache ? Settings.defaultCacheBytes(memory) : values.cacheBytes),
                sharesCache,
                sharesBuffer ? Settings.defaultWriteBufferBytes(memory) : values.writeBufferBytes,
                sharesBuffer,
                values.maxLogBytes,
                values.maxTransactionBytes,
                Clock.toNanos(values.checkpointInterval),
                Clock.toNanos(values.lockTimeout),
                (SyncPolicy) values.checkpointPacing,
                values.syncMethod,
                values.createIfMissing,
                values.readOnly,
                values.meterRegistry,
                values.readOnly ? null : values.archive,
                values.inspectable,
                sizes);
    }

    /**
     * Builds {@link Options}. For one thread at a time. A value out of range is an {@link IllegalArgumentException}.
     */
    public static final class Builder {
        private static final long MIN_BYTES = 64 << 10;

        private long cacheBytes = AUTOMATIC;
        private long writeBufferBytes = AUTOMATIC;
        private long maxLogBytes = Settings.DEFAULT_LOG_BYTES;
        private long maxTransactionBytes = Settings.DEFAULT_TRANSACTION_BYTES;
        private Duration checkpointInterval = Settings.DEFAULT_CHECKPOINT_INTERVAL;
        private Duration lockTimeout = Settings.DEFAULT_LOCK_TIMEOUT;
        private Pacing checkpointPacing = Pacing.adaptive();
        private SyncMethod syncMethod = SyncMethod.FDATASYNC;
        private boolean createIfMissing = true;
        private boolean readOnly;
        private @Nullable MeterRegistry meterRegistry;
        private @Nullable Path archive;
        private boolean inspectable;

        private Builder() {}

        /**
         * Sets how much direct memory the page cache may grow to, from 64 KiB; it stays within the JVM's limit. The
         * default is 256 MiB, or a quarter of that limit if that is less. Stores with the default share that quarter.
         */
        public Builder cacheBytes(long bytes) {
            cacheBytes = inRange("cacheBytes", bytes, MIN_BYTES, Long.MAX_VALUE);
            return this;
        }

        /**
         * Sets the size at which the write buffer is checkpointed, from 64 KiB to 4 GiB. Two buffers are on the heap
         * during a checkpoint. The default is 64 MiB, or a tenth of the heap if that is less, and it shrinks while the
         * stores of the JVM are short of memory.
         */
        public Builder writeBufferBytes(long bytes) {
            writeBufferBytes = inRange("writeBufferBytes", bytes, MIN_BYTES, 4096 * MIB);
            return this;
        }

        /**
         * Sets how large the log may grow, from 1 MiB. Only a larger transaction, the space reserved for the
         * outcomes of prepared ones, and records that wait for the archive go beyond it. The default is 1 GiB.
         */
        public Builder maxLogBytes(long bytes) {
            maxLogBytes = inRange("maxLogBytes", bytes, MIB, Long.MAX_VALUE);
            return this;
        }

        /** Sets how many bytes of keys and values a transaction may write, up to 1 GiB. The default is 128 MiB. */
        public Builder maxTransactionBytes(long bytes) {
            maxTransactionBytes = inRange("maxTransactionBytes", bytes, 1, 1024 * MIB);
            return this;
        }

        /**
         * Sets the longest time between checkpoints while there are changes: any positive time. The default is 5
         * minutes.
         */
        public Builder checkpointInterval(Duration interval) {
            checkpointInterval = positive("checkpointInterval", interval);
            return this;
        }

        /** Sets how checkpoints share the disk. The default is {@link Pacing#adaptive()}. */
        public Builder checkpointPacing(Pacing pacing) {
            checkpointPacing = Objects.requireNonNull(pacing, "checkpointPacing");
            return this;
        }

        /** Sets how the log reaches the disk. The default is {@link SyncMethod#FDATASYNC}. */
        public Builder syncMethod(SyncMethod method) {
            syncMethod = Objects.requireNonNull(method, "syncMethod");
            return this;
        }

        /** Sets how long one call waits for locked or prepared keys: any positive time. The default is 10 seconds. */
        public Builder lockTimeout(Duration timeout) {
            lockTimeout = positive("lockTimeout", timeout);
            return this;
        }

        /** Sets whether a store is created in a directory that is empty or absent. The default is true. */
        public Builder createIfMissing(boolean create) {
            createIfMissing = create;
            return this;
        }

        /**
         * Sets whether the store refuses writes, and creates and changes no file. It still takes the directory's lock.
         * The default is false.
         */
        public Builder readOnly(boolean only) {
            readOnly = only;
            return this;
        }

        /** Sets where the store's meters are registered, until it closes. By default there are none. */
        public Builder meterRegistry(MeterRegistry registry) {
            meterRegistry = Objects.requireNonNull(registry, "meterRegistry");
            return this;
        }

        /**
         * Sets a directory that receives every commit within a second, so that {@link Restore} can roll a backup
         * forward. It is created if it is absent, and belongs to this store alone. By default there is none, and a
         * read-only opening ignores it.
         *
         * <p>Archiving may begin at any opening, and serves the backups that are taken from then on. Commits never wait
         * for it: while the archive cannot be written, the log keeps their records, and grows.
         *
         * <p>{@link Store#open} throws {@link StoreException} if the archive is another history's, or has a gap because
         * the store ran without it. A restored store, or a backup that is opened for writing, needs an empty one.
         */
        public Builder archive(Path directory) {
            Path absolute = Objects.requireNonNull(directory, "archive")
                    .toAbsolutePath()
                    .normalize();
            if (directory.toString().isEmpty()) {
                throw new IllegalArgumentException("archive must name a directory, but is empty");
            }
            inRange(
                    "The bytes of the archive's path",
                    absolute.toString().getBytes(StandardCharsets.UTF_8).length,
                    1,
                    Settings.MAX_ARCHIVE_PATH_BYTES);
            archive = absolute;
            return this;
        }

        /** Sets whether JMX, and so the {@code gangway} tool, may read keys and values. The default is false. */
        public Builder inspectable(boolean allowed) {
            inspectable = allowed;
            return this;
        }

        /** Returns the options as they now stand; later calls on the builder do not change them. */
        public Options build() {
            Builder copy = new Builder();
            copy.cacheBytes = cacheBytes;
            copy.writeBufferBytes = writeBufferBytes;
            copy.maxLogBytes = maxLogBytes;
            copy.maxTransactionBytes = maxTransactionBytes;
            copy.checkpointInterval = checkpointInterval;
            copy.lockTimeout = lockTimeout;
            copy.checkpointPacing = checkpointPacing;
            copy.syncMethod = syncMethod;
            copy.createIfMissing = createIfMissing;
            copy.readOnly = readOnly;
            copy.meterRegistry = meterRegistry;
            copy.archive = archive;
            copy.inspectable = inspectable;
            return new Options(copy);
        }

        private static long inRange(String option, long bytes, long least, long most) {
            if (bytes < least || bytes > most) {
                throw new IllegalArgumentException(option + " must be at "
                        + (bytes < least ? "least " + least : "most " + most) + ", but is " + bytes);
            }
            return bytes;
        }

        private static Duration positive(String option, Duration duration) {
            if (Objects.requireNonNull(duration, option).isNegative() || duration.isZero()) {
                throw new IllegalArgumentException(option + " must be positive, but is " + duration);
            }
            return duration;
        }
    }
}
