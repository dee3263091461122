package io.gangway.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One directory, known by its identity and not by its name, with the files in it that were opened. Thread-safe.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>The directory stays open, so no other can get its identity, and syncing it needs no new descriptor.
 *   <li>Names are changed relative to a descriptor whose identity was checked, so a directory that takes this one's
 *       place between the check and the change is not touched.
 *   <li>A name is changed under the lock that {@link #checkFiles} takes, so that method never mistakes a rename or a
 *       deletion made here for somebody else's.
 * </ol>
 */
final class Folder implements Closeable {
    /**
     * How many checks look at every file after the directory's time has changed. One is not enough, since a second
     * change within the same tick of a coarse clock leaves that time as it was.
     */
    private static final int CHECKS_AFTER_A_CHANGE = 10;

    /** A change of names, through a handle on the directory, or by path where the system has no such handles. */
    private interface Change {
        void run(@Nullable SecureDirectoryStream<Path> handle) throws IOException;
    }

    private final Path path;
    private final @Nullable Object identity;
    private final @Nullable AsynchronousFileChannel channel;
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Path, Object> files = new ConcurrentHashMap<>();

    @GuardedBy("lock")
    private FileTime changedAt = FileTime.fromMillis(0);

    @GuardedBy("lock")
    private int checksLeft;

    Folder(Path path) throws IOException {
        this.path = path;
        BasicFileAttributes attributes = attributesOf(path);
        if (!attributes.isDirectory()) {
            throw new NotDirectoryException(path.toString());
        }
        identity = attributes.fileKey();
        channel = SystemDisk.WINDOWS ? null : SystemFile.openChannel(path, Set.of(StandardOpenOption.READ));
    }

    /** Returns the open directory, or null on a system that cannot open one. */
    @Nullable
    AsynchronousFileChannel channel() {
        return channel;
    }

    /** Throws {@link DirectoryLostException} unless the path still leads to this directory. */
    void check() throws IOException {
        check(path, identity);
    }

    private static BasicFileAttributes check(Path path, @Nullable Object identity) throws IOException {
        try {
            BasicFileAttributes attributes = attributesOf(path);
            if (!Objects.equals(identity, attributes.fileKey())) {
                throw new DirectoryLostException(path, "replaced by another");
            }
            return attributes;
        } catch (NoSuchFileException e) {
            throw new DirectoryLostException(path, "moved or deleted");
        }
    }

    /** As {@link #check}, for the files that were opened too. They are looked at only if the directory has changed. */
    void checkFiles() throws IOException {
        // The lock's holder may be deleting a large file, which takes long, so the files are left to the next check.
        if (!lock.tryLock()) {
            check();
            return;
        }
        try {
            FileTime modified = check(path, identity).lastModifiedTime();
            checksLeft = modified.equals(changedAt) ? Math.max(0, checksLeft - 1) : CHECKS_AFTER_A_CHANGE;
            changedAt = modified;
            if (checksLeft > 0) {
                for (Map.Entry<Path, Object> file : files.entrySet()) {
                    check(file.getKey(), file.getValue());
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Has {@link #checkFiles} look after a file, until it is renamed or deleted here. */
    void watch(Path file) throws IOException {
        Object known = files.get(file);
        if (known != null) {
            check(file, known);
            return;
        }
        lock.lock();
        try {
            Object key = attributesOf(file).fileKey();
            if (key != null) {
                files.put(file, key);
            }
        } finally {
            lock.unlock();
        }
    }

    void forget(Path file) {
        files.remove(file);
    }

    /** Creates an empty file, unless it is there already. */
    void create(Path file, Access access) throws IOException {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        Set<OpenOption> options = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        try {
            change(handle -> {
                if (handle == null) {
                    Files.newByteChannel(file, options, access.forNewFile()).close();
                    access.handOver(
                            Files.getFileAttributeView(file, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS));
                } else {
                    handle.newByteChannel(nameOf(file), options, access.forNewFile())
                            .close();
                    access.handOver(handle.getFileAttributeView(
                            nameOf(file), PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS));
                }
            });
        } catch (FileAlreadyExistsException e) {
            // Another process is after the same lock file.
        } catch (IOException e) {
            throw FileErrors.needingSpace("create", file, e, false);
        }
    }

    void rename(Path from, Path to) throws IOException {
        try {
            change(handle -> {
                if (handle == null) {
                    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
                } else {
                    handle.move(nameOf(from), handle, nameOf(to));
                }
                files.remove(from);
                files.remove(to);
            });
        } catch (IOException e) {
            throw FileErrors.needingSpace("rename a file to", to, e, false);
        }
    }

    void delete(Path file) throws IOException {
        try {
            change(handle -> {
                if (handle == null) {
                    Files.delete(file);
                } else {
                    handle.deleteFile(nameOf(file));
                }
                files.remove(file);
            });
        } catch (NoSuchFileException e) {
            files.remove(file);
        } catch (IOException e) {
            throw FileErrors.named("delete", file, e);
        }
    }

    private void change(Change change) throws IOException {
        check();
        lock.lock();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
            SecureDirectoryStream<Path> handle = entries instanceof SecureDirectoryStream<Path> secure ? secure : null;
            if (handle != null && !Objects.equals(identity, identityOf(handle))) {
                throw new DirectoryLostException(path, "replaced by another");
            }
            change.run(handle);
        } finally {
            lock.unlock();
        }
    }

    private static @Nullable Object identityOf(SecureDirectoryStream<Path> handle) throws IOException {
        return handle.getFileAttributeView(BasicFileAttributeView.class)
                .readAttributes()
                .fileKey();
    }

    void sync() throws IOException {
        try {
            if (channel != null) {
                channel.force(true);
            }
        } catch (IOException e) {
            throw FileErrors.named("sync", path, e);
        }
    }

    private static BasicFileAttributes attributesOf(Path path) throws IOException {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class);
        } catch (IOException e) {
            throw FileErrors.named("look up", path, e);
        }
    }

    private static Path nameOf(Path file) {
        return Objects.requireNonNull(file.getFileName());
    }

    @Override
    public void close() throws IOException {
        if (channel != null) {
            channel.close();
        }
    }
}
