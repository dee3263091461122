package io.gangway.io;

import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a directory to one user, by locks that are taken in this order. One thread at a time.
 *
 * <table>
 *   <caption>The locks</caption>
 *   <tr><th>On<th>Keeps out
 *   <tr><td>the directory<td>this JVM, in which the JDK refuses a second lock across all class loaders
 *   <tr><td>{@code lock.guard}<td>release 0.1.0 in this JVM
 *   <tr><td>{@code lock}<td>other processes, also while there is no anchor yet
 *   <tr><td>two bytes far past the end of the anchor<td>other processes, after {@code lock} was deleted as stale
 * </table>
 *
 * <p>The <em>anchor</em> is a file that nobody would delete as stale, such as a store's root. Closing any descriptor of
 * a file drops the process's lock on it. So a second attempt in this JVM must be refused by the first two locks, before
 * it opens {@code lock} or the anchor. The application may still open and close those files, to copy them for instance,
 * which is why the anchor's lock is renewed.
 */
final class DirectoryLock implements Closeable {
    private static final String GUARD = "lock.guard";
    static final List<String> FILES = List.of(GUARD, "lock");

    /** On Windows a lock bars reads and writes, so it lies where there is no data. */
    private static final long ANCHOR_POSITION = Integer.MAX_VALUE - 2;

    private static final int TOLERATED_REFUSALS = 2;

    private final Path directory;
    private final Resources held = new Resources();
    private final @Nullable FileLock[] anchorLocks = new FileLock[2];
    private @Nullable AsynchronousFileChannel anchor;
    private boolean anchorIsShared;
    private int refusals;

    DirectoryLock(Path directory) {
        this.directory = directory;
    }

    void takeInThisJvm(@Nullable AsynchronousFileChannel openDirectory) throws DirectoryLockedException {
        try {
            if (openDirectory != null) {
                take(openDirectory, 0, Long.MAX_VALUE, true);
            }
        } catch (DirectoryLockedException e) {
            throw e;
        } catch (IOException e) {
            System.getLogger(DirectoryLock.class.getName()).log(Level.DEBUG, "This directory takes no lock", e);
        }
    }

    /** Locks one of {@link #FILES}, if it exists. */
    void takeFile(String name, boolean forWriting) throws IOException {
        Path file = directory.resolve(name);
        if (forWriting || !Files.notExists(file)) {
            // An exclusive lock needs a writable file. On read-only media a shared one still keeps writers out.
            boolean writable = forWriting || Files.isWritable(file);
            take(open(file, writable), 0, Long.MAX_VALUE, name.equals(GUARD) || !writable);
        }
    }

    void takeAnchor(String name) throws IOException {
        Path file = directory.resolve(name);
        if (anchor == null && Files.isRegularFile(file)) {
            anchorIsShared = !Files.isWritable(file);
            anchor = open(file, !anchorIsShared);
            for (int i = 0; i < anchorLocks.length; i++) {
                anchorLocks[i] = take(anchor, ANCHOR_POSITION + i, 1, anchorIsShared);
            }
        }
    }

    /**
     * Renews the locks on the anchor's two bytes, one at a time, so that one is always held. Another process that tries
     * to open the directory may hold the first byte for a moment, so a few refusals are tolerated. If they go on, that
     * process got in while the locks were dropped, and the directory is lost.
     */
    void renew() throws IOException {
        for (int i = 0; anchor != null && i < anchorLocks.length; i++) {
            FileLock old = anchorLocks[i];
            if (old != null) {
                old.release();
            }
            anchorLocks[i] = anchor.tryLock(ANCHOR_POSITION + i, 1, anchorIsShared);
            if (anchorLocks[i] == null) {
                if (++refusals > TOLERATED_REFUSALS) {
                    throw new DirectoryLostException(directory, "opened by another process");
                }
                return;
            }
        }
        refusals = 0;
    }

    private AsynchronousFileChannel open(Path file, boolean writable) throws IOException {
        Set<OpenOption> options =
                writable ? Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE) : Set.of(StandardOpenOption.READ);
        return held.add(SystemFile.openChannel(file, options));
    }

    private FileLock take(AsynchronousFileChannel channel, long position, long size, boolean shared)
            throws IOException {
        FileLock lock;
        try {
            lock = channel.tryLock(position, size, shared);
        } catch (OverlappingFileLockException e) {
            throw new DirectoryLockedException(directory, "this process");
        } catch (IOException e) {
            throw FileErrors.named("lock", directory, e);
        }
        if (lock == null) {
            throw new DirectoryLockedException(directory, "another process");
        }
        // The JDK's table of locks is weak, so the lock must stay reachable.
        held.add(lock::release);
        return lock;
    }

    @Override
    public void close() throws IOException {
        held.close();
    }
}
