package io.gangway.wal.core;

import io.gangway.io.DamageException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the payloads of consecutive frames back into records. One thread at a time.
 *
 * <p>A frame that owes nothing while a record is incomplete was written after a crash: that record is dropped, and its
 * LSN is used again.
 */
final class RecordAssembler {
    private static final byte[] SKIPPED = new byte[0];

    private final long fromLsn;
    private final LongSupplier logBytes;
    private ByteBuffer payload = ByteBuffer.allocate(0);
    private Path file = Path.of("");
    private int frameOffset;
    private long nextLsn;
    private int owed;
    private int recordBytes;
    private int filled;
    private byte[] record = SKIPPED;
    private boolean keepsContent = true;

    /** Assembles records from an LSN on, and only counts earlier ones. None may be larger than the log. */
    RecordAssembler(long fromLsn, LongSupplier logBytes) {
        this.fromLsn = fromLsn;
        this.logBytes = logBytes;
    }

    /** Has every record come out empty. It must be called before the first frame. */
    void dropContent() {
        keepsContent = false;
    }

    /** Takes the next frame, once {@link #next} has used up the one before. */
    void accept(Segment segment, Frame frame, ByteBuffer framePayload) throws DamageException {
        file = segment.path;
        frameOffset = Segment.offsetAt(frame.position());
        if (nextLsn != 0 && (frame.lsn() != nextLsn || (frame.owed() != 0 && frame.owed() != owed))) {
            throw new DamageException(file, frameOffset, "the frame does not continue at LSN " + nextLsn);
        }
        nextLsn = frame.lsn();
        owed = frame.owed();
        payload = framePayload;
    }

    /** Returns the next complete record, whose LSN is then {@link #lastLsn}, or null if the frame is used up. */
    byte @Nullable [] next() throws DamageException {
        while (payload.hasRemaining()) {
            if (owed == 0) {
                begin();
            }
            int part = Math.min(owed, payload.remaining());
            if (keepsContent && nextLsn >= fromLsn) {
                payload.get(record, filled, part);
                filled += part;
            } else {
                payload.position(payload.position() + part);
            }
            owed -= part;
            if (owed == 0 && nextLsn++ >= fromLsn) {
                byte[] complete = record;
                record = SKIPPED;
                return complete;
            }
        }
        return null;
    }

    /** Copies the next part of a record, or returns null if the frame is used up. The content must be dropped. */
    @Nullable
    Piece nextPiece(byte[] target) throws DamageException {
        while (payload.hasRemaining()) {
            if (owed == 0) {
                begin();
            }
            Piece piece = new Piece(
                    recordBytes, recordBytes - owed, Math.min(target.length, Math.min(owed, payload.remaining())));
            payload.get(target, 0, piece.length());
            owed -= piece.length();
            if ((owed == 0 ? nextLsn++ : nextLsn) >= fromLsn) {
                return piece;
            }
        }
        return null;
    }

    private void begin() throws DamageException {
        int length = payload.remaining() < Integer.BYTES ? -1 : payload.getInt(payload.position());
        if (length < 0 || length > Log.MAX_RECORD_BYTES) {
            throw new DamageException(file, frameOffset, "a record has an impossible length");
        }
        if (keepsContent && nextLsn >= fromLsn) {
            // A record that a crash cut short may claim more than the log now holds, and is never finished. Its array
            // is dropped first, since the heap may not hold it beside the next.
            record = SKIPPED;
            record = new byte[length > payload.remaining() ? (int) Math.min(length, logBytes.getAsLong()) : length];
        }
        payload.position(payload.position() + Integer.BYTES);
        owed = length;
        recordBytes = length;
        filled = 0;
    }

    /** Returns the LSN of the last complete record. */
    long lastLsn() {
        return Math.max(0, nextLsn - 1);
    }
}
