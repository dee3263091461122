package io.gangway.engine.tx;

import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.lock.Request;
import io.gangway.engine.view.Reads;
import io.gangway.engine.view.Scan;
import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The tables, which are entries of a hidden table and change by ordinary commits. Thread-safe.
 *
 * <p>Ids are never reused: the entry with the key {@code u8 0} holds the next, as a u32.
 */
public final class Catalog {
    static final byte[] NEXT_ID = Keys.of(Keys.CATALOG, (byte) 0, Keys.EMPTY);

    private final Committer committer;
    private final Map<String, TableInfo> tables = new ConcurrentHashMap<>();
    private final Map<Integer, TableInfo> byId = new ConcurrentHashMap<>();
    private final ReentrantLock creating = new ReentrantLock();
    private int nextId = Keys.FIRST_USER_TABLE;

    Catalog(Committer committer) {
        this.committer = committer;
    }

    void load(Reads store) {
        try (Scan scan = store.scan(KeyRange.ofTable(Keys.CATALOG), Direction.FORWARD)) {
            while (scan.next()) {
                TableInfo table = TableInfo.read(scan.key(), scan.value());
                if (table == null) {
                    nextId = ByteBuffer.wrap(scan.value())
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .getInt();
                } else {
                    register(table);
                }
            }
        }
    }

    /** Returns the tables whose creation is durable, and whose drop is not. */
    public Collection<TableInfo> tables() {
        return List.copyOf(tables.values());
    }

    /** Returns a table as it was created, creating it durably if it is absent. */
    public TableInfo open(String name, boolean unlogged, int keyCodec, int valueCodec) {
        TableInfo table = find(name);
        if (table != null) {
            return table;
        }
        creating.lock();
        try {
            table = find(name);
            return table != null ? table : create(name, unlogged, keyCodec, valueCodec);
        } finally {
            creating.unlock();
        }
    }

    private @Nullable TableInfo find(String name) {
        TableInfo table = tables.get(name);
        return table == null || table.dropped ? null : table;
    }

    private TableInfo create(String name, boolean unlogged, int keyCodec, int valueCodec) {
        committer.checkWritable("create table " + Text.quote(name));
        if (nextId == Integer.MAX_VALUE) {
            throw new IllegalArgumentException("The store has created 2 billion tables; dump it, and load a new one");
        }
        TableInfo table = new TableInfo(name, nextId++ | (unlogged ? Keys.UNLOGGED : 0), keyCodec, valueCodec);
        ByteBuffer record = Batch.allocate(Batch.putBytes(table.key(), 6) + Batch.putBytes(NEXT_ID, Integer.BYTES));
        Batch.put(record, table.key(), table.value());
        Batch.startPut(record, NEXT_ID, Integer.BYTES).putInt(nextId);
        committer.commit(new Commit(record.array()));
        register(table);
        return table;
    }

    /** Drops a table, if it exists. Like a range delete, that waits for locks and conflicts with readers. */
    public void drop(String name) {
        committer.checkWritable("drop a table");
        TableInfo table = tables.get(name);
        if (table == null) {
            return;
        }
        KeyRange keys = KeyRange.ofTable(table.id());
        ByteBuffer record = Batch.allocate(Batch.clearBytes(keys) + Batch.deleteBytes(table.key()));
        Batch.clear(record, keys);
        Batch.delete(record, table.key());
        Owner owner = new Owner(Keys.EMPTY);
        committer.commit(new Commit(record.array()) {
            @Override
            boolean isNeeded() {
                return !table.dropped;
            }

            @Override
            @Nullable
            Request check(LockTable locks) {
                return locks.clearWrites(owner, List.of(), List.of(keys));
            }

            @Override
            void applied(long lsn, LockTable locks) {
                table.dropped = true;
                locks.releaseKeys(owner);
            }

            @Override
            void skipped(LockTable locks) {
                locks.releaseKeys(owner);
            }

            @Override
            void abandoned(RuntimeException cause, LockTable locks) {
                locks.releaseKeys(owner);
            }
        });
        tables.remove(name, table);
        byId.remove(table.id());
    }

    private void register(TableInfo table) {
        byId.put(table.id(), table);
        tables.put(table.name(), table);
    }

    /** Names a stored key for a message. */
    String describe(byte[] key) {
        TableInfo table = byId.get(Keys.table(key));
        return table == null ? "key " + Text.bytes(Keys.userKey(key)) + " of a dropped table" : table.describe(key);
    }
}
