package io.gangway;

import io.gangway.engine.Backend;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.view.Reads;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@link ReadAccess} over reads by stored key. As thread-safe as those. */
class TypedReads implements ReadAccess {
    final Backend backend;

    private final Reads reads;

    TypedReads(Backend backend, Reads reads) {
        this.backend = backend;
        this.reads = reads;
    }

    @Override
    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        byte[] stored = handle.storedKey(key);
        byte[] value = reads.get(stored);
        if (value == null) {
            // On a cluster's member the read catches up first, and may have applied the drop of this table.
            handle.info().checkExists();
        }
        return handle.valueOrNull(stored, value);
    }

    @Override
    public <K, V> V getOrDefault(Table<K, V> table, K key, V fallback) {
        Objects.requireNonNull(fallback, "fallback");
        return Objects.requireNonNullElse(get(table, key), fallback);
    }

    @Override
    public <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range) {
        return cursor(table, range, Direction.FORWARD);
    }

    @Override
    public <K, V> Cursor<K, V> scanReverse(Table<K, V> table, Range<K> range) {
        return cursor(table, range, Direction.REVERSE);
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> first(Table<K, V> table, Range<K> range) {
        return head(table, range, Direction.FORWARD);
    }

    @Override
    public <K, V> Map.@Nullable Entry<K, V> last(Table<K, V> table, Range<K> range) {
        return head(table, range, Direction.REVERSE);
    }

    @Override
    public <K, V> long count(Table<K, V> table, Range<K> range) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        backend.checkOpen();
        long count = reads.count(Objects.requireNonNull(range, "range").in(handle));
        handle.info().checkExists();
        return count;
    }

    @Override
    public <K, V> @Nullable Instant expiry(Table<K, V> table, K key) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        long deadline = reads.deadline(handle.storedKey(key));
        handle.info().checkExists();
        return deadline == Deadline.NONE ? null : Deadline.toInstant(deadline);
    }

    /** Returns the deadline of a lifetime that begins now. */
    long deadlineOf(Duration lifetime) {
        return Deadline.ofLifetime(
                backend.engine().state().marks().nowMicros(), Objects.requireNonNull(lifetime, "lifetime"));
    }

    private <K, V> Map.@Nullable Entry<K, V> head(Table<K, V> table, Range<K> range, Direction direction) {
        try (Cursor<K, V> cursor = cursor(table, range, direction)) {
            return cursor.next() ? Map.entry(cursor.key(), cursor.value()) : null;
        }
    }

    private <K, V> Cursor<K, V> cursor(Table<K, V> table, Range<K> range, Direction direction) {
        TableHandle<K, V> handle = TableHandle.of(table, backend);
        backend.checkOpen();
        return new TypedCursor<>(
                handle, reads.scan(Objects.requireNonNull(range, "range").in(handle), direction));
    }
}
