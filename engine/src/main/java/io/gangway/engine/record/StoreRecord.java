package io.gangway.engine.record;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A log record that has been decoded. Immutable, and its arrays must never change.
 *
 * <p>Only {@link #decode} makes one, and only one of these can be committed or applied. So a record that recovery would
 * refuse is never logged, and applying one never fails half-way for its content.
 */
public final class StoreRecord {
    private final byte[] logged;
    private final byte[] unlogged;
    private final List<HiddenChange> hiddenChanges;

    private StoreRecord(byte[] logged, byte[] unlogged, List<HiddenChange> hiddenChanges) {
        this.logged = logged;
        this.unlogged = unlogged;
        this.hiddenChanges = hiddenChanges;
    }

    /** Decodes a {@link Batch}, or throws {@link MalformedException} if any part of it is unknown. */
    public static StoreRecord decode(byte[] logged) {
        return new StoreRecord(logged, Keys.EMPTY, hiddenChangesIn(logged));
    }

    /** As {@link #decode(byte[])}, for a commit that also has a batch for unlogged tables, which stays in memory. */
    public static StoreRecord decode(byte[] logged, byte[] unlogged) {
        for (Batch write = new Batch(unlogged); write.next(); ) {
            if ((write.table() & Keys.UNLOGGED) == 0) {
                throw new MalformedException("would leave a write to a logged table out of the log");
            }
        }
        return new StoreRecord(logged, unlogged, hiddenChangesIn(logged));
    }

    private static List<HiddenChange> hiddenChangesIn(byte[] logged) {
        List<HiddenChange> changes = List.of();
        for (Batch write = new Batch(logged); write.next(); ) {
            if (HiddenKeys.isHidden(write.table())) {
                if (write.kind() == Batch.Kind.CLEAR) {
                    throw new MalformedException("deletes a range of hidden keys");
                }
                changes = changes.isEmpty() ? new ArrayList<>(2) : changes;
                changes.add(
                        HiddenKeys.decode(write.key(), write.kind() == Batch.Kind.PUT ? write.valueInPlace() : null));
            }
        }
        return changes;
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

    public static StoreRecord forgetHeuristic(byte[] branchId) {
        return delete(HiddenKeys.ofHeuristic(branchId));
    }

    private static StoreRecord delete(byte[] key) {
        ByteBuffer record = Batch.allocate(Batch.deleteBytes(key));
        Batch.delete(record, key);
        return decode(record.array());
    }

    /** Returns the bytes for the log. If there are none, the record only numbers a commit to unlogged tables. */
    public byte[] logged() {
        return logged;
    }

    public byte[] unlogged() {
        return unlogged;
    }

    /** Returns the writes to hidden tables, in their order. Most records have none. */
    public List<HiddenChange> hiddenChanges() {
        return hiddenChanges;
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
