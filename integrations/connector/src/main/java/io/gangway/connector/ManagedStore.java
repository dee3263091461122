package io.gangway.connector;

import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import io.gangway.twophase.spi.ForwardingResource;
import io.gangway.twophase.spi.StoreCondition;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.io.PrintWriter;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * A pooled connection, which works in its local transaction if it has one, and otherwise in its XA branch. The
 * application uses it from one thread at a time; the server may roll it back or destroy it from another.
 */
final class ManagedStore implements ManagedConnection {
    private final Store store;
    private final XaConnection xa;
    private final XAResource resource;
    private final AtomicBoolean reported = new AtomicBoolean();
    private final LocalTransaction localTransaction = new Local();
    private final Set<Handle> handles = ConcurrentHashMap.newKeySet();
    private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Transaction> local = new AtomicReference<>();
    private volatile @Nullable PrintWriter logWriter;

    ManagedStore(Store store) throws ResourceException {
        this.store = store;
        try {
            this.xa = ResourceManager.of(store).connect();
        } catch (IllegalStateException e) {
            throw new ResourceException("The store was closed by someone other than the adapter", e);
        }
        this.resource = new ForwardingResource(xa.xaResource()) {
            @Override
            protected void onError() {
                reportIfBroken();
            }
        };
    }

    /** Says whether its store has stopped writing, or has been closed so that it can be reopened. */
    boolean isBroken() {
        return !StoreCondition.isUsable(store);
    }

    /** Tells the server, once, to take a connection of such a store out of its pool. */
    void reportIfBroken() {
        if (isBroken() && !reported.getAndSet(true)) {
            ConnectionEvent event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_ERROR_OCCURRED, broken());
            for (ConnectionEventListener listener : listeners) {
                try {
                    listener.connectionErrorOccurred(event);
                } catch (RuntimeException e) {
                    // An XA call may throw nothing but its own error.
                    System.getLogger(ManagedStore.class.getName())
                            .log(Level.WARNING, "The server took no notice of a failure", e);
                }
            }
        }
    }

    private static ResourceException broken() {
        return new ResourceException("The connection's store has failed or was closed; a new connection reopens it");
    }

    boolean isOf(Store other) {
        return store == other;
    }

    WriteAccess access() {
        Transaction transaction = local.get();
        return transaction == null ? xa : transaction;
    }

    @Override
    public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
            throws ResourceException {
        if (isBroken()) {
            reportIfBroken();
            throw broken();
        }
        Handle handle = new Handle();
        associateConnection(handle);
        return handle;
    }

    @Override
    public void associateConnection(Object connection) throws ResourceException {
        if (!(connection instanceof Handle handle)) {
            throw new ResourceException("Not a Gangway connection: " + connection);
        }
        ManagedStore previous = handle.moveTo(this);
        if (previous != null) {
            previous.handles.remove(handle);
        }
        handles.add(handle);
    }

    void closed(Handle handle) {
        handles.remove(handle);
        ConnectionEvent event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_CLOSED);
        event.setConnectionHandle(handle);
        listeners.forEach(listener -> listener.connectionClosed(event));
    }

    @Override
    public void cleanup() {
        handles.forEach(handle -> handle.moveTo(null));
        handles.clear();
        rollBackLocal();
    }

    private void rollBackLocal() {
        Transaction transaction = local.getAndSet(null);
        if (transaction != null) {
            transaction.close();
        }
    }

    /** Leaves the store open, and the XA resource able to finish branches. */
    @Override
    public void destroy() {
        cleanup();
        xa.close();
    }

    @Override
    public XAResource getXAResource() {
        return resource;
    }

    @Override
    public LocalTransaction getLocalTransaction() {
        return localTransaction;
    }

    @Override
    public ManagedConnectionMetaData getMetaData() {
        return new MetaData();
    }

    @Override
    public void addConnectionEventListener(ConnectionEventListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeConnectionEventListener(ConnectionEventListener listener) {
        listeners.remove(listener);
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    private final class Local implements LocalTransaction {
        @Override
        public void begin() throws ResourceException {
            if (local.get() != null) {
                throw new LocalTransactionException("The connection is already in a local transaction");
            }
            try {
                local.set(store.begin());
            } catch (StoreException | IllegalStateException e) {
                reportIfBroken();
                throw new LocalTransactionException(e.getMessage(), e);
            }
        }

        @Override
        public void commit() throws ResourceException {
            try (Transaction transaction = local.getAndSet(null)) {
                if (transaction == null) {
                    throw new LocalTransactionException("The connection has no local transaction to commit");
                }
                transaction.commit();
            } catch (StoreException | IllegalStateException e) {
                reportIfBroken();
                throw new LocalTransactionException(e.getMessage(), e);
            }
        }

        @Override
        public void rollback() {
            rollBackLocal();
        }
    }

    private static final class MetaData implements ManagedConnectionMetaData {
        @Override
        public String getEISProductName() {
            return "Gangway";
        }

        @Override
        public String getEISProductVersion() {
            return Objects.toString(MetaData.class.getPackage().getImplementationVersion(), "");
        }

        /** Zero means no limit. */
        @Override
        public int getMaxConnections() {
            return 0;
        }

        @Override
        public String getUserName() {
            return "";
        }
    }
}
