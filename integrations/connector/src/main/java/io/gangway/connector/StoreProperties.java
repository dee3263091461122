package io.gangway.connector;

import io.gangway.Options;
import io.gangway.wal.SyncMethod;
import jakarta.resource.spi.InvalidPropertyException;
import java.io.Serializable;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a connection definition, which {@code ra.xml} describes. One that is not set keeps the store's
 * default. The server sets them before it shares the object.
 */
public abstract sealed class StoreProperties implements Serializable permits ManagedStoreFactory {
    private static final long serialVersionUID = 1;

    private @Nullable String directory;
    private @Nullable Long cacheBytes;
    private @Nullable Long writeBufferBytes;
    private @Nullable Long maxLogBytes;
    private @Nullable Long maxTransactionBytes;
    private @Nullable Long checkpointIntervalMillis;
    private @Nullable Long lockTimeoutMillis;
    private @Nullable String syncMethod;
    private @Nullable Boolean createIfMissing;

    StoreProperties() {}

    final Path path() throws InvalidPropertyException {
        try {
            if (directory != null && Path.of(directory).isAbsolute()) {
                return Path.of(directory).normalize();
            }
        } catch (InvalidPathException e) {
            throw new InvalidPropertyException("Property directory is not a path: " + e.getReason(), e);
        }
        throw new InvalidPropertyException("Property directory must be the store's absolute directory");
    }

    /** Returns every property but the directory. */
    final List<?> settings() {
        return Arrays.asList(
                cacheBytes,
                writeBufferBytes,
                maxLogBytes,
                maxTransactionBytes,
                checkpointIntervalMillis,
                lockTimeoutMillis,
                syncMethod,
                createIfMissing);
    }

    final Options options() throws InvalidPropertyException {
        Options.Builder options = Options.builder();
        set("cacheBytes", cacheBytes, options::cacheBytes);
        set("writeBufferBytes", writeBufferBytes, options::writeBufferBytes);
        set("maxLogBytes", maxLogBytes, options::maxLogBytes);
        set("maxTransactionBytes", maxTransactionBytes, options::maxTransactionBytes);
        set(
                "checkpointIntervalMillis",
                checkpointIntervalMillis,
                millis -> options.checkpointInterval(Duration.ofMillis(millis)));
        set("lockTimeoutMillis", lockTimeoutMillis, millis -> options.lockTimeout(Duration.ofMillis(millis)));
        set("syncMethod", syncMethod, name -> options.syncMethod(SyncMethod.valueOf(name.toUpperCase(Locale.ROOT))));
        set("createIfMissing", createIfMissing, options::createIfMissing);
        return options.build();
    }

    private static <T> void set(String name, @Nullable T value, Consumer<T> option) throws InvalidPropertyException {
        try {
            Optional.ofNullable(value).ifPresent(option);
        } catch (IllegalArgumentException e) {
            throw new InvalidPropertyException("Property " + name + " is not valid: " + e.getMessage(), e);
        }
    }

    public @Nullable String getDirectory() {
        return directory;
    }

    public void setDirectory(String directory) {
        this.directory = directory;
    }

    public @Nullable Long getCacheBytes() {
        return cacheBytes;
    }

    public void setCacheBytes(Long cacheBytes) {
        this.cacheBytes = cacheBytes;
    }

    public @Nullable Long getWriteBufferBytes() {
        return writeBufferBytes;
    }

    public void setWriteBufferBytes(Long writeBufferBytes) {
        this.writeBufferBytes = writeBufferBytes;
    }

    public @Nullable Long getMaxLogBytes() {
        return maxLogBytes;
    }

    public void setMaxLogBytes(Long maxLogBytes) {
        this.maxLogBytes = maxLogBytes;
    }

    public @Nullable Long getMaxTransactionBytes() {
        return maxTransactionBytes;
    }

    public void setMaxTransactionBytes(Long maxTransactionBytes) {
        this.maxTransactionBytes = maxTransactionBytes;
    }

    public @Nullable Long getCheckpointIntervalMillis() {
        return checkpointIntervalMillis;
    }

    public void setCheckpointIntervalMillis(Long checkpointIntervalMillis) {
        this.checkpointIntervalMillis = checkpointIntervalMillis;
    }

    public @Nullable Long getLockTimeoutMillis() {
        return lockTimeoutMillis;
    }

    public void setLockTimeoutMillis(Long lockTimeoutMillis) {
        this.lockTimeoutMillis = lockTimeoutMillis;
    }

    public @Nullable String getSyncMethod() {
        return syncMethod;
    }

    public void setSyncMethod(String syncMethod) {
        this.syncMethod = syncMethod;
    }

    public @Nullable Boolean getCreateIfMissing() {
        return createIfMissing;
    }

    public void setCreateIfMissing(Boolean createIfMissing) {
        this.createIfMissing = createIfMissing;
    }
}
