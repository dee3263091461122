package io.gangway.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/**
 * Keeps a directory to one user.
 *
 * <p>Closing any descriptor of a file drops the process's lock on it, so a refused attempt in this JVM must never open
 * the lock file. Each attempt first locks a guard file, which the JDK refuses across all class loaders. That refusal
 * drops the system's lock on the guard, on which nothing relies.
 */
final class DirectoryLock {
    private static final String GUARD = "lock.guard";
    private static final String LOCK = "lock";
    static final Set<String> FILES = Set.of(GUARD, LOCK);

    private DirectoryLock() {}

    static Closeable acquire(Path directory, boolean create) throws IOException {
        Resources held = new Resources();
        try {
            take(directory.resolve(GUARD), create, true, held);
            take(directory.resolve(LOCK), create, false, held);
            return held;
        } catch (IOException | RuntimeException e) {
            held.closeAfter(e);
            throw e;
        }
    }

    private static void take(Path file, boolean create, boolean guard, Resources held) throws IOException {
        if (!create && Files.notExists(file)) {
            return;
        }
        Set<OpenOption> options = new HashSet<>(Set.of(StandardOpenOption.READ));
        // An exclusive lock needs a writable file. On read-only media a shared one still keeps writers out.
        boolean writable = create || Files.isWritable(file);
        if (writable) {
            options.add(StandardOpenOption.WRITE);
        }
        if (create) {
            options.add(StandardOpenOption.CREATE);
        }
        AsynchronousFileChannel channel = held.add(SystemFile.openChannel(file, options));
        Path directory = Objects.requireNonNull(file.toAbsolutePath().getParent());
        try {
            FileLock lock = channel.tryLock(0, Long.MAX_VALUE, guard || !writable);
            if (lock == null) {
                throw new DirectoryLockedException(directory, "another process");
            }
            // The JDK's table of locks is weak, so the lock must stay reachable.
            held.add(lock::release);
        } catch (OverlappingFileLockException e) {
            throw new DirectoryLockedException(directory, "this process");
        }
    }
}
