package io.gangway.engine.archive;

import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.record.RecordDigest;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Home;
import io.gangway.io.Text;
import io.gangway.wal.core.Piece;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to an archive whose directory is locked. One thread. After any failure it must be closed, and a new
 * one goes on from what is durable.
 *
 * <p>Invariants, on which {@link EndMark} rests:
 *
 * <ol>
 *   <li>The last file is changed only while a durable mark names it.
 *   <li>The mark is changed only while the last file is durable, and ends with a whole record or its header.
 *   <li>A file gets its name only once its header is durable, and all files before it are complete.
 * </ol>
 *
 * <p>Files are opened anew for each sync. Writing on to one that was deleted or moved would lose records unnoticed.
 */
final class ArchiveWriter implements Closeable {
    private static final int BUFFER_BYTES = 128 << 10;

    /** The most that a record's length and hash take. */
    private static final int FRAMING_BYTES = 9;

    /** The most bytes of a piece. */
    static final int PIECE_BYTES = 32 << 10;

    private final Home home;
    private final Disk disk;
    private final DirectBuffer memory = new DirectBuffer(BUFFER_BYTES);
    private final ByteBuffer buffer = memory.bytes();
    private final RecordDigest digest = new RecordDigest();
    private @Nullable DiskFile file;
    private long firstLsn;
    private HistoryPoint point = HistoryPoint.START;

    /** Where in the file the buffer's bytes go. */
    private long offset;

    /** Where the last whole record ends. */
    private long length;

    ArchiveWriter(Home home) {
        this.home = home;
        this.disk = home.disk();
    }

    /** Begins an archive in a directory that has none. */
    void found(FileHeader header) throws IOException {
        disk.delete(home.path().resolve(EndMark.NAME));
        disk.syncDirectory(home.path());
        beginFile(header);
    }

    /** Goes on after the last record that a reader found, and mends what a crash or a failure has left beyond it. */
    void resume(ArchiveFiles files, HistoryPoint end, long endOffset) throws IOException {
        firstLsn = files.firstLsn(files.count() - 1);
        point = end;
        EndMark mark = files.markOf(files.count() - 1);
        if (mark != null) {
            file().writeFully(buffer.clear().put(mark.tail()).flip(), mark.tailOffset());
        }
        file().truncate(endOffset);
        file().sync(false);
        adopt(endOffset);
    }

    /** Goes on in a new file. All records so far must be synced. */
    void beginFile(FileHeader header) throws IOException {
        Path temporary = home.path().resolve(ArchiveFiles.TEMPORARY);
        byte[] bytes = header.toBytes();
        disk.delete(temporary);
        try (DiskFile created = disk.open(temporary, Disk.Mode.CREATE)) {
            for (int at = 0; at < bytes.length; at += BUFFER_BYTES) {
                created.writeFully(
                        buffer.clear()
                                .put(bytes, at, Math.min(BUFFER_BYTES, bytes.length - at))
                                .flip(),
                        at);
            }
            created.sync(false);
        }
        home.forget(path());
        point = header.before();
        firstLsn = point.lsn() + 1;
        disk.rename(temporary, path());
        adopt(bytes.length);
    }

    /** Goes on at the end of a durable file. Its name is made durable before the mark names it. */
    private void adopt(long fileLength) throws IOException {
        length = fileLength;
        offset = fileLength;
        try (DiskFile end = disk.open(home.path().resolve(EndMark.NAME), Disk.Mode.CREATE)) {
            disk.syncDirectory(home.path());
            end.truncate(0);
            writeMark(end);
        }
    }

    /**
     * Takes the next piece of a record. A first piece discards the record before it, if a crash had left that
     * unfinished in the log.
     */
    void append(Piece piece, byte[] bytes) throws IOException {
        if (buffer.remaining() < piece.length() + FRAMING_BYTES) {
            writeBuffer();
        }
        if (piece.offset() == 0) {
            discardUnfinished();
            digest.reset();
            ArchiveReader.putLength(buffer, piece.recordBytes());
        }
        buffer.put(bytes, 0, piece.length());
        digest.update(bytes, piece.length());
        if (piece.endsRecord()) {
            point = digest.after(point);
            length = offset + buffer.putInt((int) point.hash()).position();
        }
    }

    private void discardUnfinished() throws IOException {
        if (length < offset) {
            file().truncate(length);
            offset = length;
        }
        buffer.position((int) (length - offset));
    }

    private void writeBuffer() throws IOException {
        file().writeFully(buffer.flip(), offset);
        offset += buffer.limit();
        buffer.clear();
    }

    /** Makes the records so far durable. None may be unfinished. */
    void sync() throws IOException {
        writeBuffer();
        file().sync(false);
        try (DiskFile end = disk.open(home.path().resolve(EndMark.NAME), Disk.Mode.WRITE)) {
            writeMark(end);
        }
    }

    private void writeMark(DiskFile end) throws IOException {
        byte[] tail = new byte[EndMark.tailBytesOf(length)];
        if (file().size() != length || !file().readFully(buffer.clear().limit(tail.length), length - tail.length)) {
            throw changedByAnother();
        }
        buffer.get(0, tail);
        closeFile();
        end.writeFully(new EndMark(firstLsn, length, tail).write(buffer), 0);
        end.sync(false);
        buffer.clear();
    }

    /**
     * Throws if the last file was deleted, moved, replaced or cut short, since an append would then leave a hole. All
     * records so far must be synced.
     */
    void checkInPlace() throws IOException {
        try (DiskFile last = disk.open(path(), Disk.Mode.READ)) {
            if (last.size() != length) {
                throw changedByAnother();
            }
        }
    }

    private IOException changedByAnother() {
        return new IOException(Text.quote(path()) + " was changed by somebody else");
    }

    /** Returns where the whole records so far have led. */
    HistoryPoint point() {
        return point;
    }

    boolean fileHasRecords() {
        return point.lsn() >= firstLsn;
    }

    long fileBytes() {
        return length;
    }

    private Path path() {
        return ArchiveFiles.pathOf(home.path(), firstLsn);
    }

    private DiskFile file() throws IOException {
        if (file == null) {
            file = disk.open(path(), Disk.Mode.WRITE);
        }
        return file;
    }

    private void closeFile() throws IOException {
        DiskFile closing = file;
        file = null;
        if (closing != null) {
            closing.close();
        }
    }

    @Override
    public void close() throws IOException {
        memory.close();
        closeFile();
    }
}
