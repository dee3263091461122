package io.gangway.engine.common;

import org.jspecify.annotations.Nullable;

/** The stored keys from {@code lower} up to, but not including, {@code upper}. */
public record KeyRange(byte[] lower, byte[] upper) {
    public static final KeyRange LOGGED = new KeyRange(Keys.of(0, Keys.EMPTY), Keys.of(Keys.UNLOGGED, Keys.EMPTY));
    public static final KeyRange UNLOGGED = new KeyRange(LOGGED.upper, Keys.of(-1, Keys.EMPTY));

    /** Every stored key. No table has the id of all ones, so that serves as the end. */
    public static final KeyRange ALL = new KeyRange(Keys.EMPTY, UNLOGGED.upper);

    public static KeyRange ofTable(int table) {
        return new KeyRange(Keys.of(table, Keys.EMPTY), Keys.of(table + 1, Keys.EMPTY));
    }

    public static KeyRange ofKey(byte[] key) {
        return new KeyRange(key, Keys.successor(key));
    }

    public boolean isEmpty() {
        return Keys.compare(lower, upper) >= 0;
    }

    public boolean contains(byte[] key) {
        return Keys.compare(lower, key) <= 0 && Keys.compare(key, upper) < 0;
    }

    /** Returns the upper bound as a user's key in the table of the lower, or null if it lies beyond that table. */
    public byte @Nullable [] userUpper() {
        // A page's bound may be shorter than a table's id, and then lies between two tables.
        boolean within = upper.length >= Keys.TABLE_BYTES && Keys.table(upper) == Keys.table(lower);
        return within ? Keys.userKey(upper) : null;
    }

    public KeyRange intersect(KeyRange other) {
        return new KeyRange(Keys.max(lower, other.lower), Keys.min(upper, other.upper));
    }

    /** Returns the least range that holds both. */
    public KeyRange span(KeyRange other) {
        return new KeyRange(Keys.min(lower, other.lower), Keys.max(upper, other.upper));
    }
}
