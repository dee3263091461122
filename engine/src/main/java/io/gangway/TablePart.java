package io.gangway;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.tx.Txn;
import io.gangway.engine.view.Reads;
import io.gangway.engine.view.Scan;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Some neighbouring keys of a table, on which each call is a transaction of its own. It is what a {@link TableMap} and
 * its views share. Immutable.
 */
record TablePart<K, V>(TableHandle<K, V> table, KeyRange range) {
    /** One key, within a transaction. */
    final class Slot {
        private final Txn txn;
        private final byte[] key;
        private final byte @Nullable [] found;

        private Slot(Txn txn, byte[] key) {
            this.txn = txn;
            this.key = key;
            this.found = range.contains(key) ? txn.get(key) : null;
        }

        boolean isPresent() {
            return found != null;
        }

        @Nullable
        V value() {
            return table.valueOrNull(key, found);
        }

        boolean holds(byte[] encoded) {
            return matches(key, found, encoded);
        }

        /** Puts a value, or deletes the key if that is null, and returns the value. */
        @Nullable
        V set(@Nullable V value) {
            if (value != null) {
                put(txn, key, value);
            } else if (found != null) {
                delete(txn, key);
            }
            return value;
        }

        /** As {@link #set}, and returns the value that it replaced. */
        @Nullable
        V swap(@Nullable V value) {
            V before = value();
            set(value);
            return before;
        }
    }

    /** A key of another type is refused by the codec, with the {@link ClassCastException} that a map may throw. */
    @SuppressWarnings("unchecked")
    byte[] storedKey(@Nullable Object key) {
        return table.storedKey((K) Objects.requireNonNull(key, "key"));
    }

    /** Returns a value's encoding, in an array of its own. */
    @SuppressWarnings("unchecked")
    byte[] encoded(@Nullable Object value) {
        return table.storedValue((V) Objects.requireNonNull(value, "value")).clone();
    }

    /**
     * Says whether a stored value has an encoding. A user's codec may have written it in an older form, so it is then
     * encoded anew; otherwise a loop of get and replace would never end.
     */
    boolean matches(byte[] key, byte @Nullable [] stored, byte[] encoded) {
        return stored != null
                && (Arrays.equals(stored, encoded)
                        || (FunctionCodec.idOf(table.values()) == FunctionCodec.CUSTOM
                                && Arrays.equals(encoded(table.valueOrNull(key, stored)), encoded)));
    }

    Reads reads() {
        table.backend().checkOpen();
        table.info().checkExists();
        return table.backend().reads();
    }

    byte @Nullable [] get(byte[] key) {
        Reads reads = reads();
        byte[] value = range.contains(key) ? reads.get(key) : null;
        table.info().checkExists();
        return value;
    }

    /** Returns what a function makes of the first entry in a direction, or null if there is none. */
    <T> @Nullable T first(Direction direction, Function<Scan, T> read) {
        return first(reads(), direction, read);
    }

    private <T> @Nullable T first(Reads reads, Direction direction, Function<Scan, T> read) {
        try (Scan scan = reads.scan(range, direction)) {
            return scan.next() ? read.apply(scan) : null;
        }
    }

    /** As {@link #first}, and deletes that entry. */
    <T> @Nullable T poll(Direction direction, Function<Scan, T> read) {
        return this.<@Nullable T>transact(txn -> first(txn, direction, scan -> {
            T result = read.apply(scan);
            delete(txn, scan.key());
            return result;
        }));
    }

    /** Returns the first stored key whose value has an encoding, or null. */
    byte @Nullable [] find(Direction direction, byte[] encoded) {
        try (Scan scan = reads().scan(range, direction)) {
            while (scan.next()) {
                if (matches(scan.key(), scan.value(), encoded)) {
                    return scan.key();
                }
            }
            return null;
        }
    }

    K keyAt(Scan scan) {
        return table.keyOf(scan.key());
    }

    Map.Entry<K, V> entryAt(Scan scan) {
        return table.entryOf(Map.entry(scan.key(), scan.value()));
    }

    /** Returns the keys that lie beyond a stored one in a direction, with that one or without. */
    TablePart<K, V> beyond(byte[] key, boolean inclusive, Direction direction) {
        return new TablePart<>(table, range.intersect(sideOf(key, inclusive, direction)));
    }

    /** As {@link #beyond}, for the bound of a view, which must lie within this one. */
    TablePart<K, V> narrowed(byte[] key, boolean inclusive, Direction direction) {
        KeyRange side = sideOf(key, inclusive, direction);
        boolean within = Keys.compare(side.lower(), range.lower()) >= 0
                && Keys.compare(side.upper(), range.upper()) <= 0
                && Keys.compare(Keys.successor(key), range.lower()) >= 0
                && Keys.compare(key, range.upper()) <= 0;
        if (!within) {
            throw outside(key);
        }
        return new TablePart<>(table, side);
    }

    private KeyRange sideOf(byte[] key, boolean inclusive, Direction direction) {
        return direction == Direction.FORWARD
                ? new KeyRange(inclusive ? key : Keys.successor(key), range.upper())
                : new KeyRange(range.lower(), inclusive ? Keys.successor(key) : key);
    }

    private IllegalArgumentException outside(byte[] key) {
        return new IllegalArgumentException(
                "This view's range does not hold " + table.info().describe(key));
    }

    /** Reads a stored key and perhaps writes it, atomically. The work may be run again. */
    <T extends @Nullable Object> T change(byte[] key, Function<Slot, T> work) {
        return transact(txn -> work.apply(new Slot(txn, key)));
    }

    /** Deletes a stored key without decoding it, and says whether it was there. */
    boolean remove(byte[] key) {
        return change(key, slot -> {
            slot.set(null);
            return slot.isPresent();
        });
    }

    /** Sets or deletes a stored key if its value has an encoding, and says whether it had. */
    boolean replace(byte[] key, byte[] encoded, @Nullable V value) {
        return change(key, slot -> {
            boolean holds = slot.holds(encoded);
            if (holds) {
                slot.set(value);
            }
            return holds;
        });
    }

    void putAll(Map<? extends K, ? extends V> entries) {
        transact(txn -> {
            entries.forEach((key, value) -> put(txn, table.storedKey(key), value));
            return true;
        });
    }

    void clear() {
        transact(txn -> {
            txn.deleteRange(table.info(), range);
            return true;
        });
    }

    private void put(Txn txn, byte[] key, V value) {
        if (!range.contains(key)) {
            throw outside(key);
        }
        txn.put(table.info(), key, table.storedValue(value), Deadline.NONE);
    }

    private void delete(Txn txn, byte[] key) {
        txn.put(table.info(), key, Layer.DELETED, Deadline.NONE);
    }

    private <T extends @Nullable Object> T transact(Function<Txn, T> work) {
        table.info().checkExists();
        return table.backend().call(engine -> engine.retryLoop().run(Durability.SYNC, work));
    }
}
