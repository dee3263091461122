package io.gangway;

import java.time.Instant;

/**
 * A transaction in doubt. Thread-safe. It is invisible, and locks what it wrote or locked, and what it read if it is
 * serializable, through any restart. Not for users to implement.
 *
 * <p>Both outcomes are durable on return, and work on a full disk. After {@link StoreFailedException} it stays in
 * doubt. A second outcome is an {@link IllegalStateException}, and so is one in a store that is read-only or closed;
 * after a reopening, get it again from {@link Store#prepared}.
 */
public interface PreparedTransaction {
    /** Returns a copy of the id that it was prepared with. */
    byte[] id();

    /** Returns the system clock's time at the prepare, which is the same after a restart. */
    Instant preparedAt();

    /** Makes the writes durable and visible, and frees the locks. Never conflicts, and waits for no key. */
    void commit();

    /** Durably discards the writes, and frees the locks. */
    void rollback();
}
