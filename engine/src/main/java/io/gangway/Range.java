package io.gangway;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Some of a table's keys, which lie next to each other in the order of their encodings.
 *
 * <p>Immutable, if its bounds are: an array is copied, but any other bound is kept, and encoded each time that the
 * range is used. A bound need not be a key of the table, and must not be null.
 */
public final class Range<K> {
    private enum Kind {
        FROM,
        AFTER,
        BEFORE,
        THROUGH,
        PREFIX
    }

    private record Bound<K>(Kind kind, K key) {}

    private final List<Bound<K>> bounds;

    private Range(List<Bound<K>> bounds) {
        this.bounds = bounds;
    }

    @SuppressWarnings("unchecked") // a byte array's clone is a byte array
    private static <K> Range<K> of(Kind kind, K key) {
        Objects.requireNonNull(key, "a range's bound");
        return new Range<>(List.of(new Bound<>(kind, key instanceof byte[] bytes ? (K) bytes.clone() : key)));
    }

    /** Returns every key. */
    public static <K> Range<K> all() {
        return new Range<>(List.of());
    }

    /** Returns the keys at or above a bound. */
    public static <K> Range<K> from(K lower) {
        return of(Kind.FROM, lower);
    }

    /** Returns the keys above a bound. */
    public static <K> Range<K> after(K lower) {
        return of(Kind.AFTER, lower);
    }

    /** Returns the keys below a bound. */
    public static <K> Range<K> before(K upper) {
        return of(Kind.BEFORE, upper);
    }

    /** Returns the keys at or below a bound. */
    public static <K> Range<K> through(K upper) {
        return of(Kind.THROUGH, upper);
    }

    /** Returns the keys at or above one bound and below another; none, unless the first is lower. */
    public static <K> Range<K> between(K lower, K upper) {
        return from(lower).and(before(upper));
    }

    /** Returns the keys whose encoding starts with the prefix's. A {@link Tuple} matches whole parts only. */
    public static <K> Range<K> prefix(K prefix) {
        return of(Kind.PREFIX, prefix);
    }

    /** Returns the keys that are in both ranges. */
    public Range<K> and(Range<K> other) {
        List<Bound<K>> both = new ArrayList<>(bounds);
        both.addAll(other.bounds);
        return new Range<>(both);
    }

    KeyRange in(TableHandle<K, ?> table) {
        KeyRange all = table.allKeys();
        KeyRange range = all;
        for (Bound<K> bound : bounds) {
            byte[] key = table.storedKey(bound.key);
            range = range.intersect(
                    switch (bound.kind) {
                        case FROM -> new KeyRange(key, all.upper());
                        case AFTER -> new KeyRange(Keys.successor(key), all.upper());
                        case BEFORE -> new KeyRange(all.lower(), key);
                        case THROUGH -> new KeyRange(all.lower(), Keys.successor(key));
                        case PREFIX -> new KeyRange(key, prefixEnd(key, all));
                    });
        }
        return range;
    }

    /** A carry into the table's id can leave a bound that is shorter than an id, which no log record may hold. */
    private static byte[] prefixEnd(byte[] prefix, KeyRange table) {
        byte[] end = Keys.prefixEnd(prefix);
        return end.length < Keys.TABLE_BYTES ? table.upper() : end;
    }
}
