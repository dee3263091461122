package io.gangway.engine.record;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.wal.core.Log;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a prepared transaction stores, as its value in a hidden table. Immutable; the sections are views of that value.
 *
 * <pre>
 *  0  i64  seconds since 1970, when it was prepared
 *  8  u32  and nanoseconds
 * 12  four sections, each a u32 length and bytes:
 *       the id of its global transaction, which is empty outside XA
 *       its writes, as a batch
 *       the keys that it locked, as a batch of deletes
 *       the keys and ranges that it read, as a batch of deletes and clears
 * </pre>
 *
 * @param value all of it, from index 0 to the limit
 */
public record PreparedState(
        PreparedId id,
        Instant preparedAt,
        byte[] globalId,
        Section writes,
        Section locked,
        Section reads,
        ByteBuffer value) {
    /**
     * The most bytes that a heuristic outcome may have. With its record's time, that is what format version 1 set
     * aside.
     */
    public static final int MAX_HEURISTIC_BYTES = 2048 - Batch.TIME_BYTES;

    private static final int SECTIONS = 12;
    private static final int SECTION_COUNT = 4;

    /** Reads and checks all of a little-endian value, so that nothing can fail when the transaction is applied. */
    static PreparedState read(PreparedId id, ByteBuffer value) {
        try {
            Instant preparedAt = Instant.ofEpochSecond(value.getLong(), value.getInt());
            ByteBuffer globalSection = section(value);
            byte[] globalId = new byte[globalSection.remaining()];
            globalSection.get(globalId);
            PreparedState state =
                    new PreparedState(id, preparedAt, globalId, batch(value), batch(value), batch(value), value);
            if (!value.hasRemaining()) {
                return state;
            }
        } catch (BufferUnderflowException | IndexOutOfBoundsException | DateTimeException | ArithmeticException e) {
            // A length or the time is out of range, which is reported below.
        }
        throw new MalformedException("has a malformed " + id);
    }

    private static ByteBuffer section(ByteBuffer value) {
        int length = value.getInt();
        ByteBuffer section = value.slice(value.position(), length);
        value.position(value.position() + length);
        return section;
    }

    private static Section batch(ByteBuffer value) {
        return Section.read(section(value));
    }

    /** Returns its entry in the hidden table. */
    public Changes.Change toEntry() {
        return new Changes.Change(
                HiddenKeys.ofPrepared(id), null, ByteBuffer.wrap(value.array(), value.arrayOffset(), value.limit()));
    }

    /** Returns a batch that puts that entry. */
    public byte[] toBatch() {
        byte[] key = HiddenKeys.ofPrepared(id);
        ByteBuffer batch = Batch.startPut(Batch.allocate(Batch.putBytes(key, value.limit())), key, value.limit());
        return batch.put(value.array(), value.arrayOffset(), value.limit()).array();
    }

    /** Returns the record that prepares a transaction. */
    public static StoreRecord prepare(
            PreparedId id, Instant now, byte[] globalId, PackedBatch writes, Footprint locked, Footprint reads) {
        byte[] key = HiddenKeys.ofPrepared(id);
        long lockedBytes = Batch.deleteAllBytes(locked);
        long readBytes = Batch.deleteAllBytes(reads);
        long size = SECTIONS
                + SECTION_COUNT * Integer.BYTES
                + writes.loggedBytes()
                + globalId.length
                + lockedBytes
                + readBytes;
        if (Batch.TIME_BYTES + Batch.putBytes(key, size) > Log.MAX_RECORD_BYTES) {
            throw new IllegalArgumentException("The transaction's writes and reads pass 1 GiB, too much to prepare");
        }
        ByteBuffer record = Batch.startPut(Batch.allocate(Batch.putBytes(key, size)), key, (int) size);
        record.putLong(now.getEpochSecond()).putInt(now.getNano());
        record.putInt(globalId.length).put(globalId);
        writes.encode(false, record.putInt((int) writes.loggedBytes()));
        Batch.deleteAll(record.putInt((int) lockedBytes), locked);
        Batch.deleteAll(record.putInt((int) readBytes), reads);
        return StoreRecord.decode(record.array());
    }

    /**
     * Returns the one record that removes this state, carries its writes if it commits, and may leave a heuristic. An
     * outcome is never refused, so large writes are not copied.
     */
    public StoreRecord outcome(boolean commit, byte @Nullable [] heuristic, long largeBytes) {
        byte[] key = HiddenKeys.ofPrepared(id);
        byte[] heuristicKey = HiddenKeys.ofHeuristic(id.bytes());
        boolean large = commit && writes.bufferBytes() >= largeBytes;
        ByteBuffer copied = commit && !large ? writes.bytes().duplicate() : ByteBuffer.allocate(0);
        long heuristicBytes = heuristic == null ? 0 : Batch.putBytes(heuristicKey, heuristic.length);
        ByteBuffer record = Batch.allocate(copied.remaining() + Batch.deleteBytes(key) + heuristicBytes);
        Batch.delete(record.put(copied), key);
        if (heuristic != null) {
            Batch.put(record, heuristicKey, heuristic);
        }
        if (!large) {
            return StoreRecord.decode(record.array());
        }
        return StoreRecord.ofLayer(writes.footprint(), record.array());
    }

    /** Returns a heuristic outcome, or throws if it is empty or too long. */
    public static byte[] checkHeuristic(byte[] heuristic) {
        if (heuristic.length == 0 || heuristic.length > MAX_HEURISTIC_BYTES) {
            throw new IllegalArgumentException(
                    "A heuristic outcome may have 1 to " + MAX_HEURISTIC_BYTES + " bytes, but has " + heuristic.length);
        }
        return heuristic;
    }

    /** Returns the log space that is set aside for the outcome, from the prepare on, so that it fits on a full disk. */
    public long reservedLogBytes() {
        byte[] key = HiddenKeys.ofPrepared(id);
        long largestOutcome = Batch.TIME_BYTES
                + writes.bytes().remaining()
                + Batch.deleteBytes(key)
                + Batch.putBytes(key, MAX_HEURISTIC_BYTES);
        return Log.reservationFor((int) largestOutcome);
    }

    /** Visits each key and range that the transaction wrote or locked. */
    public void forEachWrite(Consumer<KeyRange> action) {
        writes.forEach(action);
        locked.forEach(action);
    }

    /** Returns the memory that it takes while it is in doubt. */
    public long heapBytes() {
        return writes.heapBytes() + locked.heapBytes() + reads.heapBytes();
    }
}
