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
 * The properties of a connection definition. Public for the server, which sets them before it shares the object;
 * applications do not use it. One that is not set keeps the store's default, and a wrong one is refused when the store
 * is opened.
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

    private @Nullable String archive;

    private @Nullable Boolean inspectable;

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
                createIfMissing,
                archive,
                inspectable);
    }

    final Options.Builder options() throws InvalidPropertyException {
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
        set("archive", archive == null || archive.isBlank() ? null : archive, text -> options.archive(absolute(text)));
        set("inspectable", inspectable, options::inspectable);
        return options;
    }

    /** A server's working directory is nothing that an operator relies on. */
    private static Path absolute(String text) {
        if (!Path.of(text).isAbsolute()) {
            throw new IllegalArgumentException("it must be an absolute directory");
        }
        return Path.of(text);
    }

    private static <T> void set(String name, @Nullable T value, Consumer<T> option) throws InvalidPropertyException {
        try {
            Optional.ofNullable(value).ifPresent(option);
        } catch (IllegalArgumentException e) {
            throw new InvalidPropertyException("Property " + name + " is not valid: " + e.getMessage(), e);
        }
    }

    /** Returns what {@link #setDirectory} was given, or null. */
    public @Nullable String getDirectory() {
        return directory;
    }

    /** Sets the store's directory, which is required and must be absolute. */
    public void setDirectory(String directory) {
        this.directory = directory;
    }

    /** Returns what {@link #setCacheBytes} was given, or null for the store's default. */
    public @Nullable Long getCacheBytes() {
        return cacheBytes;
    }

    /** Sets {@link Options.Builder#cacheBytes}. */
    public void setCacheBytes(Long cacheBytes) {
        this.cacheBytes = cacheBytes;
    }

    /** Returns what {@link #setWriteBufferBytes} was given, or null for the store's default. */
    public @Nullable Long getWriteBufferBytes() {
        return writeBufferBytes;
    }

    /** Sets {@link Options.Builder#writeBufferBytes}. */
    public void setWriteBufferBytes(Long writeBufferBytes) {
        this.writeBufferBytes = writeBufferBytes;
    }

    /** Returns what {@link #setMaxLogBytes} was given, or null for the store's default. */
    public @Nullable Long getMaxLogBytes() {
        return maxLogBytes;
    }

    /** Sets {@link Options.Builder#maxLogBytes}. */
    public void setMaxLogBytes(Long maxLogBytes) {
        this.maxLogBytes = maxLogBytes;
    }

    /** Returns what {@link #setMaxTransactionBytes} was given, or null for the store's default. */
    public @Nullable Long getMaxTransactionBytes() {
        return maxTransactionBytes;
    }

    /** Sets {@link Options.Builder#maxTransactionBytes}. */
    public void setMaxTransactionBytes(Long maxTransactionBytes) {
        this.maxTransactionBytes = maxTransactionBytes;
    }

    /** Returns what {@link #setCheckpointIntervalMillis} was given, or null for the store's default. */
    public @Nullable Long getCheckpointIntervalMillis() {
        return checkpointIntervalMillis;
    }

    /** Sets {@link Options.Builder#checkpointInterval}. */
    public void setCheckpointIntervalMillis(Long checkpointIntervalMillis) {
        this.checkpointIntervalMillis = checkpointIntervalMillis;
    }

    /** Returns what {@link #setLockTimeoutMillis} was given, or null for the store's default. */
    public @Nullable Long getLockTimeoutMillis() {
        return lockTimeoutMillis;
    }

    /** Sets {@link Options.Builder#lockTimeout}. */
    public void setLockTimeoutMillis(Long lockTimeoutMillis) {
        this.lockTimeoutMillis = lockTimeoutMillis;
    }

    /** Returns what {@link #setSyncMethod} was given, or null for the store's default. */
    public @Nullable String getSyncMethod() {
        return syncMethod;
    }

    /** Sets the name of a {@link SyncMethod}, in any case. */
    public void setSyncMethod(String syncMethod) {
        this.syncMethod = syncMethod;
    }

    /** Returns what {@link #setCreateIfMissing} was given, or null for the store's default. */
    public @Nullable Boolean getCreateIfMissing() {
        return createIfMissing;
    }

    /** Sets {@link Options.Builder#createIfMissing}. */
    public void setCreateIfMissing(Boolean createIfMissing) {
        this.createIfMissing = createIfMissing;
    }

    /** Returns what {@link #setArchive} was given, or null for the store's default. */
    public @Nullable String getArchive() {
        return archive;
    }

    /** Sets {@link Options.Builder#archive}, which must be absolute. An empty one means none. */
    public void setArchive(String archive) {
        this.archive = archive;
    }

    /** Returns what {@link #setInspectable} was given, or null for the store's default. */
    public @Nullable Boolean getInspectable() {
        return inspectable;
    }

    /** Sets {@link Options.Builder#inspectable}. */
    public void setInspectable(Boolean inspectable) {
        this.inspectable = inspectable;
    }
}
