package io.gangway;

import java.time.Instant;

/**
 * A transaction in doubt. Thread-safe. It is invisible, and locks what it wrote and read, through any restart.
 *
 * <p>Both outcomes are durable on return, and work on a full disk. After {@link StoreFailedException} it stays in
 * doubt. A second outcome is an {@link IllegalStateException}.
 */
public interface PreparedTransaction {
    /** Returns a copy of the id that it was prepared with. */
    byte[] id();

    /** Returns when it was prepared. */
    Instant preparedAt();

    /** Commits; this never conflicts. */
    void commit();

    /** Discards the writes. */
    void rollback();
}
