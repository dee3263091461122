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
        byte[] key = scan.userKey();
        try {
            return table.keys().decode(key);
        } catch (RuntimeException e) {
            throw table.undecodable(table.keys(), "", scan.key(), e);
        }
    }

    @Override
    public V value() {
        table.info().checkExists();
        byte[] value = scan.value();
        try {
            return table.values().decode(value);
        } catch (RuntimeException e) {
            throw table.undecodable(table.values(), TableHandle.VALUE_OF, scan.key(), e);
        }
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
