package io.gangway.jmh.engines;

import java.util.OptionalLong;

/** An open engine with one table of byte strings. Thread-safe. Closing it closes its sessions. */
public interface Database extends AutoCloseable {
    /** Returns a session for one thread at a time. */
    Session session() throws Exception;

    /** Brings the log to the state of a long-running service, where that is faster than a new one. */
    default void primeLog() throws Exception {}

    /** Returns the engine's own count of log flushes, if it keeps one. */
    default OptionalLong flushes() {
        return OptionalLong.empty();
    }
}
