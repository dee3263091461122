package io.gangway.engine.common;

/**
 * The way that a scan goes. A bound is a place between keys, named by the key just above it, so that one piece of
 * code serves both ways.
 */
public enum Direction {
    FORWARD,
    REVERSE;

    /** Compares two keys, or two bounds, in the order that a scan meets them. */
    public int compare(byte[] a, byte[] b) {
        return this == FORWARD ? Keys.compare(a, b) : Keys.compare(b, a);
    }

    public byte[] start(KeyRange range) {
        return this == FORWARD ? range.lower() : range.upper();
    }

    public byte[] end(KeyRange range) {
        return this == FORWARD ? range.upper() : range.lower();
    }

    /** Returns the bound that a scan passes just after a key. */
    public byte[] after(byte[] key) {
        return this == FORWARD ? Keys.successor(key) : key;
    }

    /** Says whether a scan meets a key before it passes a bound. */
    public boolean precedes(byte[] key, byte[] bound) {
        return (Keys.compare(key, bound) < 0) == (this == FORWARD);
    }

    public KeyRange between(byte[] start, byte[] end) {
        return this == FORWARD ? new KeyRange(start, end) : new KeyRange(end, start);
    }

    public Direction opposite() {
        return this == FORWARD ? REVERSE : FORWARD;
    }
}
