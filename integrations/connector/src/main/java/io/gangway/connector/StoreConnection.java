package io.gangway.connector;

import io.gangway.WriteAccess;

/**
 * Reads and writes in the server's current transaction. One thread at a time.
 *
 * <p>Outside a transaction, and after {@link #close}, every call throws {@link IllegalStateException}.
 */
public interface StoreConnection extends WriteAccess, AutoCloseable {
    /** Gives the connection back to the server. The transaction goes on. May be called twice. */
    @Override
    void close();
}
