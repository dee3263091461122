package io.gangway.engine.page;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.StoreException;
import io.gangway.engine.common.Errors;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Resources;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;

/**
 * The page files, as one row of blocks. Any thread may read; one at a time writes.
 *
 * <p>Only a limited number of files stay open, beyond those that are in use at this moment.
 */
public final class PageFiles implements Closeable {
    private static final Pattern NAME = Pattern.compile("pages-\\d{6,9}");

    /** An open file, which stays open until it is given back by {@link #close}. */
    final class Handle implements AutoCloseable {
        final Path path;
        final DiskFile file;
        private int users;

        private Handle(Path path, DiskFile file) {
            this.path = path;
            this.file = file;
        }

        @Override
        public void close() {
            lock.lock();
            try {
                users--;
            } finally {
                lock.unlock();
            }
        }
    }

    private final Disk disk;
    private final Path directory;
    private final int fileBlocks;
    private final boolean writable;
    private final int maxOpen;
    private final ReentrantLock lock = new ReentrantLock();

    /** In the order of their last use. */
    @GuardedBy("lock")
    private final Map<Long, Handle> open = new LinkedHashMap<>(16, 0.75f, true);

    private final ConcurrentNavigableMap<Long, Long> sizes = new ConcurrentSkipListMap<>();

    private final LongAdder writes = new LongAdder();

    public PageFiles(Disk disk, Path directory, int fileBlocks, boolean writable, int maxOpen) throws IOException {
        this.maxOpen = maxOpen;
        this.disk = disk;
        this.directory = directory;
        this.fileBlocks = fileBlocks;
        this.writable = writable;
        for (String name : disk.list(directory)) {
            if (isName(name, fileBlocks)) {
                try (DiskFile file = disk.open(directory.resolve(name), Disk.Mode.READ)) {
                    sizes.put(Long.parseLong(name.substring(name.indexOf('-') + 1)), file.size());
                }
            }
        }
    }

    public static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    /**
     * Says whether a store with files of a size could have made a name. A dated copy, such as pages-20300101, is none.
     */
    public static boolean isName(String name, int fileBlocks) {
        return isName(name) && Long.parseLong(name.substring(name.indexOf('-') + 1)) * fileBlocks < Integer.MAX_VALUE;
    }

    int fileBlocks() {
        return fileBlocks;
    }

    int maxOpen() {
        return maxOpen;
    }

    long indexOf(long block) {
        return block / fileBlocks;
    }

    long offsetOf(long block) {
        return block % fileBlocks * Disk.BLOCK_BYTES;
    }

    /** Returns how many blocks there are from this one to the end of its file. */
    int blocksLeftIn(long block) {
        return (int) (fileBlocks - block % fileBlocks);
    }

    DamageException damage(long block, String what) {
        return new DamageException(pathOf(indexOf(block)), offsetOf(block), what);
    }

    /** Returns what a user is told of damage at a block. */
    StoreException corruption(long block, String what) {
        return Errors.of(damage(block, what));
    }

    /** Throws unless the files hold all of a pointer's blocks, which bounds what a reader allocates. */
    void checkHolds(Pointer pointer) throws DamageException {
        long end = pointer.block() + pointer.blocks();
        for (long block = pointer.block(); block < end; block += blocksLeftIn(block)) {
            long last = Math.min(end, block + blocksLeftIn(block)) - 1;
            if (sizes.getOrDefault(indexOf(block), 0L) < offsetOf(last) + Disk.BLOCK_BYTES) {
                throw damage(block, "the file is missing or cut short");
            }
        }
    }

    /** Fills a direct buffer from a block on, within one file. */
    public void read(ByteBuffer target, long block) throws IOException {
        try (Handle handle = acquire(indexOf(block), false)) {
            if (!handle.file.readFully(target, offsetOf(block))) {
                throw damage(block, "the file is cut short");
            }
        } catch (NoSuchFileException e) {
            throw damage(block, "the file is missing");
        }
    }

    /** Says whether writing a block would create its file. */
    boolean isAbsent(long block) {
        return !sizes.containsKey(indexOf(block));
    }

    void write(Handle handle, ByteBuffer source, long block) throws IOException {
        long start = offsetOf(block) - source.position();
        writes.increment();
        try {
            handle.file.writeFully(source, offsetOf(block));
        } finally {
            sizes.merge(indexOf(block), start + source.position(), Math::max);
        }
    }

    Handle acquire(long index, boolean create) throws IOException {
        lock.lock();
        try {
            Handle handle = open.get(index);
            if (handle == null) {
                closeIdle(maxOpen - 1);
                Path path = pathOf(index);
                Disk.Mode mode = create ? Disk.Mode.CREATE : writable ? Disk.Mode.WRITE : Disk.Mode.READ;
                handle = new Handle(path, disk.open(path, mode));
                open.put(index, handle);
            }
            handle.users++;
            return handle;
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void closeIdle(int kept) throws IOException {
        for (Iterator<Handle> handles = open.values().iterator(); open.size() > kept && handles.hasNext(); ) {
            Handle handle = handles.next();
            if (handle.users == 0) {
                handles.remove();
                handle.file.close();
            }
        }
    }

    /** Gives back all space from a block on. Needs no sync: if a crash undoes it, the blocks are still free. */
    void truncate(long endBlock) throws IOException {
        for (long index : sizes.tailMap(indexOf(endBlock)).descendingKeySet()) {
            long size = index == indexOf(endBlock) ? offsetOf(endBlock) : 0;
            if (size == 0) {
                delete(index);
            } else if (size < sizes.getOrDefault(index, 0L)) {
                try (Handle handle = acquire(index, false)) {
                    handle.file.truncate(size);
                }
                sizes.put(index, size);
            }
        }
    }

    private void delete(long index) throws IOException {
        lock.lock();
        try {
            Handle handle = open.remove(index);
            if (handle != null) {
                handle.file.close();
            }
            disk.delete(pathOf(index));
            sizes.remove(index);
        } finally {
            lock.unlock();
        }
    }

    /** Returns the block after the last that the files have. */
    long endBlock() {
        return sizes.isEmpty() ? 0 : sizes.lastKey() * fileBlocks + storedBlocksFrom(sizes.lastKey() * fileBlocks);
    }

    /** Returns how many whole blocks a block's file has from there on. */
    long storedBlocksFrom(long block) {
        return Math.max(0, sizes.getOrDefault(indexOf(block), 0L) - offsetOf(block)) / Disk.BLOCK_BYTES;
    }

    /** Makes {@link #truncate} durable, so that a crash cannot bring back what it cut off. */
    void syncEnd() throws IOException {
        try (Handle last = acquire(sizes.lastKey(), false)) {
            last.file.sync(false);
        }
        disk.syncDirectory(directory);
    }

    void syncDirectory() throws IOException {
        disk.syncDirectory(directory);
    }

    Path directory() {
        return directory;
    }

    long writes() {
        return writes.sum();
    }

    long bytes() {
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    private Path pathOf(long index) {
        return directory.resolve(String.format(Locale.ROOT, "pages-%06d", index));
    }

    @Override
    public void close() throws IOException {
        lock.lock();
        try (Resources files = new Resources()) {
            open.values().forEach(handle -> files.add(handle.file));
            open.clear();
        } finally {
            lock.unlock();
        }
    }
}
