package io.gangway.simulation;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Options;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.Table;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads a store in the terms of a {@link State}. */
final class Stores {
    private Stores() {}

    /** Returns the smallest budgets, and a lock wait that ends at once. */
    static Options.Builder smallOptions() {
        return Options.builder()
                .cacheBytes(64 << 10)
                .writeBufferBytes(64 << 10)
                .maxLogBytes(1 << 20)
                .lockTimeout(Duration.ofNanos(1));
    }

    static Table<String, String> table(Store store, String name) {
        return State.isUnlogged(name)
                ? store.unloggedTable(name, Codecs.STRING, Codecs.STRING)
                : store.table(name, Codecs.STRING, Codecs.STRING);
    }

    static SortedMap<String, NavigableMap<String, String>> tables(Store store, ReadAccess reader) {
        SortedMap<String, NavigableMap<String, String>> tables = new TreeMap<>();
        store.tableNames().forEach(name -> tables.put(name, rows(reader, table(store, name))));
        return tables;
    }

    static NavigableMap<String, String> rows(ReadAccess reader, Table<String, String> table) {
        NavigableMap<String, String> rows = new TreeMap<>();
        try (Cursor<String, String> cursor = reader.scan(table, Range.all())) {
            while (cursor.next()) {
                if (!rows.isEmpty() && rows.lastKey().compareTo(cursor.key()) >= 0) {
                    throw new AssertionError("A scan of " + table.name() + " is out of order");
                }
                rows.put(cursor.key(), cursor.value());
                Instant deadline = Write.deadlineOf(cursor.value());
                if (deadline != null && !deadline.equals(reader.expiry(table, cursor.key()))) {
                    throw new BrokenPromise("A key of " + table.name() + " has lost its deadline");
                }
            }
        }
        return rows;
    }

    static Map<String, PreparedTransaction> prepared(Store store) {
        Map<String, PreparedTransaction> prepared = new TreeMap<>();
        store.prepared().forEach(each -> prepared.put(new String(each.id(), StandardCharsets.UTF_8), each));
        return prepared;
    }

    static State recovered(Store store, Oracle oracle) {
        return oracle.recovered(tables(store, store), prepared(store).keySet());
    }
}
