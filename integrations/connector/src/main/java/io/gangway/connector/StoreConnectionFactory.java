package io.gangway.connector;

import io.gangway.Store;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import java.io.Serializable;

/** What an application looks up or injects with {@code @Resource}. Thread-safe. */
public interface StoreConnectionFactory extends Serializable, Referenceable {
    /**
     * Returns a connection, which the server enlists in the current transaction. Close it.
     *
     * @throws ResourceException if the server has none to give, the adapter is not running, or the store does not open
     */
    StoreConnection getConnection() throws ResourceException;

    /**
     * Returns the store, for its tables, backups, and work outside the server's transactions. Do not close it: the
     * adapter does, when it is undeployed.
     *
     * @throws ResourceException if the adapter is not running, or the store does not open
     */
    Store store() throws ResourceException;
}
