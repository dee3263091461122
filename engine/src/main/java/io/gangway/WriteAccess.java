package io.gangway;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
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
    /**
     * Sets a key, of up to 8 KiB, to a value of up to 64 MiB. Either may be empty. The key is permanent, whatever it
     * was before. Takes no lock before commit.
     */
    <K, V> void put(Table<K, V> table, K key, V value);

    /**
     * As {@link #put(Table, Object, Object, Instant)}, with a deadline that is the time of this call plus a lifetime.
     *
     * @throws IllegalArgumentException if the lifetime is not positive
     */
    <K, V> void put(Table<K, V> table, K key, V value, Duration lifetime);

    /**
     * Sets a key that is absent from a deadline on, and that the store then removes by itself. The deadline may be
     * past. It is kept to the microsecond, and cut to within 292,000 years of 1970. The store's time follows the clock,
     * but never goes back.
     *
     * <p>Expiring is no write, so a transaction may commit after a key that it read has expired. Whoever acts on a
     * key's absence, as on a lease that ran out, must therefore put or delete that key.
     */
    <K, V> void put(Table<K, V> table, K key, V value, Instant deadline);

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

    /**
     * Locks and returns the first entry of a range whose key no other transaction has locked or prepared, or returns
     * null. It never waits for a key, so competing consumers of a queue each get an entry of their own.
     *
     * <p>It looks at the newest state, with this transaction's writes, and passes over entries that were deleted since
     * the snapshot. An entry newer than the snapshot moves that, as in {@link #getForUpdate}. What it passed over does
     * not count as read, so a null proves nothing at commit. {@link Store#watch} tells when to look again.
     *
     * @throws ConflictException if the snapshot must move and cannot. The transaction was rolled back.
     */
    <K, V> Map.@Nullable Entry<K, V> firstForUpdate(Table<K, V> table, Range<K> range);
}
