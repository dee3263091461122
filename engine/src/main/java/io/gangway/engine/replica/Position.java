package io.gangway.engine.replica;

/** The place of an entry in a cluster's log. */
public record Position(long term, long index) {
    /** That of a store which has applied none. */
    public static final Position NONE = new Position(0, -1);
}
