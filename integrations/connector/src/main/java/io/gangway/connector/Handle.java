package io.gangway.connector;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.WriteAccess;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The application's handle on a pooled connection. The server may move it to another, or end it, from any thread. */
final class Handle implements StoreConnection {
    private final AtomicReference<@Nullable ManagedStore> owner = new AtomicReference<>();

    /** Returns the connection that it belonged to before. */
    @Nullable
    ManagedStore moveTo(@Nullable ManagedStore connection) {
        return owner.getAndSet(connection);
    }

    private WriteAccess access() {
        ManagedStore connection = owner.get();
        if (connection == null) {
            throw new IllegalStateException("The connection is closed");
        }
        return connection.access();
    }

    @Override
    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        return access().get(table, key);
    }

    @Override
    public <K, V> V getOrDefault(Table<K, V> table, K key, V fallback) {
        return access().getOrDefault(table, key, fallback);
    }

    @Override
    public <K, V> @Nullable V getForUpdate(Table<K, V> table, K key) {
        return access().getForUpdate(table, key);
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> first(Table<K, V> table, Range<K> range) {
        return access().first(table, range);
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> last(Table<K, V> table, Range<K> range) {
        return access().last(table, range);
    }

    @Override
    public <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range) {
        return access().scan(table, range);
    }

    @Override
    public <K, V> Cursor<K, V> scanReverse(Table<K, V> table, Range<K> range) {
        return access().scanReverse(table, range);
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value) {
        access().put(table, key, value);
    }

    @Override
    public <K, V> void delete(Table<K, V> table, K key) {
        access().delete(table, key);
    }

    @Override
    public <K, V> void deleteRange(Table<K, V> table, Range<K> range) {
        access().deleteRange(table, range);
    }

    @Override
    public void close() {
        ManagedStore connection = moveTo(null);
        if (connection != null) {
            connection.closed(this);
        }
    }
}
