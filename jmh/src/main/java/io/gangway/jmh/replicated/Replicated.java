package io.gangway.jmh.replicated;

/** One node of a replicated engine, whose commits return once a majority has synced them. Thread-safe. */
interface Replicated {
    boolean leads();

    void put(byte[] key, byte[] value);

    /** Adds one to a counter that all nodes share. */
    default void increment() {
        throw new UnsupportedOperationException("Only this engine's leader can write");
    }
}
