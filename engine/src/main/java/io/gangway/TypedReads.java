package io.gangway;

import io.gangway.engine.Engine;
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
    final Engine engine;

    private final Reads reads;

    TypedReads(Engine engine, Reads reads) {
        this.engine = engine;
        this.reads = reads;
    }

    @Override
    public <K, V> @Nullable V get(Table<K, V> table, K key) {
        TableHandle<K, V> handle = TableHandle.of(table, engine);
        byte[] stored = handle.storedKey(key);
        return handle.valueOrNull(stored, reads.get(stored));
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
        TableHandle<K, V> handle = TableHandle.of(table, engine);
        engine.checkOpen();
        long count = reads.count(Objects.requireNonNull(range, "range").in(handle));
        handle.info().checkExists();
        return count;
    }

    @Override
    public <K, V> @Nullable Instant expiry(Table<K, V> table, K key) {
        long deadline = reads.deadline(TableHandle.of(table, engine).storedKey(key));
        return deadline == Deadline.NONE ? null : Deadline.toInstant(deadline);
    }

    /** Returns the deadline of a lifetime that begins now. */
    long deadlineOf(Duration lifetime) {
        return Deadline.ofLifetime(engine.state().marks().nowMicros(), Objects.requireNonNull(lifetime, "lifetime"));
    }

    private <K, V> Map.@Nullable Entry<K, V> head(Table<K, V> table, Range<K> range, Direction direction) {
        try (Cursor<K, V> cursor = cursor(table, range, direction)) {
            return cursor.next() ? Map.entry(cursor.key(), cursor.value()) : null;
        }
    }

    private <K, V> Cursor<K, V> cursor(Table<K, V> table, Range<K> range, Direction direction) {
        TableHandle<K, V> handle = TableHandle.of(table, engine);
        engine.checkOpen();
        return new TypedCursor<>(
                handle, reads.scan(Objects.requireNonNull(range, "range").in(handle), direction));
    }
}
