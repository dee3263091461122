package io.gangway.engine.record;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.wal.core.Payload;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * Takes a record's bytes in parts, and finds what it adds to the history, as its {@link StoreRecord} would. One thread.
 */
public final class RecordDigest {
    private final CRC32C writes = new CRC32C();
    private final byte[] head = new byte[Batch.TIME_BYTES];
    private int headBytes;

    /** Begins a record. */
    public void reset() {
        writes.reset();
        headBytes = 0;
    }

    /** Takes the next part, from the start of an array. */
    public void update(byte[] part, int length) {
        int taken = Math.min(length, head.length - headBytes);
        if (taken > 0) {
            System.arraycopy(part, 0, head, headBytes, taken);
            headBytes += taken;
            writes.update(part, 0, taken);
            if (hasTime()) {
                writes.reset();
            }
        }
        writes.update(part, taken, length - taken);
    }

    private boolean hasTime() {
        return Batch.timeBytes(head, 0, headBytes) > 0;
    }

    /** Returns the point that the whole record leads to. */
    public HistoryPoint after(HistoryPoint before) {
        return before.after(hasTime() ? Batch.timeOf(head) : StoreRecord.NO_TIME, (int) writes.getValue());
    }

    /** Returns the checksum of a record that lies in one array. */
    static int checksumOf(byte[] record) {
        int start = Batch.timeBytes(record, 0, record.length);
        CRC32C crc = new CRC32C();
        crc.update(record, start, record.length - start);
        return (int) crc.getValue();
    }

    /** Returns the checksum of writes that have no time before them. */
    static int checksumOf(Payload writes) {
        CRC32C crc = new CRC32C();
        ByteBuffer part = ByteBuffer.allocate(Math.min(writes.length(), 16 << 10));
        for (int offset = 0; offset < writes.length(); offset += part.capacity()) {
            writes.copyTo(part.clear(), offset, Math.min(part.capacity(), writes.length() - offset));
            crc.update(part.flip());
        }
        return (int) crc.getValue();
    }
}
