package io.gangway.wal.core;

import io.gangway.io.Disk;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The header of a frame: one write to the log, padded to whole blocks so that no block is written twice.
 *
 * <pre>
 *  0  u32  CRC32C of the log's salt and the rest of the header
 *  4  u32  CRC32C of the payload
 *  8  u64  position     where it was written, so a recycled segment's frames do not count
 * 16  u64  durable      the position below which the log was durable by then
 * 24  u64  lsn          of the first record with bytes here, or else of the next record
 * 32  u32  length       of the payload
 * 36  u32  owed         bytes still to come, from here on, of a record that an earlier frame began
 * 40  u32  previous     the first field of the frame before
 * 44  u32  nonce        drawn at each open; with previous, it disowns what an earlier crash left behind
 * 48  u32  flags        1 if the rest of the segment is unused, or else 0
 * 52  u32  zero
 * 56  the payload: owed bytes, then records as a u32 length and bytes. A length is never split.
 * </pre>
 *
 * <p>A frame with no payload is a seal: it only says that all before it is durable.
 */
record Frame(
        int checksum,
        int payloadChecksum,
        long position,
        long durable,
        long lsn,
        int length,
        int owed,
        int previous,
        int nonce,
        boolean endsSegment) {
    static final int HEADER_BYTES = 56;
    static final int MAX_BYTES = 4 << 20;

    // Offsets.
    private static final int CHECKSUM = 0;
    private static final int PAYLOAD_CHECKSUM = 4;
    private static final int POSITION = 8;
    private static final int DURABLE = 16;
    private static final int LSN = 24;
    private static final int LENGTH = 32;
    private static final int OWED = 36;
    private static final int PREVIOUS = 40;
    private static final int NONCE = 44;
    private static final int FLAGS = 48;
    private static final int UNUSED = 52;

    /** Returns a bound on the log space that one flush of this many payload bytes takes. */
    static long cost(long payloadBytes) {
        // A flush has a header for each segment that it touches, and segments have at least 60 KiB.
        return payloadBytes == 0 ? 0 : pad(payloadBytes + payloadBytes / 1024 + 2 * (HEADER_BYTES + Integer.BYTES));
    }

    static long pad(long bytes) {
        return (bytes + Disk.BLOCK_BYTES - 1) & -Disk.BLOCK_BYTES;
    }

    /** Returns the header at the start of a buffer, or null if none was written for this place in this log. */
    static @Nullable Frame read(ByteBuffer bytes, Segment segment, int offset) {
        if (bytes.getLong(POSITION) != segment.position(offset)
                || bytes.getInt(CHECKSUM) != headerChecksum(bytes, segment.salt)) {
            return null;
        }
        Frame frame = new Frame(
                bytes.getInt(CHECKSUM),
                bytes.getInt(PAYLOAD_CHECKSUM),
                bytes.getLong(POSITION),
                bytes.getLong(DURABLE),
                bytes.getLong(LSN),
                bytes.getInt(LENGTH),
                bytes.getInt(OWED),
                bytes.getInt(PREVIOUS),
                bytes.getInt(NONCE),
                bytes.getInt(FLAGS) == 1);
        boolean sane = frame.length >= 0
                && frame.length <= Math.min(MAX_BYTES, segment.size - offset) - HEADER_BYTES
                && frame.owed >= 0
                && frame.lsn > 0
                && frame.lsn < Long.MAX_VALUE / 2
                && frame.durable <= frame.position
                && frame.durable >= Segment.startOf(segment.number);
        return sane ? frame : null;
    }

    /** Writes this header, with fresh checksums, in front of its payload, and returns the header's checksum. */
    int write(ByteBuffer bytes, long salt) {
        bytes.putInt(PAYLOAD_CHECKSUM, checksumOf(bytes.slice(HEADER_BYTES, length)))
                .putLong(POSITION, position)
                .putLong(DURABLE, durable)
                .putLong(LSN, lsn)
                .putInt(LENGTH, length)
                .putInt(OWED, owed)
                .putInt(PREVIOUS, previous)
                .putInt(NONCE, nonce)
                .putInt(FLAGS, endsSegment ? 1 : 0)
                .putInt(UNUSED, 0);
        int sum = headerChecksum(bytes, salt);
        bytes.putInt(CHECKSUM, sum);
        return sum;
    }

    int paddedBytes() {
        return (int) pad(HEADER_BYTES + length);
    }

    /** Returns the position of the next frame. */
    long end(Segment segment) {
        return segment.position(endsSegment ? segment.size : Segment.offsetAt(position) + paddedBytes());
    }

    /** Returns the first record that begins in or after this frame. */
    long firstWholeLsn() {
        return owed > 0 ? lsn + 1 : lsn;
    }

    static int checksumOf(ByteBuffer payload) {
        CRC32C crc = new CRC32C();
        crc.update(payload.duplicate());
        return (int) crc.getValue();
    }

    private static int headerChecksum(ByteBuffer bytes, long salt) {
        byte[] salted = new byte[Long.BYTES + HEADER_BYTES - PAYLOAD_CHECKSUM];
        ByteBuffer.wrap(salted).order(ByteOrder.LITTLE_ENDIAN).putLong(salt);
        bytes.get(PAYLOAD_CHECKSUM, salted, Long.BYTES, HEADER_BYTES - PAYLOAD_CHECKSUM);
        CRC32C crc = new CRC32C();
        crc.update(salted);
        return (int) crc.getValue();
    }
}
