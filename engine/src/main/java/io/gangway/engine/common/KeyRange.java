package io.gangway.engine.common;

/** The stored keys from {@code lower} up to, but not including, {@code upper}. */
public record KeyRange(byte[] lower, byte[] upper) {
    public static final KeyRange LOGGED = new KeyRange(Keys.of(0, Keys.EMPTY), Keys.of(Keys.UNLOGGED, Keys.EMPTY));
    public static final KeyRange UNLOGGED = new KeyRange(LOGGED.upper, Keys.of(-1, Keys.EMPTY));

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

    public KeyRange intersect(KeyRange other) {
        return new KeyRange(Keys.max(lower, other.lower), Keys.min(upper, other.upper));
    }
}
