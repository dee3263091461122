package io.gangway.twophase.spi;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Table;
import io.gangway.WriteAccess;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends each call to a transaction that a subclass finds at that moment. As thread-safe as the subclass. */
public abstract class ForwardingAccess implements WriteAccess {
    /** Holds no state. */
    protected ForwardingAccess() {}

    /** Runs an operation that writes or locks, and so needs a transaction. */
    protected abstract <T extends @Nullable Object> T write(Function<WriteAccess, T> operation);

    /** Runs an operation that only reads; by default, as one that writes. */
    protected <T extends @Nullable Object> T read(Function<ReadAccess, T> operation) {
        return write(operation::apply);
    }

    /** Opens a cursor; by default, as any other read. */
    protected <K, V> Cursor<K, V> open(Function<ReadAccess, Cursor<K, V>> scan) {
        return read(scan);
    }

    @Override
    public final <K, V> @Nullable V get(Table<K, V> table, K key) {
        return this.<@Nullable V>read(access -> access.get(table, key));
    }

    @Override
    public final <K, V> V getOrDefault(Table<K, V> table, K key, V fallback) {
        return read(access -> access.getOrDefault(table, key, fallback));
    }

    @Override
    public final <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range) {
        return open(access -> access.scan(table, range));
    }

    @Override
    public final <K, V> Cursor<K, V> scanReverse(Table<K, V> table, Range<K> range) {
        return open(access -> access.scanReverse(table, range));
    }

    @Override
    public final <K, V> Map.@Nullable Entry<K, V> first(Table<K, V> table, Range<K> range) {
        return this.<Map.@Nullable Entry<K, V>>read(access -> access.first(table, range));
    }

    @Override
    public final <K, V> Map.@Nullable Entry<K, V> last(Table<K, V> table, Range<K> range) {
        return this.<Map.@Nullable Entry<K, V>>read(access -> access.last(table, range));
    }

    @Override
    public final <K, V> long count(Table<K, V> table, Range<K> range) {
        return read(access -> access.count(table, range));
    }

    @Override
    public final <K, V> @Nullable Instant expiry(Table<K, V> table, K key) {
        return this.<@Nullable Instant>read(access -> access.expiry(table, key));
    }

    @Override
    public final <K, V> Map.@Nullable Entry<K, V> firstForUpdate(Table<K, V> table, Range<K> range) {
        return this.<Map.@Nullable Entry<K, V>>write(access -> access.firstForUpdate(table, range));
    }

    @Override
    public final <K, V> @Nullable V getForUpdate(Table<K, V> table, K key) {
        return this.<@Nullable V>write(access -> access.getForUpdate(table, key));
    }

    @Override
    public final <K, V> void put(Table<K, V> table, K key, V value) {
        change(access -> access.put(table, key, value));
    }

    @Override
    public final <K, V> void put(Table<K, V> table, K key, V value, Duration lifetime) {
        change(access -> access.put(table, key, value, lifetime));
    }

    @Override
    public final <K, V> void put(Table<K, V> table, K key, V value, Instant deadline) {
        change(access -> access.put(table, key, value, deadline));
    }

    @Override
    public final <K, V> void delete(Table<K, V> table, K key) {
        change(access -> access.delete(table, key));
    }

    @Override
    public final <K, V> void deleteRange(Table<K, V> table, Range<K> range) {
        change(access -> access.deleteRange(table, range));
    }

    private void change(Consumer<WriteAccess> operation) {
        write(access -> {
            operation.accept(access);
            return true;
        });
    }
}
