package io.gangway;

/** Which concurrent changes make a transaction fail. At both levels it reads from one snapshot. */
public enum Isolation {
    /** A change to any key or part of a range that it read. Writes without reads never conflict. */
    SERIALIZABLE,
    /** A change to any key that it writes. This allows write skew, and its reads take no memory. */
    SNAPSHOT
}
