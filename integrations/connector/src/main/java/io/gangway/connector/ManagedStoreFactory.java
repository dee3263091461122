package io.gangway.connector;

import io.gangway.Store;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import jakarta.resource.spi.ValidatingManagedConnectionFactory;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import javax.naming.Reference;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * A connection definition. Thread-safe once configured.
 *
 * <p>Its own properties identify the store, since servers recover through a connection that they make with no request.
 */
public final class ManagedStoreFactory extends StoreProperties
        implements ManagedConnectionFactory, ValidatingManagedConnectionFactory, ResourceAdapterAssociation {
    private static final long serialVersionUID = 1;

    private transient volatile @Nullable GangwayAdapter adapter;
    private transient volatile @Nullable PrintWriter logWriter;

    /** Makes a definition with no property set. Only a server does, as its configuration tells it. */
    public ManagedStoreFactory() {}

    private Store store() throws ResourceException {
        return owner().store(this);
    }

    private GangwayAdapter owner() throws ResourceException {
        GangwayAdapter owner = adapter;
        if (owner == null) {
            throw new ResourceException("The connection factory is not associated with a Gangway adapter");
        }
        return owner;
    }

    @Override
    public Object createConnectionFactory(ConnectionManager manager) throws ResourceException {
        owner().deploy(this);
        return new Factory(this, manager);
    }

    @Override
    public Object createConnectionFactory() throws ResourceException {
        throw new NotSupportedException("Outside a server, use Store.open and gangway-jta");
    }

    @Override
    public ManagedConnection createManagedConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
            throws ResourceException {
        return new ManagedStore(store());
    }

    @Override
    @SuppressWarnings("rawtypes") // The interface's own.
    public @Nullable ManagedConnection matchManagedConnections(
            Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo request)
            throws ResourceException {
        Store store = store();
        for (Object candidate : candidates) {
            if (candidate instanceof ManagedStore connection && connection.isOf(store)) {
                return connection;
            }
        }
        return null;
    }

    @Override
    @SuppressWarnings("rawtypes") // The interface's own.
    public Set<?> getInvalidConnections(Set candidates) {
        Set<?> connections = candidates;
        return connections.stream()
                .filter(candidate -> candidate instanceof ManagedStore connection && connection.isBroken())
                .collect(Collectors.toSet());
    }

    @Override
    public @Nullable ResourceAdapter getResourceAdapter() {
        return adapter;
    }

    @Override
    public void setResourceAdapter(ResourceAdapter owner) throws ResourceException {
        if (!(owner instanceof GangwayAdapter gangway)) {
            throw new ResourceException("Not a Gangway adapter: " + owner);
        }
        adapter = gangway;
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ManagedStoreFactory factory
                && Objects.equals(getDirectory(), factory.getDirectory())
                && settings().equals(factory.settings());
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(getDirectory());
    }

    private static final class Factory implements StoreConnectionFactory {
        private static final long serialVersionUID = 1;

        private final ManagedStoreFactory definition;
        private final ConnectionManager manager;
        private volatile @Nullable Reference reference;

        Factory(ManagedStoreFactory definition, ConnectionManager manager) {
            this.definition = definition;
            this.manager = manager;
        }

        @Override
        public StoreConnection getConnection() throws ResourceException {
            return (StoreConnection) manager.allocateConnection(definition, null);
        }

        @Override
        public Store store() throws ResourceException {
            return definition.store();
        }

        @Override
        public @Nullable Reference getReference() {
            return reference;
        }

        @Override
        public void setReference(Reference newReference) {
            reference = newReference;
        }
    }
}
