package io.gangway;

import org.jspecify.annotations.Nullable;

/**
 * Reading and writing inside a transaction, whoever finishes it. Reads, cursors too, see the transaction's own writes.
 *
 * <p>A write that would pass a limit throws {@link IllegalArgumentException}, and leaves the transaction usable.
 */
public interface WriteAccess extends ReadAccess {
    /** Sets a key's value, of up to 64 MiB. Takes no lock before commit. */
    <K, V> void put(Table<K, V> table, K key, V value);

    /** Removes a key, if it is there. Takes no lock before commit. */
    <K, V> void delete(Table<K, V> table, K key);

    /** Removes every key of a range, at a cost that does not depend on their number. */
    <K, V> void deleteRange(Table<K, V> table, Range<K> range);

    /**
     * Locks a key, present or not, until the transaction ends, and returns its newest value. Waiters get a key in the
     * order that they asked.
     *
     * @throws ConflictException on a deadlock, a timeout or an interrupt; or if the key has changed since the
     *     snapshot, unless the transaction is serializable and nothing else that it read has
     */
    <K, V> @Nullable V getForUpdate(Table<K, V> table, K key);
}
