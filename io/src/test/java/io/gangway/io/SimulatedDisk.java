package io.gangway.io;

import io.gangway.io.Call.Kind;
import io.gangway.io.Disk.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * A disk in memory that keeps only the promises of {@link Disk}. Thread-safe; the same calls and seeds give the same
 * results. It starts with the root directory alone.
 *
 * <p>A crash does not disturb this disk: it returns another one, with no faults, locks or open files, that shares the
 * blocks. So one run can be crashed before each of its calls:
 *
 * <pre>
 * disk.faults().beforeEachCall(call -> check(disk.afterPowerCut(call.number())));
 * </pre>
 */
public final class SimulatedDisk implements Disk {
    private static final long UNLIMITED = Long.MAX_VALUE;

    private final Faults faults;
    private final Names names;
    private final Map<Path, Object> locks = new HashMap<>();
    private long capacityBytes;
    private int openFiles;
    private long writebackHints;

    public SimulatedDisk() {
        this(0);
    }

    /** Takes the seed for short transfers, and for what a failed sync leaves. */
    public SimulatedDisk(long seed) {
        this(seed, new Names(), UNLIMITED);
    }

    private SimulatedDisk(long seed, Names names, long capacityBytes) {
        this.faults = new Faults(seed);
        this.names = names;
        this.capacityBytes = capacityBytes;
    }

    public Faults faults() {
        return faults;
    }

    /** Returns the verbs that harm a file's stored bytes. */
    public Damage damage(Path file) throws IOException {
        synchronized (this) {
            return new Damage(this, file(absolute(file)));
        }
    }

    /** Returns what a power cut now would leave, of a kind that the seed picks. */
    public SimulatedDisk afterPowerCut(long seed) {
        return afterPowerCut(Survival.any(new SplittableRandom(~seed)), seed);
    }

    public synchronized SimulatedDisk afterPowerCut(Survival survival, long seed) {
        return new SimulatedDisk(seed, names.afterPowerCut(survival, new SplittableRandom(seed)), capacityBytes);
    }

    /** Returns what the next process would find if this one were killed now: all of it, and no more durable. */
    public synchronized SimulatedDisk afterKill() {
        return new SimulatedDisk(faults.calls(), names.afterKill(), capacityBytes);
    }

    /** Empties the page cache of all that awaits no sync, which shows what failed syncs have lost. */
    public synchronized void evictCache() {
        names.files().values().forEach(Inode::evict);
    }

    /** Shrinks or grows the disk, so that this much is free. Deleting and truncating free more. */
    public synchronized void leaveFree(long bytes) {
        capacityBytes = usedBytes() + bytes;
    }

    public synchronized void unlimitSpace() {
        capacityBytes = UNLIMITED;
    }

    public synchronized long usedBytes() {
        return names.files().values().stream()
                .mapToLong(inode -> inode.cache().allocatedBytes())
                .sum();
    }

    synchronized long freeBytes() {
        return capacityBytes == UNLIMITED ? UNLIMITED : capacityBytes - usedBytes();
    }

    public synchronized int openFiles() {
        return openFiles;
    }

    /** Returns how often writeback was asked to start early. The hint promises nothing, so it is only counted. */
    public synchronized long writebackHints() {
        return writebackHints;
    }

    synchronized void writebackStarted() {
        writebackHints++;
    }

    synchronized void fileClosed() {
        openFiles--;
    }

    /** Returns a copy of every file, as reads would see it. The maps of two equal disks are equal. */
    public synchronized SortedMap<Path, ByteBuffer> contents() {
        SortedMap<Path, ByteBuffer> contents = new TreeMap<>();
        names.files().forEach((path, inode) -> {
            ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(inode.cache().size()));
            inode.cache().read(bytes, 0, bytes.capacity());
            contents.put(path, bytes.flip());
        });
        return contents;
    }

    @Override
    public DiskFile open(Path file, Mode mode) throws IOException {
        Path path = absolute(file);
        faults.admit(mode == Mode.CREATE ? Kind.CREATE : Kind.OPEN, path);
        if (mode == Mode.DIRECT && faults.refusesDirect()) {
            throw new FileSystemException(path.toString(), null, "Invalid argument");
        }
        synchronized (this) {
            if (mode == Mode.CREATE) {
                createIfAbsent(path, new Inode());
            }
            DiskFile opened = new SimulatedFile(this, path, file(path), mode);
            openFiles++;
            return opened;
        }
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        faults.admit(Kind.LIST, absolute(directory));
        synchronized (this) {
            return names.list(directory(absolute(directory)));
        }
    }

    @Override
    public synchronized boolean exists(Path path) {
        return names.find(absolute(path)) != null;
    }

    @Override
    public Path realPath(Path path) {
        return absolute(path);
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        Path path = absolute(directory);
        faults.admit(Kind.CREATE, path);
        synchronized (this) {
            createIfAbsent(path, Names.DIRECTORY);
            if (names.find(path) != Names.DIRECTORY) {
                throw new FileAlreadyExistsException(path.toString());
            }
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        faults.admit(Kind.RENAME, absolute(from));
        synchronized (this) {
            directory(absolute(to).getParent());
            names.change(absolute(from), absolute(to), file(absolute(from)));
        }
    }

    @Override
    public void delete(Path file) throws IOException {
        Path path = absolute(file);
        faults.admit(Kind.DELETE, path);
        synchronized (this) {
            if (!names.list(path).isEmpty()) {
                throw new DirectoryNotEmptyException(path.toString());
            }
            if (exists(path)) {
                names.change(path, null, names.find(path));
            }
        }
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        if (faults.admit(Kind.SYNC_DIRECTORY, absolute(directory))) {
            synchronized (this) {
                names.sync(directory(absolute(directory)));
            }
        }
    }

    @Override
    public Home enter(Path directory, Path model, boolean create) throws IOException {
        if (create) {
            createDirectories(absolute(directory));
        }
        synchronized (this) {
            return new SimulatedHome(this, directory(absolute(directory)));
        }
    }

    /** Creates a directory and its missing parents, durably. */
    public void createDirectories(Path directory) throws IOException {
        Path parent = absolute(directory).getParent();
        if (parent != null) {
            if (!exists(directory)) {
                createDirectories(parent);
            }
            createDirectory(directory);
            syncDirectory(parent);
        }
    }

    void lock(Path path, Home holder, boolean create) throws IOException {
        faults.admit(create ? Kind.CREATE : Kind.OPEN, path);
        synchronized (this) {
            if (locks.computeIfAbsent(path, free -> holder) != holder) {
                throw new DirectoryLockedException(path, "this process");
            }
            for (String name : create ? DirectoryLock.FILES : List.<String>of()) {
                createIfAbsent(path.resolve(name), new Inode());
            }
        }
    }

    synchronized void unlock(Path path, Home holder) {
        locks.remove(path, holder);
    }

    @Override
    public synchronized long usableBytes(Path directory) {
        return capacityBytes == UNLIMITED ? Disk.super.usableBytes(directory) : Math.max(0, freeBytes());
    }

    @Override
    public int directAlignment(Path directory) {
        return faults.directAlignment();
    }

    @Override
    public boolean hasCacheHints() {
        return false;
    }

    private void createIfAbsent(Path path, Inode inode) throws IOException {
        if (names.find(path) == null) {
            directory(path.getParent());
            names.change(null, path, inode);
        }
    }

    private Inode file(Path path) throws IOException {
        Inode inode = names.find(path);
        if (inode == Names.DIRECTORY) {
            throw new FileSystemException(path.toString(), null, "Is a directory");
        }
        if (inode == null) {
            throw new NoSuchFileException(path.toString());
        }
        return inode;
    }

    private Path directory(Path path) throws IOException {
        if (names.find(path) != Names.DIRECTORY) {
            throw exists(path) ? new NotDirectoryException(path.toString()) : new NoSuchFileException(path.toString());
        }
        return path;
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }
}
