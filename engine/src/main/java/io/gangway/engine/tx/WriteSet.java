package io.gangway.engine.tx;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.Image;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.TableInfo;
import io.gangway.wal.core.Log;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A transaction's private writes, within its limits. One thread at a time. It keeps no array that is passed in. */
final class WriteSet {
    /** Leaves room in a log record for what a prepared transaction adds. */
    private static final long MAX_ENCODED_BYTES = Log.MAX_RECORD_BYTES - (1 << 20);

    private final long maxBytes;
    private final PackedBatch writes = new PackedBatch();
    private final Set<TableInfo> tables = new HashSet<>(2);

    WriteSet(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Throws if one write alone would pass the limit. */
    static void checkOne(byte[] key, byte[] value, long maxBytes) {
        if (userBytes(key, value) > maxBytes) {
            throw tooLarge(maxBytes);
        }
    }

    /** Returns the record that a set of this one write would give. */
    static StoreRecord recordOfOne(byte[] key, byte[] value, long deadline) {
        ByteBuffer batch = Batch.allocate(Batch.writeBytes(key, value, deadline));
        Batch.put(batch, key, value, deadline);
        return Keys.isUnlogged(key) ? StoreRecord.decode(Keys.EMPTY, batch.array()) : StoreRecord.decode(batch.array());
    }

    /** Throws if setting a key's value would pass the limit. */
    void checkPut(byte[] key, byte[] value, long deadline) {
        long bytes = userBytes(key, value);
        long encoded = Batch.writeBytes(key, value, deadline);
        if (!fits(bytes, encoded) && !fits(bytes - writes.userBytesIn(KeyRange.ofKey(key)), encoded)) {
            throw tooLarge(maxBytes);
        }
    }

    /** Sets a key's value, which may be {@link Layer#DELETED}. */
    void put(TableInfo table, byte[] key, byte[] value, long deadline) {
        tables.add(table);
        writes.put(key, value, deadline);
    }

    /** Throws if deleting a range would pass the limit. */
    void checkClear(KeyRange range) {
        long bytes = Math.max(1, (long) range.lower().length + range.upper().length - 2 * Keys.TABLE_BYTES);
        if (!fits(bytes - writes.userBytesIn(range), Batch.clearBytes(range))) {
            throw tooLarge(maxBytes);
        }
    }

    void clear(TableInfo table, KeyRange range) {
        tables.add(table);
        writes.clear(range);
    }

    /** Takes changes back, the last one first. */
    void restore(List<Image> images) {
        for (int i = images.size() - 1; i >= 0; i--) {
            writes.restore(images.get(i));
            writes.tidy();
        }
        tables.removeIf(table -> writes.firstIn(KeyRange.ofTable(table.id())) == null);
    }

    private boolean fits(long moreUserBytes, long moreEncodedBytes) {
        return writes.userBytes() + moreUserBytes <= maxBytes && encodedBytes() + moreEncodedBytes <= MAX_ENCODED_BYTES;
    }

    private long encodedBytes() {
        return writes.loggedBytes() + writes.unloggedBytes();
    }

    /** Returns the memory that a recovery would need for these writes: their record, and an index of it. */
    long replayBytes() {
        return encodedBytes() + Long.BYTES * writes.size();
    }

    private static IllegalArgumentException tooLarge(long maxBytes) {
        return new IllegalArgumentException("This write would take the transaction past its limit of " + maxBytes
                + " bytes; commit in parts, or raise maxTransactionBytes");
    }

    private static long userBytes(byte[] key, byte[] value) {
        return (long) key.length - Keys.TABLE_BYTES + value.length;
    }

    /** Returns the writes, which only this class may add to. */
    PackedBatch packed() {
        return writes;
    }

    boolean isEmpty() {
        return writes.size() == 0;
    }

    Set<TableInfo> tables() {
        return tables;
    }

    /** Says whether applying these writes would take so much of the write buffer. */
    boolean isLarge(long largeBytes) {
        return StoreRecord.bufferBytes(encodedBytes(), writes.keyCount(), writes.rangeCount()) >= largeBytes;
    }

    /** Returns the record that commits these writes, as a copy of them. */
    StoreRecord toRecord() {
        return StoreRecord.decode(writes.encoded(false), writes.encoded(true));
    }
}
