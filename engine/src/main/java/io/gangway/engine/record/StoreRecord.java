package io.gangway.engine.record;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.wal.core.Payload;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A log record that has been decoded. Immutable, and its arrays must never change.
 *
 * <p>Only one of these can be committed or applied, and making one checks all of its bytes. So a record that recovery
 * would refuse is never logged, and applying one never fails half-way for its content.
 *
 * <p>A small record is applied to the write buffer, key by key. A large one is sorted beforehand, and has its writes in
 * a {@link #layer} that joins the view as it is.
 */
public final class StoreRecord {
    /** About what the write buffer needs for a key, beyond its bytes. */
    private static final int KEY_BYTES = 96;

    /** About what the write buffer needs for a range delete, which copies a path of boundaries. */
    public static final int CLEAR_BYTES = 1536;

    /** The time of a record that has yet to be committed, or that format version 1 logged. */
    public static final long NO_TIME = Long.MIN_VALUE;

    private final byte[] logged;
    private final byte[] unlogged;
    private final @Nullable PackedBatch layer;
    private final List<HiddenChange> hiddenChanges;
    private final int keyCount;
    private final int clearCount;
    private final long timeMicros;
    private final int checksum;
    private final boolean hasDeadlines;
    private final boolean isRemoval;

    private StoreRecord(
            byte[] logged,
            byte[] unlogged,
            @Nullable PackedBatch layer,
            List<HiddenChange> inLayer,
            long timeMicros,
            int checksum) {
        List<HiddenChange> changes = inLayer;
        int keys = 0;
        int clears = 0;
        boolean deadlines = layer != null && layer.earliestDeadline() != Deadline.NONE;
        for (Batch write = new Batch(logged); write.next(); keys++) {
            clears += write.kind() == Batch.Kind.CLEAR ? 1 : 0;
            deadlines |= write.deadline() != Deadline.NONE;
            if (HiddenKeys.isHidden(write.table())) {
                changes = changes == inLayer ? new ArrayList<>(inLayer) : changes;
                changes.add(decodeHidden(write));
            }
        }
        for (Batch write = new Batch(unlogged); write.next(); keys++) {
            clears += write.kind() == Batch.Kind.CLEAR ? 1 : 0;
            deadlines |= write.deadline() != Deadline.NONE;
            if ((write.table() & Keys.UNLOGGED) == 0) {
                throw new MalformedException("would leave a write to a logged table out of the log");
            }
        }
        this.logged = logged;
        this.unlogged = unlogged;
        this.layer = layer;
        this.hiddenChanges = changes;
        this.keyCount = keys - clears;
        this.clearCount = clears;
        this.hasDeadlines = deadlines;
        this.isRemoval = false;
        this.checksum = checksum;
        this.timeMicros = timeMicros;
    }

    private StoreRecord(StoreRecord record, long timeMicros, boolean isRemoval) {
        this.logged = record.logged;
        this.unlogged = record.unlogged;
        this.layer = record.layer;
        this.hiddenChanges = record.hiddenChanges;
        this.keyCount = record.keyCount;
        this.clearCount = record.clearCount;
        this.hasDeadlines = record.hasDeadlines;
        this.isRemoval = isRemoval;
        this.checksum = record.checksum;
        this.timeMicros = timeMicros;
    }

    /** Returns this record as it is committed at a time, in microseconds since 1970. */
    public StoreRecord at(long micros) {
        return new StoreRecord(this, micros, isRemoval);
    }

    /** Returns this record of deletes as the removal of keys that have expired, with which no transaction conflicts. */
    public StoreRecord asRemoval() {
        return new StoreRecord(this, timeMicros, true);
    }

    /** The log does not tell, since no transaction outlives a recovery. */
    public boolean isRemoval() {
        return isRemoval;
    }

    public boolean hasDeadlines() {
        return hasDeadlines;
    }

    /** Returns the time of its commit, or {@link #NO_TIME}. */
    public long timeMicros() {
        return timeMicros;
    }

    /** Returns the CRC32C of its logged writes. */
    public int checksum() {
        return checksum;
    }

    private static HiddenChange decodeHidden(Batch write) {
        if (write.kind() == Batch.Kind.CLEAR) {
            throw new MalformedException("deletes a range of hidden keys");
        }
        return HiddenKeys.decode(write.key(), write.kind() == Batch.Kind.PUT ? write.valueInPlace() : null);
    }

    /** Decodes a {@link Batch}, or throws {@link MalformedException} if any part of it is unknown. */
    public static StoreRecord decode(byte[] logged) {
        return decode(logged, Keys.EMPTY);
    }

    /** As {@link #decode(byte[])}, for a commit that also has a batch for unlogged tables, which stays in memory. */
    public static StoreRecord decode(byte[] logged, byte[] unlogged) {
        long time = Batch.timeBytes(logged, 0, logged.length) == 0 ? NO_TIME : Batch.timeOf(logged);
        return new StoreRecord(logged, unlogged, null, List.of(), time, RecordDigest.checksumOf(logged));
    }

    /** Returns a large record: writes to users' tables, which must never change again, and a batch of other keys. */
    public static StoreRecord ofLayer(PackedBatch writes, byte[] rest) {
        if (writes.firstIn(HiddenKeys.ALL) != null) {
            throw new MalformedException("has a hidden key among the writes of a transaction");
        }
        return new StoreRecord(
                rest, Keys.EMPTY, writes, List.of(), NO_TIME, RecordDigest.checksumOf(writes.payload(rest)));
    }

    /** Returns this record, as a layer if it would take so much of the write buffer. That may sort it. */
    public StoreRecord asLayerFrom(long largeBytes) {
        return layer != null || isRemoval || unlogged.length > 0 || bufferBytes() < largeBytes
                ? this
                : new StoreRecord(
                        Keys.EMPTY,
                        Keys.EMPTY,
                        PackedBatch.indexOf(ByteBuffer.wrap(logged)),
                        hiddenChanges,
                        timeMicros,
                        checksum);
    }

    /** Returns about how much of the write buffer some writes would take. */
    public static long bufferBytes(long encodedBytes, long keys, long clears) {
        return encodedBytes + KEY_BYTES * keys + CLEAR_BYTES * clears;
    }

    /** Returns about how much memory the record takes once it is applied. */
    public long bufferBytes() {
        return bufferBytes((long) logged.length + unlogged.length, keyCount, clearCount)
                + (layer == null ? 0 : layer.heapBytes());
    }

    /** Returns the record that adds a table to the catalog, and sets the id of the next. */
    public static StoreRecord createTable(TableEntry table, int nextId) {
        byte[] key = HiddenKeys.ofTable(table.name());
        byte[] value = table.value();
        byte[] next = setNextTableId(nextId).logged;
        ByteBuffer record = Batch.allocate(Batch.putBytes(key, value.length) + next.length);
        Batch.put(record, key, value);
        return decode(record.put(next).array());
    }

    /** Returns a record that has nothing but some tables' entries in the catalog. */
    public static StoreRecord listTables(List<TableEntry> tables) {
        ByteBuffer record = Batch.allocate(tables.stream()
                .mapToLong(table -> Batch.putBytes(HiddenKeys.ofTable(table.name()), table.value().length))
                .sum());
        tables.forEach(table -> Batch.put(record, HiddenKeys.ofTable(table.name()), table.value()));
        return decode(record.array());
    }

    public static StoreRecord setNextTableId(int nextId) {
        byte[] key = HiddenKeys.ofNextTableId();
        ByteBuffer record = Batch.allocate(Batch.putBytes(key, Integer.BYTES));
        return decode(Batch.startPut(record, key, Integer.BYTES).putInt(nextId).array());
    }

    /** Returns the record that removes a table, with all its keys. */
    public static StoreRecord dropTable(TableEntry table) {
        KeyRange keys = KeyRange.ofTable(table.id());
        byte[] entry = dropName(table.name()).logged;
        ByteBuffer record = Batch.allocate(Batch.clearBytes(keys) + entry.length);
        Batch.clear(record, keys);
        return decode(record.put(entry).array());
    }

    /** Returns the record that removes a table's entry from the catalog, and leaves its keys. */
    public static StoreRecord dropName(String name) {
        return delete(HiddenKeys.ofTable(name));
    }

    /** Returns the record that sets the first number which a sequence has not reserved. */
    public static StoreRecord reserveSequence(String name, long limit) {
        byte[] key = HiddenKeys.ofSequence(name);
        ByteBuffer record = Batch.allocate(Batch.putBytes(key, Long.BYTES));
        return decode(Batch.startPut(record, key, Long.BYTES).putLong(limit).array());
    }

    public static StoreRecord forgetHeuristic(byte[] branchId) {
        return delete(HiddenKeys.ofHeuristic(branchId));
    }

    private static StoreRecord delete(byte[] key) {
        ByteBuffer record = Batch.allocate(Batch.deleteBytes(key));
        Batch.delete(record, key);
        return decode(record.array());
    }

    /** Says whether any write is logged. If none is, the record only numbers a commit to unlogged tables. */
    public boolean hasLoggedWrites() {
        return loggedBytes() > Batch.TIME_BYTES;
    }

    /** Returns the size of what is logged, with the time. */
    public int loggedBytes() {
        long writes =
                logged.length - Batch.timeBytes(logged, 0, logged.length) + (layer == null ? 0 : layer.loggedBytes());
        return Math.toIntExact(Batch.TIME_BYTES + writes);
    }

    /** Returns the bytes for the log, to be read once. */
    public Payload payload() {
        return layer == null
                ? new TimedPayload(timeMicros, Payload.of(logged), Batch.timeBytes(logged, 0, logged.length))
                : new TimedPayload(timeMicros, layer.payload(logged), 0);
    }

    /** Returns the writes that become a layer, or null if the record is small. */
    public @Nullable PackedBatch layer() {
        return layer;
    }

    /** Returns how many keys go into the write buffer. */
    public int keyCount() {
        return keyCount;
    }

    /** Returns the logged writes that go into the write buffer. */
    public byte[] logged() {
        return logged;
    }

    /** As {@link #logged}, without the writes to hidden tables. */
    public byte[] loggedForUsers() {
        if (keyCount + clearCount == hiddenChanges.size()) {
            return Keys.EMPTY;
        }
        ByteBuffer kept = Batch.allocate(logged.length);
        for (Batch write = new Batch(logged); write.next(); ) {
            if (!HiddenKeys.isHidden(write.table())) {
                write.copyTo(kept);
            }
        }
        return Arrays.copyOf(kept.array(), kept.position());
    }

    public byte[] unlogged() {
        return unlogged;
    }

    /** Returns the writes to hidden tables, in their order. Most records have none. */
    public List<HiddenChange> hiddenChanges() {
        return hiddenChanges;
    }

    /** Returns the tables that it adds to the catalog. */
    public List<TableEntry> createdTables() {
        return hiddenChanges.stream()
                .filter(HiddenChange.TableCreated.class::isInstance)
                .map(change -> ((HiddenChange.TableCreated) change).table())
                .toList();
    }

    /** Says whether this is the outcome of a prepared transaction. */
    public boolean isOutcome() {
        for (int i = 0; i < hiddenChanges.size(); i++) {
            if (hiddenChanges.get(i) instanceof HiddenChange.Resolved) {
                return true;
            }
        }
        return false;
    }
}
