package io.gangway;

import io.gangway.engine.view.Scan;
import java.util.Map;
import java.util.stream.Stream;

/** A {@link Cursor} over a scan of stored keys. */
record TypedCursor<K, V>(TableHandle<K, V> table, Scan scan) implements Cursor<K, V> {
    @Override
    public boolean next() {
        table.info().checkExists();
        return scan.next();
    }

    @Override
    public K key() {
        table.info().checkExists();
        return table.keys().decode(scan.userKey());
    }

    @Override
    public V value() {
        table.info().checkExists();
        return table.values().decode(scan.value());
    }

    @Override
    public Stream<Map.Entry<K, V>> stream() {
        scan.checkUsable();
        return Cursor.super.stream();
    }

    @Override
    public void close() {
        scan.close();
    }
}
