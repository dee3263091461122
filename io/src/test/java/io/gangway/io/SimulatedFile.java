package io.gangway.io;

import static io.gangway.io.Disk.BLOCK_BYTES;

import io.gangway.io.Call.Kind;
import io.gangway.io.Disk.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/** An open file of a {@link SimulatedDisk}. Thread-safe, under the disk's monitor. */
final class SimulatedFile implements DiskFile {
    private final SimulatedDisk disk;
    private final Faults faults;
    private final Path path;
    private final Inode inode;
    private final Mode mode;
    private final AtomicBoolean closed = new AtomicBoolean();

    SimulatedFile(SimulatedDisk disk, Path path, Inode inode, Mode mode) {
        this.disk = disk;
        this.faults = disk.faults();
        this.path = path;
        this.inode = inode;
        this.mode = mode;
    }

    @Override
    public int read(ByteBuffer target, long position) throws IOException {
        admit(Kind.READ);
        int wanted = lengthOf(target, position);
        synchronized (disk) {
            long left = inode.cache().size() - position;
            if (left <= 0) {
                return wanted == 0 ? 0 : -1;
            }
            int length = (int) Math.min(wanted, left);
            inode.cache().read(target, position, length);
            return length;
        }
    }

    @Override
    public int write(ByteBuffer source, long position) throws IOException {
        checkWritable();
        admit(Kind.WRITE);
        int length = lengthOf(source, position);
        if (length == 0) {
            return 0;
        }
        synchronized (disk) {
            length = fitting(position, length);
            inode.write(source, position, length);
        }
        if (mode == Mode.DSYNC || mode == Mode.DIRECT) {
            sync(position, position + length);
        }
        return length;
    }

    private int lengthOf(ByteBuffer buffer, long position) throws IOException {
        if (!buffer.isDirect() || position < 0) {
            throw new IllegalArgumentException("I/O needs a direct buffer and a position: " + buffer + ", " + position);
        }
        int unit = mode == Mode.DIRECT ? faults.directAlignment() : 1;
        if (position % unit != 0
                || buffer.remaining() % unit != 0
                || buffer.alignmentOffset(buffer.position(), unit) != 0) {
            throw new IOException("Invalid argument: O_DIRECT needs an alignment of " + unit);
        }
        return faults.transferred(buffer.remaining(), unit);
    }

    /** A full disk gives a short write first, and an exception only when nothing fits. */
    private int fitting(long position, int length) throws NoSpaceException {
        long freeBlocks = disk.freeBytes() / BLOCK_BYTES;
        for (int index = (int) (position / BLOCK_BYTES); index < Blocks.countFor(position + length); index++) {
            if (inode.cache().isHole(index) && freeBlocks-- <= 0) {
                long fits = (long) index * BLOCK_BYTES - position;
                if (fits <= 0) {
                    throw new NoSpaceException(path, null);
                }
                return (int) fits;
            }
        }
        return length;
    }

    @Override
    public long size() throws IOException {
        admit(Kind.SIZE);
        synchronized (disk) {
            return inode.cache().size();
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        checkWritable();
        admit(Kind.TRUNCATE);
        synchronized (disk) {
            inode.truncate(size);
        }
    }

    @Override
    public void sync(boolean allMetadata) throws IOException {
        checkOpen();
        sync(0, Long.MAX_VALUE);
    }

    private void sync(long from, long to) throws IOException {
        try {
            if (faults.admit(Kind.SYNC, path)) {
                synchronized (disk) {
                    inode.sync(from, to);
                }
            }
        } catch (IOException e) {
            synchronized (disk) {
                inode.failSync(from, to, faults.split());
            }
            throw e;
        }
    }

    @Override
    public void startWriteback(long position, long length) {
        disk.writebackStarted();
    }

    @Override
    public void dropFromCache(long position, long length) {
        synchronized (disk) {
            inode.evict();
        }
    }

    private void admit(Kind kind) throws IOException {
        checkOpen();
        faults.admit(kind, path);
    }

    private void checkOpen() throws ClosedChannelException {
        if (closed.get()) {
            throw new ClosedChannelException();
        }
    }

    private void checkWritable() {
        if (mode == Mode.READ) {
            throw new NonWritableChannelException();
        }
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            disk.fileClosed();
        }
    }
}
