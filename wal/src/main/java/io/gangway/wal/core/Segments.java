package io.gangway.wal.core;

import io.gangway.io.DamageException;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Failure;
import io.gangway.io.NoSpaceException;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The log's files. Any thread may look; changes are made by one thread at a time.
 *
 * <p>Numbers are consecutive, also after a crash, because the directory is synced after each change. A file gets a
 * segment's name only when all its blocks are on the disk, so a flush changes no metadata, and needs no new space
 * unless the file system copies on write.
 */
final class Segments {
    static final String TEMPORARY = "next.tmp";

    private static final int ZEROS_BYTES = 64 << 10;

    /** Syncs a new segment's zeros bit by bit, so that flushes get between them. */
    interface Slicer {
        /** For a segment that somebody waits for, which is synced once. */
        Slicer NONE = (unsyncedBytes, done, sync) -> false;

        /** Runs a sync if a slice is full, and says whether it did. {@code done} is the part filled, from 0 to 1. */
        boolean syncIfDue(long unsyncedBytes, double done, Sync sync) throws IOException;
    }

    interface Sync {
        void run() throws IOException;
    }

    private final LogSettings settings;
    private final Disk disk;
    private final Failure failure;
    private final ConcurrentNavigableMap<Long, Segment> byNumber = new ConcurrentSkipListMap<>();
    private final AtomicLong fileBytes = new AtomicLong();

    Segments(LogSettings settings, List<Segment> found, Failure failure) {
        this.failure = failure;
        this.settings = settings;
        this.disk = settings.disk();
        found.forEach(this::register);
    }

    @Nullable
    Segment find(long number) {
        return byNumber.get(number);
    }

    Segment at(long position) {
        return Objects.requireNonNull(find(Segment.numberAt(position)), "the log ran past its last segment");
    }

    Segment first() {
        return Objects.requireNonNull(byNumber.firstEntry()).getValue();
    }

    Segment last() {
        return Objects.requireNonNull(byNumber.lastEntry()).getValue();
    }

    /**
     * Returns the lowest LSN that can be read. That need not be the first segment's: it may hold only a record that a
     * crash cut short, whose LSN was used again in a later segment.
     */
    long firstLsn() {
        long lowest = Segment.NO_FRAMES;
        for (Segment segment : byNumber.values()) {
            if (segment.firstLsn > lowest) {
                break;
            }
            lowest = segment.firstLsn;
        }
        return lowest;
    }

    long fileBytes() {
        return fileBytes.get();
    }

    /** Returns the last segment from which a record can be read whole, or null if it was discarded. */
    @Nullable
    Segment holding(long lsn) {
        for (Segment segment : byNumber.descendingMap().values()) {
            if (segment.firstLsn != Segment.NO_FRAMES && segment.firstLsn <= lsn) {
                return segment;
            }
        }
        return null;
    }

    /** Returns the space from a position to the end of the last segment. */
    long bytesAfter(long position) {
        long bytes = (long) Segment.HEADER_BYTES - Segment.offsetAt(position);
        for (Segment segment : byNumber.tailMap(Segment.numberAt(position)).values()) {
            bytes += segment.capacity();
        }
        return bytes;
    }

    void verifyHeaders() throws IOException {
        try (DirectBuffer block = new DirectBuffer(Segment.HEADER_BYTES)) {
            for (Segment segment : byNumber.values()) {
                try {
                    Segment.read(settings, segment.number, block.bytes());
                } catch (NoSuchFileException e) {
                    if (find(segment.number) == segment) {
                        throw new DamageException(segment.path, 0, "the segment is missing");
                    }
                }
            }
        }
    }

    /** Adds a zero-filled segment at the end. */
    Segment add(int size, Slicer slicer) throws IOException {
        Segment segment = byNumber.isEmpty()
                ? new Segment(settings.directory(), 1, size, new SecureRandom().nextLong())
                : new Segment(settings.directory(), last().number + 1, size, last().salt);
        Path temporary = settings.directory().resolve(TEMPORARY);
        disk.delete(temporary);
        try {
            zeroFill(temporary, segment, slicer);
            disk.rename(temporary, segment.path);
        } catch (IOException e) {
            // If the rename took place after all, the next attempt replaces the file.
            abandon(temporary, e);
            throw e;
        }
        syncDirectory();
        register(segment);
        return segment;
    }

    private void abandon(Path temporary, IOException cause) {
        try {
            disk.delete(temporary);
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }

    private void zeroFill(Path path, Segment segment, Slicer slicer) throws IOException {
        try (DiskFile file = disk.open(path, Disk.Mode.CREATE);
                DirectBuffer buffer = new DirectBuffer(ZEROS_BYTES)) {
            byte[] zeros = new byte[ZEROS_BYTES];
            segment.writeHeader(buffer.bytes().put(0, zeros));
            for (int offset = 0, synced = 0; offset < segment.size; offset += ZEROS_BYTES) {
                if (slicer.syncIfDue(offset - synced, (double) offset / segment.size, () -> sync(file))) {
                    synced = offset;
                }
                file.writeInBlocks(buffer.bytes().clear().limit(Math.min(ZEROS_BYTES, segment.size - offset)), offset);
                buffer.bytes().clear().put(0, zeros, 0, Segment.HEADER_BYTES);
            }
            sync(file);
            if (settings.syncMethod() == SyncMethod.DIRECT) {
                // If the zeros stayed in the kernel's cache, each direct write would first have to evict its blocks.
                file.dropFromCache(0, segment.size);
            }
        }
    }

    /** Moves the first segment to the end, and returns it, or null if a full disk made it delete the file instead. */
    @Nullable
    Segment recycleFirst() throws IOException {
        Segment old = first();
        Segment recycled = new Segment(settings.directory(), last().number + 1, old.size, old.salt);
        unregister(old);
        try {
            disk.rename(old.path, recycled.path);
        } catch (NoSpaceException e) {
            delete(old);
            return null;
        } catch (IOException e) {
            throw restore(old, e);
        }
        syncDirectory();
        register(recycled);
        return recycled;
    }

    /** Deletes the first or the last segment. */
    void delete(Segment segment) throws IOException {
        unregister(segment);
        try {
            disk.delete(segment.path);
        } catch (IOException e) {
            throw restore(segment, e);
        }
        syncDirectory();
    }

    /**
     * Registers a segment again after its removal has failed. If the file may be gone, the segments' numbers may have a
     * gap, so this stops the log instead.
     */
    private IOException restore(Segment segment, IOException cause) {
        if (disk.exists(segment.path)) {
            register(segment);
        } else {
            failure.set(cause);
        }
        return cause;
    }

    /** Syncs a new segment. A failure loses no record, but stops the log, since the disk is no longer trusted. */
    private void sync(DiskFile file) throws IOException {
        try {
            file.sync(false);
        } catch (IOException e) {
            failure.set(e);
            throw e;
        }
    }

    private void syncDirectory() throws IOException {
        try {
            disk.syncDirectory(settings.directory());
        } catch (IOException e) {
            failure.set(e);
            throw e;
        }
    }

    private void register(Segment segment) {
        byNumber.put(segment.number, segment);
        fileBytes.addAndGet(segment.size);
    }

    private void unregister(Segment segment) {
        if (byNumber.remove(segment.number) != null) {
            fileBytes.addAndGet(-segment.size);
        }
    }
}
