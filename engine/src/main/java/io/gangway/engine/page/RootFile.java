package io.gangway.engine.page;

import io.gangway.io.DamageException;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The two copies of the {@link Root}, in consecutive blocks. Thread-safe.
 *
 * <p>A copy is written only while the other is known to be durable, so a crash leaves at least one.
 */
public final class RootFile implements Closeable {
    private final Path path;
    private final DiskFile file;
    private final DirectBuffer block = new DirectBuffer(Disk.BLOCK_BYTES);
    private final ReentrantLock lock = new ReentrantLock();

    /** What each copy held when this store last read or wrote it whole, or null if that is not known. */
    private final @Nullable Root[] known = new Root[2];

    public RootFile(Disk disk, Path path, Disk.Mode mode) throws IOException {
        this.path = path;
        try {
            this.file = disk.open(path, mode);
        } catch (IOException | RuntimeException e) {
            block.close();
            throw e;
        }
    }

    /** Returns the newest copy that is readable. */
    public Root read() throws IOException {
        Root first = read(0);
        Root second = read(1);
        known[0] = first;
        known[1] = second;
        Root newest = first == null || (second != null && second.serial() > first.serial()) ? second : first;
        if (newest == null) {
            throw new DamageException(path, 0, "both copies of the root are unreadable");
        }
        return newest;
    }

    /**
     * Prepares the copies for the first write after an opening. The copy that the last writer was writing may be
     * readable although it never reached the disk. If that may be the second copy, this writes and syncs it again, so
     * that it is durable before the first is overwritten.
     */
    void settle() throws IOException {
        Root first = read(0);
        Root second = read(1);
        if (first != null && (second == null || second.serial() == first.serial())) {
            write(1, first);
        }
    }

    /** Writes and syncs both copies in turn. */
    void write(Root root) throws IOException {
        write(0, root);
        write(1, root);
    }

    /** Throws unless both copies are readable. */
    void verify() throws IOException {
        for (int copy = 0; copy < 2; copy++) {
            if (read(copy) == null) {
                throw new DamageException(path, (long) copy * Disk.BLOCK_BYTES, "a copy of the root is unreadable");
            }
        }
    }

    private @Nullable Root read(int copy) throws IOException {
        lock.lock();
        try {
            boolean whole = file.readFully(block.bytes().clear(), (long) copy * Disk.BLOCK_BYTES);
            return whole ? Root.read(block.bytes(), path) : null;
        } finally {
            lock.unlock();
        }
    }

    private void write(int copy, Root root) throws IOException {
        lock.lock();
        try {
            known[copy] = null;
            root.write(block.bytes().clear());
            file.writeFully(block.bytes(), (long) copy * Disk.BLOCK_BYTES);
            file.sync(false);
            known[copy] = root;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Says whether somebody else has written a root here: a backup was copied over the store, or another process got
     * past the lock. It says false while a root is being written.
     */
    boolean isOverwritten() throws IOException {
        if (!lock.tryLock()) {
            return false;
        }
        try {
            for (int copy = 0; copy < known.length; copy++) {
                Root expected = known[copy];
                Root found = read(copy);
                // An unreadable copy is damage, which the next root mends.
                if (expected != null
                        && found != null
                        && (found.serial() != expected.serial()
                                || !found.manifest().equals(expected.manifest()))) {
                    return true;
                }
            }
            return false;
        } finally {
            lock.unlock();
        }
    }

    Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        block.close();
        file.close();
    }
}
