package io.gangway.engine.common;

/** The time by which a read judges deadlines. It is asked only about keys that have one. */
public interface Moment {
    boolean isPast(long deadline);
}
