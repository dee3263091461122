package io.gangway;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reading tables. Keys sort as the unsigned bytes of their encoding, and arrays that are handed out are the caller's. A
 * read never waits for a key's lock. Each subtype says which threads may use it. Not for users to implement.
 *
 * <p>A key that has expired is absent from every read. A transaction, a snapshot or a cursor judges that by the time of
 * its snapshot.
 *
 * <p>Every method throws {@link IllegalArgumentException} for another store's table, a key or bound over 8 KiB, or what
 * a built-in codec refuses; {@link IllegalStateException} for a dropped table or after close; and {@link
 * CorruptionException} if it meets damage. A snapshot or a transaction may also throw {@link SnapshotExpiredException}.
 */
public interface ReadAccess {
    /** Returns a key's value, or null if the key is absent. */
    <K, V> @Nullable V get(Table<K, V> table, K key);

    /** Returns a key's value, or the fallback, which must not be null, if the key is absent. */
    <K, V> V getOrDefault(Table<K, V> table, K key, V fallback);

    /**
     * Returns a cursor over a range, first key first. It sees no commit made after it was opened, unless its
     * transaction moves on in {@link WriteAccess#getForUpdate}. Close it, or read it to its end.
     */
    <K, V> Cursor<K, V> scan(Table<K, V> table, Range<K> range);

    /** Returns a cursor over the same keys as {@link #scan}, last first. */
    <K, V> Cursor<K, V> scanReverse(Table<K, V> table, Range<K> range);

    /** Returns the first entry of a range, or null if it is empty. */
    <K, V> Map.@Nullable Entry<K, V> first(Table<K, V> table, Range<K> range);

    /** Returns the last entry of a range, or null if it is empty. */
    <K, V> Map.@Nullable Entry<K, V> last(Table<K, V> table, Range<K> range);

    /**
     * Returns how many keys a range has, exactly, and isolated as a scan of it is. It decodes nothing, but visits each
     * key; {@link Store#estimate} does not.
     */
    <K, V> long count(Table<K, V> table, Range<K> range);

    /**
     * Returns when a key expires, to the microsecond, or null if it is absent or permanent. It reads the key as {@link
     * #get} does.
     */
    <K, V> @Nullable Instant expiry(Table<K, V> table, K key);
}
