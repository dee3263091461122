package io.gangway.connector;

import io.gangway.StoreException;
import io.gangway.WriteAccess;
import io.gangway.twophase.spi.ForwardingAccess;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The application's handle on a pooled connection. The server may move it to another, or end it, from any thread. */
final class Handle extends ForwardingAccess implements StoreConnection {
    private final AtomicReference<@Nullable ManagedStore> owner = new AtomicReference<>();

    /** Returns the connection that it belonged to before. */
    @Nullable
    ManagedStore moveTo(@Nullable ManagedStore connection) {
        return owner.getAndSet(connection);
    }

    @Override
    protected <T extends @Nullable Object> T write(Function<WriteAccess, T> operation) {
        ManagedStore connection = owner.get();
        if (connection == null) {
            throw new IllegalStateException("The connection is closed");
        }
        try {
            return operation.apply(connection.access());
        } catch (StoreException | IllegalStateException e) {
            connection.reportIfBroken();
            throw e;
        }
    }

    @Override
    public void close() {
        ManagedStore connection = moveTo(null);
        if (connection != null) {
            connection.closed(this);
        }
    }
}
