package io.gangway;

import io.gangway.engine.Backend;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.tx.Txn;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@link WriteAccess} over a transaction by stored key, which it cannot finish. */
class TypedWrites extends TypedReads implements WriteAccess {
    final Txn txn;

    TypedWrites(Backend backend, Txn txn) {
        super(backend, txn);
        this.txn = txn;
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value) {
        put(table, key, value, Deadline.NONE);
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value, Duration lifetime) {
        put(table, key, value, deadlineOf(lifetime));
    }

    @Override
    public <K, V> void put(Table<K, V> table, K key, V value, Instant deadline) {
        put(table, key, value, Deadline.at(Objects.requireNonNull(deadline, "deadline")));
    }

    private <K, V> void put(Table<K, V> table, K key, V value, long deadline) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        txn.put(handle.info(), handle.storedKey(key), handle.storedValue(value), deadline);
    }

    @Override
    public <K, V> void delete(Table<K, V> table, K key) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        txn.put(handle.info(), handle.storedKey(key), Layer.DELETED, Deadline.NONE);
    }

    @Override
    public <K, V> void deleteRange(Table<K, V> table, Range<K> range) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        txn.deleteRange(handle.info(), Objects.requireNonNull(range, "range").in(handle));
    }

    @Override
    public <K, V> @Nullable V getForUpdate(Table<K, V> table, K key) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        byte[] stored = handle.storedKey(key);
        byte[] value = txn.getForUpdate(stored);
        // The table may have been dropped during the wait.
        handle.info().checkExists();
        return handle.valueOrNull(stored, value);
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> firstForUpdate(Table<K, V> table, Range<K> range) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        KeyRange keys = Objects.requireNonNull(range, "range").in(handle);
        backend.engine().catchUp();
        Map.Entry<byte[], byte[]> taken = txn.firstForUpdate(keys);
        handle.info().checkExists();
        return taken == null ? null : handle.entryOf(taken);
    }
}
