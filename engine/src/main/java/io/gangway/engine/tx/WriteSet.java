package io.gangway.engine.tx;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.LayerSource;
import io.gangway.engine.record.Batch;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.TableInfo;
import io.gangway.wal.core.Log;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's private writes. One thread at a time. Arrays that are passed in are kept.
 *
 * <p>A range delete removes the writes in it, so a key's entry is always newer than a range that covers it.
 */
final class WriteSet implements PreparedState.Writes {
    /** Leaves room in a log record for what a prepared transaction adds. */
    private static final long MAX_ENCODED_BYTES = Log.MAX_RECORD_BYTES - (1 << 20);

    private final long maxBytes;
    private final NavigableMap<byte[], byte[]> writes = new TreeMap<>(Keys.ORDER);
    private final NavigableMap<byte[], byte[]> clears = new TreeMap<>(Keys.ORDER);
    private final Set<TableInfo> tables = new HashSet<>(2);
    private long userBytes;
    private long loggedBytes;
    private long unloggedBytes;

    WriteSet(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Returns the record that a set of this one write would give. */
    static StoreRecord recordOfOne(byte[] key, byte[] value, long maxBytes) {
        if (userBytes(key, value) > maxBytes) {
            throw tooLarge(maxBytes);
        }
        ByteBuffer batch = Batch.allocate(encodedBytes(key, value));
        encode(key, value, batch);
        return Keys.isUnlogged(key) ? StoreRecord.decode(Keys.EMPTY, batch.array()) : StoreRecord.decode(batch.array());
    }

    /** Sets a key's value, which may be {@link Layer#DELETED}. */
    void put(TableInfo table, byte[] key, byte[] value) {
        byte[] old = writes.put(key, value);
        long growth = old == null ? userBytes(key, value) : value.length - old.length;
        if (!fits(growth, encodedBytes(key, value))) {
            writes.compute(key, (same, refused) -> old);
            throw tooLarge(maxBytes);
        }
        if (old != null) {
            count(key, -userBytes(key, old), -encodedBytes(key, old));
        }
        count(key, userBytes(key, value), encodedBytes(key, value));
        tables.add(table);
    }

    void clear(TableInfo table, KeyRange range) {
        Map<byte[], byte[]> covered = writes.subMap(range.lower(), range.upper());
        long freed = covered.entrySet().stream()
                .mapToLong(write -> userBytes(write.getKey(), write.getValue()))
                .sum();
        if (!fits(userBytes(range) - freed, Batch.clearBytes(range))) {
            throw tooLarge(maxBytes);
        }
        covered.forEach((key, value) -> count(key, -userBytes(key, value), -encodedBytes(key, value)));
        covered.clear();
        KeyRange merged = range;
        for (Map.Entry<byte[], byte[]> other;
                (other = clears.lowerEntry(merged.upper())) != null
                        && Keys.compare(other.getValue(), merged.lower()) > 0; ) {
            KeyRange absorbed = new KeyRange(other.getKey(), other.getValue());
            clears.remove(absorbed.lower());
            count(absorbed.lower(), -userBytes(absorbed), -Batch.clearBytes(absorbed));
            merged = new KeyRange(
                    Keys.min(merged.lower(), absorbed.lower()), Keys.max(merged.upper(), absorbed.upper()));
        }
        clears.put(merged.lower(), merged.upper());
        count(merged.lower(), userBytes(merged), Batch.clearBytes(merged));
        tables.add(table);
    }

    private boolean fits(long moreUserBytes, long moreEncodedBytes) {
        return userBytes + moreUserBytes <= maxBytes
                && loggedBytes + unloggedBytes + moreEncodedBytes <= MAX_ENCODED_BYTES;
    }

    private static IllegalArgumentException tooLarge(long maxBytes) {
        return new IllegalArgumentException("This write would take the transaction past its limit of " + maxBytes
                + " bytes; commit in parts, or raise maxTransactionBytes");
    }

    private void count(byte[] key, long user, long encoded) {
        userBytes += user;
        loggedBytes += Keys.isUnlogged(key) ? 0 : encoded;
        unloggedBytes += Keys.isUnlogged(key) ? encoded : 0;
    }

    private static long userBytes(byte[] key, byte[] value) {
        return (long) key.length - Keys.TABLE_BYTES + value.length;
    }

    private static long userBytes(KeyRange range) {
        return Math.max(1, (long) range.lower().length + range.upper().length - 2 * Keys.TABLE_BYTES);
    }

    private static long encodedBytes(byte[] key, byte[] value) {
        return value == Layer.DELETED ? Batch.deleteBytes(key) : Batch.putBytes(key, value.length);
    }

    /** Returns a key's value, or {@link Layer#DELETED}, or null if it was not written. */
    byte @Nullable [] get(byte[] key) {
        byte[] value = writes.get(key);
        return value != null || clearedAround(key) == null ? value : Layer.DELETED;
    }

    private @Nullable KeyRange clearedAround(byte[] key) {
        Map.Entry<byte[], byte[]> floor = clears.floorEntry(key);
        return floor == null || Keys.compare(key, floor.getValue()) >= 0
                ? null
                : new KeyRange(floor.getKey(), floor.getValue());
    }

    boolean isEmpty() {
        return tables.isEmpty();
    }

    Set<TableInfo> tables() {
        return tables;
    }

    Footprint footprint() {
        return new Footprint(writes.keySet(), ranges());
    }

    private List<KeyRange> ranges() {
        return clears.isEmpty()
                ? List.of()
                : clears.entrySet().stream()
                        .map(clear -> new KeyRange(clear.getKey(), clear.getValue()))
                        .toList();
    }

    boolean hasUnloggedWrites() {
        return unloggedBytes > 0;
    }

    @Override
    public long loggedBytes() {
        return loggedBytes;
    }

    @Override
    public void encodeLogged(ByteBuffer target) {
        encode(false, target);
    }

    /** Returns the record that commits these writes. */
    StoreRecord toRecord() {
        return StoreRecord.decode(encode(false, loggedBytes), encode(true, unloggedBytes));
    }

    private byte[] encode(boolean unlogged, long bytes) {
        return bytes == 0 ? Keys.EMPTY : encode(unlogged, Batch.allocate(bytes)).array();
    }

    private ByteBuffer encode(boolean unlogged, ByteBuffer target) {
        for (KeyRange range : ranges()) {
            if (Keys.isUnlogged(range.lower()) == unlogged) {
                Batch.clear(target, range);
            }
        }
        for (Map.Entry<byte[], byte[]> write : writes.entrySet()) {
            byte[] key = write.getKey();
            if (Keys.isUnlogged(key) == unlogged) {
                encode(key, write.getValue(), target);
            }
        }
        return target;
    }

    private static void encode(byte[] key, byte[] value, ByteBuffer target) {
        if (value == Layer.DELETED) {
            Batch.delete(target, key);
        } else {
            Batch.put(target, key, value);
        }
    }

    /** Returns the writes in a range. The layer keeps its current entry, whatever is written meanwhile. */
    LayerSource scan(KeyRange range, Direction direction) {
        return new LayerSource() {
            private Map.@Nullable Entry<byte[], byte[]> entry;

            @Override
            public void seek(byte[] bound) {
                entry = direction == Direction.FORWARD ? writes.ceilingEntry(bound) : writes.lowerEntry(bound);
                entry = entry != null && direction.precedes(entry.getKey(), direction.end(range)) ? entry : null;
            }

            @Override
            public void advance() {
                seek(direction.after(Objects.requireNonNull(entry).getKey()));
            }

            @Override
            public byte @Nullable [] key() {
                return entry == null ? null : entry.getKey();
            }

            @Override
            public boolean deleted() {
                return Objects.requireNonNull(entry).getValue() == Layer.DELETED;
            }

            @Override
            public byte[] value() {
                return Objects.requireNonNull(entry).getValue().clone();
            }

            @Override
            public boolean hasClears() {
                return !clears.isEmpty();
            }

            @Override
            public @Nullable KeyRange clearedAround(byte[] key) {
                return WriteSet.this.clearedAround(key);
            }
        };
    }
}
