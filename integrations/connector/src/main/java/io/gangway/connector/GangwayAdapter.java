package io.gangway.connector;

import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.twophase.spi.StoreCondition;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * The one owner of the stores that its factories name. Thread-safe.
 *
 * <p>A store stays open from its first use until the adapter stops, whatever becomes of connections: servers destroy
 * them freely, and recover through destroyed ones. One that has stopped writing is reopened at its
 * next use.
 */
public final class GangwayAdapter implements ResourceAdapter {
    private static final Logger LOG = System.getLogger(GangwayAdapter.class.getName());

    /** The pause after a reopening has failed. Each attempt reads the whole log, so not every request may try. */
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** One directory's store, or why it could not be reopened. */
    private static final class Opened {
        final List<?> settings;

        @Nullable
        Store store;

        @Nullable
        StoreException failure;

        long failedNanos;

        Opened(Store store, List<?> settings) {
            this.store = store;
            this.settings = settings;
        }
    }

    private final Map<Path, Opened> stores = new HashMap<>();
    private final List<StoreProperties> waiting = new ArrayList<>();
    private boolean started;

    /** Makes an adapter that is not yet started. Only a server does, as {@code ra.xml} tells it. */
    public GangwayAdapter() {}

    @Override
    public synchronized void start(BootstrapContext context) throws ResourceAdapterInternalException {
        Preloading.loadAllUsedBy(GangwayAdapter.class);
        started = true;
        try {
            for (StoreProperties definition : waiting) {
                store(definition);
            }
        } catch (ResourceException e) {
            stop();
            throw new ResourceAdapterInternalException(e.getMessage(), e);
        } finally {
            waiting.clear();
        }
    }

    /**
     * Opens a definition's store, so that a wrong property or a locked directory fails the deployment. WildFly makes
     * its factories before it starts the adapter. Those wait, since nothing would stop an adapter that never started.
     */
    synchronized void deploy(StoreProperties definition) throws ResourceException {
        if (started) {
            store(definition);
        } else {
            waiting.add(definition);
        }
    }

    /** Returns a definition's store, which it opens on first use. */
    synchronized Store store(StoreProperties definition) throws ResourceException {
        if (!started) {
            throw new ResourceException("The Gangway adapter is not running");
        }
        Path directory = definition.path();
        List<?> settings = definition.settings();
        try {
            Opened opened = stores.get(directory);
            if (opened == null) {
                opened = new Opened(Store.open(directory, definition.options().build()), settings);
                stores.put(directory, opened);
            }
            if (!opened.settings.equals(settings)) {
                throw new InvalidPropertyException(
                        "Connection factories for " + directory + " must have the same properties");
            }
            return usable(opened, definition);
        } catch (StoreException | IllegalArgumentException e) {
            throw new ResourceException(e.getMessage(), e);
        }
    }

    /** A store that was open before is never created anew, since its volume may only be unmounted. */
    private static Store usable(Opened opened, StoreProperties definition) throws ResourceException {
        Store old = opened.store;
        if (old != null && !StoreCondition.hasFailed(old)) {
            return old;
        }
        close(opened);
        if (opened.failure != null && System.nanoTime() - opened.failedNanos < RETRY_NANOS) {
            throw new ResourceException(opened.failure.getMessage(), opened.failure);
        }
        try {
            Store reopened = Store.open(
                    definition.path(),
                    definition.options().createIfMissing(false).build());
            opened.store = reopened;
            opened.failure = null;
            return reopened;
        } catch (StoreException e) {
            opened.failure = e;
            opened.failedNanos = System.nanoTime();
            throw e;
        }
    }

    private static void close(Opened opened) {
        Store store = opened.store;
        opened.store = null;
        try {
            if (store != null) {
                store.close();
            }
        } catch (RuntimeException | Error e) {
            LOG.log(Level.ERROR, "A store did not close cleanly", e);
        }
    }

    /** Closes every store, whatever the others throw. */
    @Override
    public synchronized void stop() {
        started = false;
        stores.values().forEach(GangwayAdapter::close);
        stores.clear();
    }

    @Override
    public void endpointActivation(MessageEndpointFactory factory, ActivationSpec spec) throws ResourceException {
        throw new NotSupportedException("Gangway delivers no messages");
    }

    @Override
    public void endpointDeactivation(MessageEndpointFactory factory, ActivationSpec spec) {}

    /** Returns none: these are the resources of message endpoints. */
    @Override
    public XAResource[] getXAResources(ActivationSpec[] specs) {
        return new XAResource[0];
    }

    /** Compares by identity. Servers insist that an adapter declares this and {@link #hashCode}. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
