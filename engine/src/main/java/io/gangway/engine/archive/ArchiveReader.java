package io.gangway.engine.archive;

import io.gangway.StoreException;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.RecordDigest;
import io.gangway.io.DamageException;
import io.gangway.io.Text;
import io.gangway.wal.core.Log;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Reads an archive's records in order, from the start of one of its files. One thread. It changes nothing.
 *
 * <p>Each record is checked against the history's hash, and each file against the one before. Damage is a {@link
 * DamageException}, and a gap or another history's file a {@link StoreException}. Either is thrown only when reading
 * gets there, so what lies before it can still be restored.
 */
public final class ArchiveReader implements Closeable {
    private static final int VARINT_BITS = 7;
    private static final int MORE = 1 << VARINT_BITS;

    private final ArchiveFiles files;
    private final RecordDigest digest = new RecordDigest();
    private final byte[] scratch = new byte[16 << 10];
    private int index;
    private FileInput in;
    private FileHeader header;
    private HistoryPoint point;
    private byte[] record = Keys.EMPTY;
    private long recordOffset;
    private long endOffset;

    public ArchiveReader(ArchiveFiles files, int index) throws IOException {
        this.files = files;
        this.index = index;
        this.in = files.open(index);
        try {
            header = readHeader();
        } catch (IOException | RuntimeException | Error e) {
            in.close();
            throw e;
        }
        point = header.before();
    }

    private FileHeader readHeader() throws IOException {
        FileHeader found = FileHeader.read(in);
        if (found.before().lsn() + 1 != files.firstLsn(index)) {
            throw in.damage(
                    0,
                    "the file has another's name, and begins with record "
                            + (found.before().lsn() + 1));
        }
        endOffset = in.position();
        return found;
    }

    /** Checks the next record without keeping it, and says false at the archive's end. */
    public boolean skip() throws IOException {
        return advance(false);
    }

    /** Reads the next record, and says false at the archive's end. */
    public boolean next() throws IOException {
        return advance(true);
    }

    /** Checks the records up to an LSN, or up to the archive's end if that comes first. */
    public void skipThrough(long lsn) throws IOException {
        boolean more = true;
        while (more && point.lsn() < lsn) {
            more = skip();
        }
    }

    private boolean advance(boolean keep) throws IOException {
        record = Keys.EMPTY;
        while (in.remaining() == 0) {
            if (!nextFile()) {
                return false;
            }
        }
        recordOffset = in.position();
        long length = readLength();
        if (length + Integer.BYTES > in.remaining()) {
            if (files.mayBeTorn(index)) {
                return false;
            }
            throw unreadable();
        }
        in.checkHolds(length);
        digest.reset();
        record = keep ? new byte[(int) length] : Keys.EMPTY;
        byte[] target = keep ? record : scratch;
        for (int left = (int) length, part; left > 0; left -= part) {
            part = Math.min(left, target.length);
            in.readFully(target, 0, part);
            digest.update(target, part);
        }
        HistoryPoint after = digest.after(point);
        if (in.readInt() != (int) after.hash()) {
            throw unreadable();
        }
        point = after;
        endOffset = in.position();
        return true;
    }

    private long readLength() throws IOException {
        long length = 0;
        for (int shift = 0, next = MORE; next >= MORE && in.remaining() > 0; shift += VARINT_BITS) {
            next = in.readByte();
            length |= (long) (next % MORE) << shift;
            if (shift >= Integer.SIZE || length > Log.MAX_RECORD_BYTES) {
                throw unreadable();
            }
        }
        return length;
    }

    /** Writes a record's length, seven bits a byte, lowest first, with the top bit set in all but the last. */
    static void putLength(ByteBuffer target, int length) {
        int rest = length;
        for (; rest >= MORE; rest >>>= VARINT_BITS) {
            target.put((byte) (rest | MORE));
        }
        target.put((byte) rest);
    }

    private DamageException unreadable() {
        return in.damage(recordOffset, "record " + (point.lsn() + 1) + " is unreadable");
    }

    private boolean nextFile() throws IOException {
        if (index + 1 == files.count()) {
            if (files.lacksLastFile()) {
                throw files.refusal(
                        "has a gap: its last file, with the commits after position " + point.lsn() + ", is missing");
            }
            return false;
        }
        in.close();
        in = files.open(++index);
        FileHeader next = readHeader();
        if (next.logSalt() == header.logSalt() && next.before().lsn() > point.lsn()) {
            throw files.refusal("has a gap: positions " + (point.lsn() + 1) + " to "
                    + next.before().lsn() + " are missing");
        }
        if (next.logSalt() != header.logSalt() || !next.before().equals(point)) {
            throw files.refusal(
                    "holds " + Text.quote(in.path()) + ", which belongs to another history than the file before it");
        }
        header = next;
        return true;
    }

    /** Returns the header of the file that is being read. */
    public FileHeader header() {
        return header;
    }

    /** Returns where the records so far have led. */
    public HistoryPoint point() {
        return point;
    }

    /** Returns the record that {@link #next} has read, as an array that the caller may keep. */
    public byte[] record() {
        return record;
    }

    /** Returns where in its file the last whole record ends. */
    long endOffset() {
        return endOffset;
    }

    /** Returns an exception for a record that passes its checksum, but whose content makes no sense. */
    public DamageException damage(String what) {
        return in.damage(recordOffset, "record " + point.lsn() + " " + what);
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
