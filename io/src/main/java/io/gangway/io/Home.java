package io.gangway.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * The directory of one store or log, from its opening to its close. Thread-safe.
 *
 * <p>Its user keeps to {@link #disk} and to paths beneath {@link #path}. It then never creates, renames or deletes
 * anything in another directory that has taken this one's name.
 */
public interface Home extends Closeable {
    /** How often {@link #watch} should be called, so that a loss is noticed within a second. */
    long WATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** Returns the directory's path, with no symbolic link in it. */
    Path path();

    /** Returns a disk for this directory and its subdirectories, which refuses to work once they are lost. */
    Disk disk();

    /** Returns what stops all writing here. It is set when the directory is found to be lost. */
    Failure failure();

    /**
     * Takes the directory for one user, until {@link #close}.
     *
     * @param create whether to create the lock's files
     * @throws DirectoryLockedException if this or another process has it
     */
    void lock(boolean create) throws IOException;

    /** Extends the lock to the <em>anchor</em>, a file that nobody would delete as stale, if that file exists. */
    void anchor(String name) throws IOException;

    /** Sets the {@link #failure} if the directory, a file that is in use, or the lock was taken away. */
    void watch();

    /** Stops looking after a file that was opened here, and that others may now delete. */
    default void forget(Path file) {}

    /** Says whether anybody has written to the anchor since the last call. Only the watching thread may ask. */
    boolean wasAnchorWritten();
}
