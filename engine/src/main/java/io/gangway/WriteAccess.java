package io.gangway;

import org.jspecify.annotations.Nullable;

/**
 * Reading and writing inside a transaction, whoever finishes it. Reads, cursors too, see the transaction's own writes.
 * Keys and values are encoded at once, so the caller may change them afterwards. Not for users to implement.
 *
 * <p>A write that would pass a limit, {@link Options.Builder#maxTransactionBytes} among them, or any call for which the
 * heap has no room, throws {@link IllegalArgumentException} and leaves the transaction usable. A write to a read-only
 * store, and any call after the transaction has ended, throws {@link IllegalStateException}.
 */
public interface WriteAccess extends ReadAccess {
    /** Sets a key, of up to 8 KiB, to a value of up to 64 MiB. Either may be empty. Takes no lock before commit. */
    <K, V> void put(Table<K, V> table, K key, V value);

    /** Removes a key, if it is there. Takes no lock before commit. */
    <K, V> void delete(Table<K, V> table, K key);

    /**
     * Removes every key that a range holds at the commit, but for those that this transaction puts later. The cost does
     * not depend on their number. Takes no lock before commit.
     */
    <K, V> void deleteRange(Table<K, V> table, Range<K> range);

    /**
     * Locks a key, present or not, until the transaction ends, and returns its newest value, or null. Waiters get a key
     * in the order that they asked. If the key has changed since the snapshot, a serializable transaction moves its
     * snapshot forward, so lock first and read afterwards.
     *
     * @throws ConflictException on a deadlock, a timeout or an interrupt; or if the key has changed and the snapshot
     *     cannot move, because something that was read has changed too or the isolation is {@link Isolation#SNAPSHOT}.
     *     The transaction was rolled back.
     */
    <K, V> @Nullable V getForUpdate(Table<K, V> table, K key);
}
