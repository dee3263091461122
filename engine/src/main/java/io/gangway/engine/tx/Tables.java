package io.gangway.engine.tx;

import io.gangway.Durability;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.record.TableEntry;
import io.gangway.engine.state.Catalog;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.state.TableInfo;
import io.gangway.io.Text;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** Creates and drops tables, by ordinary commits. Thread-safe. */
public final class Tables {
    private final StoreState state;
    private final Catalog catalog;
    private final Committer committer;
    private final Nesting nesting;

    /** A record is encoded before the commit lock is taken, so this keeps two creators from choosing the same id. */
    private final ReentrantLock creating = new ReentrantLock();

    public Tables(StoreState state, Committer committer, Nesting nesting) {
        this.nesting = nesting;
        this.state = state;
        this.catalog = state.catalog();
        this.committer = committer;
    }

    /** Returns a table as it was created, creating it durably if it is absent. */
    public TableInfo open(String name, boolean unlogged, int keyCodec, int valueCodec) {
        if (unlogged && committer.cluster() != null) {
            throw new IllegalArgumentException("Table " + Text.quote(name)
                    + " cannot be unlogged, since a cluster's members get their data through its log");
        }
        while (true) {
            TableInfo table = catalog.find(name);
            if (table == null) {
                createIfAbsent(name, unlogged, keyCodec, valueCodec);
            } else if (catalog.isDurable(table)) {
                return table;
            } else {
                committer.settle(catalog.changedLsn());
            }
        }
    }

    private void createIfAbsent(String name, boolean unlogged, int keyCodec, int valueCodec) {
        committer.checkWritable("create table " + Text.quote(name));
        creating.lock();
        try {
            if (catalog.find(name) == null) {
                int number = catalog.nextId();
                if (number == Integer.MAX_VALUE) {
                    throw new IllegalArgumentException(
                            "The store has created 2 billion tables; dump it, and load a new one");
                }
                TableEntry entry =
                        new TableEntry(name, unlogged ? number | Keys.UNLOGGED : number, keyCodec, valueCodec);
                // A cluster's other members create tables meanwhile, so there the verdict makes this check.
                if (committer.cluster() == null) {
                    catalog.checkUnused(entry);
                }
                committer.commit(StoreRecord.createTable(entry, number + 1), Durability.SYNC);
            }
        } finally {
            creating.unlock();
        }
    }

    /** Drops a table, if it exists. Like a range delete, that waits for locks and conflicts with readers. */
    public void drop(String name) {
        committer.checkWritable("drop a table");
        TableInfo table = catalog.find(name);
        if (table == null) {
            // Another thread's drop may be applied, and not yet durable.
            committer.settle(catalog.changedLsn());
            return;
        }
        Footprint keys = Footprint.ofRange(KeyRange.ofTable(table.id()));
        Commit drop = new Commit(StoreRecord.dropTable(table.entry()), Lifecycle.writeOnly(state));
        nesting.commit(drop.onlyIf(() -> !table.isRemoved()).writing(keys, List.of()), Durability.SYNC);
    }
}
