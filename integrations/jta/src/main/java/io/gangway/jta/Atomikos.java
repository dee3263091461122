package io.gangway.jta;

import com.atomikos.datasource.xa.XATransactionalResource;
import com.atomikos.icatch.CompositeTransaction;
import com.atomikos.icatch.config.Configuration;
import io.gangway.Store;
import io.gangway.twophase.ResourceManager;
import java.util.function.UnaryOperator;
import javax.transaction.xa.XAResource;

/** Registers a store with Atomikos, which must be on the class path. */
public final class Atomikos {
    /** The room that Atomikos leaves for a name in a branch qualifier. */
    private static final int MAX_NAME_BYTES = 45;

    private Atomikos() {}

    /**
     * Registers a store, so that Atomikos accepts it in transactions and recovers it after a crash.
     *
     * <p>Call this <em>before</em> Atomikos starts, and close the result <em>after</em> it has stopped. A recovery scan
     * without the store discards decisions to commit, and a later scan then rolls the store's branches back.
     *
     * @param name unique among the manager's resources, the same at every start, and at most 45 bytes
     * @throws IllegalArgumentException if the name is blank or too long
     * @throws IllegalStateException if the name is taken, or the store is closed
     */
    public static JtaResource register(Store store, String name) {
        JtaResource.checkRegistration(store, name, MAX_NAME_BYTES);
        Recoverable recoverable = new Recoverable(store, name);
        Configuration.addResource(recoverable);
        return new JtaResource(store, UnaryOperator.identity(), Atomikos::secondsLeft, () -> {
            if (Configuration.getResource(name) == recoverable) {
                Configuration.removeResource(name);
            }
        });
    }

    /** Atomikos itself rounds the time that is left down, and so gives its last second as 0, which means no timeout. */
    private static int secondsLeft() {
        CompositeTransaction transaction =
                Configuration.getCompositeTransactionManager().getCompositeTransaction();
        return transaction == null
                ? 0
                : (int) Math.min(Integer.MAX_VALUE, Math.max(1, (transaction.getTimeout() + 999) / 1000));
    }

    /** Atomikos keeps the connection, and asks for a new one when a scan fails. */
    private static final class Recoverable extends XATransactionalResource {
        private final Store store;

        Recoverable(Store store, String name) {
            super(name);
            this.store = store;
            this.xares_ = ResourceManager.of(store).connect().xaResource();
        }

        @Override
        protected XAResource refreshXAConnection() {
            try {
                return ResourceManager.of(store).connect().xaResource();
            } catch (IllegalStateException closed) {
                // The old connection goes on failing scans, so Atomikos keeps its decisions for the next start.
                return xares_;
            }
        }
    }
}
