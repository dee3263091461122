package io.gangway.engine.tx;

import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.view.Scan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Fills a new store with stored keys, those of hidden tables too, for salvage. One thread.
 *
 * <p>It goes around the catalog and the locks, so the store must be used for nothing else before it is reopened.
 */
public final class Rebuilder {

    private final Transactions transactions;

    public Rebuilder(Transactions transactions) {
        this.transactions = transactions;
    }

    /** Commits a {@link Batch}, which becomes durable at close. */
    public void apply(byte[] batch) {
        transactions.committer.commitDeferred(new Commit(batch));
    }

    /** Returns the tables that the catalog's entries now describe, by id. */
    public Map<Integer, TableInfo> tables() {
        Map<Integer, TableInfo> tables = new HashMap<>();
        try (Scan scan = transactions.views.scan(KeyRange.ofTable(Keys.CATALOG), Direction.FORWARD)) {
            while (scan.next()) {
                TableInfo table = TableInfo.read(scan.key(), scan.value());
                if (table != null) {
                    tables.put(table.id(), table);
                }
            }
        }
        return tables;
    }

    /** Makes up an entry for each table that has keys but lost its own, and returns their names. */
    public List<String> mendCatalog(Set<Integer> usedIds) {
        Map<Integer, TableInfo> tables = tables();
        Set<String> taken = tables.values().stream().map(TableInfo::name).collect(Collectors.toSet());
        List<String> madeUp = new ArrayList<>();
        for (int id : usedIds) {
            if ((id & ~Keys.UNLOGGED) >= Keys.FIRST_USER_TABLE && !tables.containsKey(id) && hasKeys(id)) {
                String name = "salvaged-" + (id & ~Keys.UNLOGGED);
                while (!taken.add(name)) {
                    name += "x";
                }
                TableInfo table = new TableInfo(name, id, 0, 0);
                put(table.key(), table.value());
                tables.put(id, table);
                madeUp.add(name);
            }
        }
        if (transactions.views.get(Catalog.NEXT_ID) == null) {
            int highest = tables.keySet().stream()
                    .mapToInt(id -> id & ~Keys.UNLOGGED)
                    .max()
                    .orElse(Keys.FIRST_USER_TABLE);
            put(
                    Catalog.NEXT_ID,
                    Batch.allocate(Integer.BYTES).putInt(highest + 1).array());
        }
        return madeUp;
    }

    private boolean hasKeys(int table) {
        try (Scan scan = transactions.views.scan(KeyRange.ofTable(table), Direction.FORWARD)) {
            return scan.next();
        }
    }

    private void put(byte[] key, byte[] value) {
        ByteBuffer batch = Batch.allocate(Batch.putBytes(key, value.length));
        Batch.put(batch, key, value);
        apply(batch.array());
    }
}
