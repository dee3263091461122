package io.gangway.wal.core;

import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import io.gangway.wal.LogReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads durable records. One thread at a time, but for {@link #close}, which the log may call from any.
 *
 * <p>It reads only below the durable position, so an unreadable frame is damage, unless its segment was discarded.
 */
public final class RecordReader implements LogReader {
    private final Segments segments;
    private final LongSupplier durableEnd;
    private final LongSupplier durableLsn;
    private final Set<RecordReader> openReaders;
    private final FrameReader frames;
    private final ReentrantLock lock = new ReentrantLock();
    private RecordAssembler records;
    private long nextLsn;
    private long position;
    private byte @Nullable [] record;
    private boolean closed;
    private boolean keepsContent = true;

    RecordReader(
            Disk disk,
            Segments segments,
            LongSupplier durableEnd,
            LongSupplier durableLsn,
            long fromLsn,
            Set<RecordReader> openReaders)
            throws IOException {
        Segment start = segments.holding(fromLsn);
        if (start == null) {
            throw new IOException("LSN " + fromLsn + " is not in the log, which starts at " + segments.firstLsn());
        }
        this.segments = segments;
        this.durableEnd = durableEnd;
        this.durableLsn = durableLsn;
        this.nextLsn = fromLsn;
        this.openReaders = openReaders;
        this.position = Segment.startOf(start.number);
        this.records = new RecordAssembler(fromLsn, segments::fileBytes);
        this.frames = new FrameReader(disk);
    }

    @Override
    public boolean next() throws IOException {
        lock.lock();
        try {
            checkOpen();
            record = null;
            if (nextLsn > durableLsn.getAsLong()) {
                return false;
            }
            while ((record = records.next()) == null) {
                readFrame(durableEnd.getAsLong());
            }
            nextLsn++;
            return true;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Copies the next part of a durable record into an array, or returns null if there is none yet. So a record of any
     * size passes through little memory. A reader is used either this way, or through {@link #next}.
     */
    public @Nullable Piece nextPiece(byte[] target) throws IOException {
        lock.lock();
        try {
            checkOpen();
            dropContent();
            if (nextLsn > durableLsn.getAsLong()) {
                return null;
            }
            Piece piece;
            while ((piece = records.nextPiece(target)) == null) {
                readFrame(durableEnd.getAsLong());
            }
            nextLsn += piece.endsRecord() ? 1 : 0;
            return piece;
        } finally {
            lock.unlock();
        }
    }

    /** Closes the segment that it is in, until it next reads. A deleted file lasts for as long as it is open. */
    public void closeFile() throws IOException {
        lock.lock();
        try {
            frames.closeFile();
        } finally {
            lock.unlock();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The reader or its log is closed");
        }
    }

    /** Has it only check the records, since the heap may not hold a second copy of a large one. Call it first. */
    void dropContent() {
        keepsContent = false;
        records.dropContent();
    }

    private void readFrame(long end) throws IOException {
        Segment segment = segments.find(Segment.numberAt(position));
        if (segment != null) {
            int offset = Segment.offsetAt(position);
            int stable = Segment.numberAt(end) == segment.number ? Segment.offsetAt(end) : segment.size;
            try {
                Frame frame = frames.header(segment, offset, stable);
                ByteBuffer payload = frame == null ? null : frames.payload(segment, frame, stable);
                if (frame == null || payload == null) {
                    throw new DamageException(segment.path, offset, "a durable frame is unreadable");
                }
                records.accept(segment, frame, payload);
                position = frame.end(segment);
                return;
            } catch (DamageException | NoSuchFileException e) {
                if (segments.find(segment.number) != null) {
                    throw e;
                }
            }
        }
        Segment later = segments.holding(nextLsn);
        if (later == null) {
            throw new IOException("Record " + nextLsn + " was discarded; the log starts at " + segments.firstLsn());
        }
        position = Segment.startOf(later.number);
        records = new RecordAssembler(nextLsn, segments::fileBytes);
        if (!keepsContent) {
            records.dropContent();
        }
    }

    @Override
    public long lsn() {
        bytes();
        return records.lastLsn();
    }

    @Override
    public ByteBuffer record() {
        return ByteBuffer.wrap(bytes());
    }

    /** Returns the record as an array that the caller may keep. */
    public byte[] bytes() {
        if (record == null) {
            throw new IllegalStateException("The reader is not on a record; call next, and check that it is true");
        }
        return record;
    }

    /** Returns an exception for a record whose frames are sound, but whose content makes no sense. */
    public DamageException damage(String what) {
        Segment segment = Objects.requireNonNullElse(segments.holding(lsn()), segments.last());
        return new DamageException(segment.path, Segment.HEADER_BYTES, "record " + lsn() + " " + what);
    }

    @Override
    public void close() throws IOException {
        lock.lock();
        try {
            closed = true;
            record = null;
            openReaders.remove(this);
            frames.close();
        } finally {
            lock.unlock();
        }
    }
}
