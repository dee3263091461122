package io.gangway.engine.tx;

import io.gangway.engine.common.Batch;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.lock.Claims;
import io.gangway.wal.core.Log;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a prepared transaction stores, as its value in a hidden table. Immutable.
 *
 * <pre>
 * u64 seconds and u32 nanoseconds since 1970, when it was prepared
 * four sections, each a u32 length and bytes:
 *   its family
 *   its writes, as a batch
 *   the keys that it locked, as a batch of deletes
 *   the keys and ranges that it read, as a batch of deletes and clears
 * </pre>
 */
public record PreparedState(Instant preparedAt, byte[] family, ByteBuffer writes, ByteBuffer locked, ByteBuffer reads) {
    /** Reads the state that remains in a buffer, and keeps views of it. */
    public static PreparedState read(ByteBuffer value) {
        ByteBuffer bytes = value.slice().order(ByteOrder.LITTLE_ENDIAN);
        Instant preparedAt = Instant.ofEpochSecond(bytes.getLong(), bytes.getInt());
        ByteBuffer familySection = section(bytes);
        byte[] family = new byte[familySection.remaining()];
        familySection.get(family);
        return new PreparedState(preparedAt, family, section(bytes), section(bytes), section(bytes));
    }

    private static ByteBuffer section(ByteBuffer bytes) {
        int length = bytes.getInt();
        ByteBuffer section = bytes.slice(bytes.position(), length);
        bytes.position(bytes.position() + length);
        return section;
    }

    /** Returns a log record that puts a state under a key, positioned at the state. */
    static ByteBuffer encodePut(
            byte[] key, Instant now, byte[] family, WriteSet writes, List<byte[]> locked, ReadSet reads) {
        List<KeyRange> ranges = reads.ranges();
        long lockedBytes = batchBytes(locked, List.of());
        long readBytes = batchBytes(reads.keys(), ranges);
        long size =
                Long.BYTES + 5L * Integer.BYTES + family.length + writes.encodedBytes(false) + lockedBytes + readBytes;
        if (Batch.putBytes(key, size) > Log.MAX_RECORD_BYTES) {
            throw new IllegalArgumentException("The transaction's writes and reads pass 1 GiB, too much to prepare");
        }
        ByteBuffer record = Batch.startPut(Batch.allocate(Batch.putBytes(key, size)), key, (int) size);
        int start = record.position();
        record.putLong(now.getEpochSecond())
                .putInt(now.getNano())
                .putInt(family.length)
                .put(family);
        writes.encode(false, record.putInt((int) writes.encodedBytes(false)));
        record.putInt((int) lockedBytes);
        locked.forEach(lockedKey -> Batch.delete(record, lockedKey));
        record.putInt((int) readBytes);
        reads.keys().forEach(readKey -> Batch.delete(record, readKey));
        ranges.forEach(range -> Batch.clear(record, range));
        return record.position(start);
    }

    private static long batchBytes(Collection<byte[]> keys, List<KeyRange> ranges) {
        long bytes = 0;
        for (byte[] key : keys) {
            bytes += Batch.deleteBytes(key);
        }
        for (KeyRange range : ranges) {
            bytes += Batch.clearBytes(range);
        }
        return bytes;
    }

    Claims claims(byte[] id) {
        Claims claims = new Claims(id, family);
        forEachRange(writes, claims::addWrite);
        forEachRange(locked, claims::addWrite);
        forEachRange(reads, claims::addRead);
        return claims;
    }

    private static void forEachRange(ByteBuffer section, Consumer<KeyRange> action) {
        for (Batch batch = new Batch(section); batch.next(); ) {
            action.accept(batch.kind() == Batch.Kind.CLEAR ? batch.range() : KeyRange.ofKey(batch.key()));
        }
    }
}
