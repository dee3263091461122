package io.gangway.engine.view;

/** How far a store's commits have come, as readers need to know it. Thread-safe; neither LSN ever falls. */
public interface Timeline {
    /** Returns the LSN through which the layers hold every commit. Transactions read as of this. */
    long applied();

    /** Returns the LSN through which commits may be shown outside a transaction. */
    long visible();

    /** Returns the time by which a read that begins now judges deadlines, in microseconds since 1970. */
    long readMicros();

    /** Returns the time of the last applied commit, or 0 if that is not known. */
    long timeMicros();

    /** Says false if no key through the applied LSN has a deadline. */
    boolean hasDeadlines();
}
