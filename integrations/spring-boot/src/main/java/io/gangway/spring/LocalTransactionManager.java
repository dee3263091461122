package io.gangway.spring;

import io.gangway.Isolation;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.SavepointManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.SmartTransactionObject;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Spring transactions over the store alone. Thread-safe: each is bound to its thread, under the store as its key.
 *
 * <p>The default isolation is serializable, and every weaker level gets snapshot isolation.  A nested transaction is a
 * savepoint.
 */
final class LocalTransactionManager extends AbstractPlatformTransactionManager {
    private static final long serialVersionUID = 1;

    private final transient Store store;

    LocalTransactionManager(Store store) {
        this.store = store;
        setNestedTransactionAllowed(true);
    }

    /** Returns the calling thread's transaction on a store, or null. */
    static @Nullable Bound current(Store store) {
        return (Bound) TransactionSynchronizationManager.getResource(store);
    }

    @Override
    protected Object doGetTransaction() {
        return new Handle(current(store));
    }

    @Override
    protected boolean isExistingTransaction(Object transaction) {
        return ((Handle) transaction).bound != null;
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
        int level = definition.getIsolationLevel();
        boolean serializable = level == TransactionDefinition.ISOLATION_DEFAULT
                || level == TransactionDefinition.ISOLATION_SERIALIZABLE;
        Bound bound = new Bound(
                store.begin(serializable ? Isolation.SERIALIZABLE : Isolation.SNAPSHOT), definition.isReadOnly());
        int timeoutSeconds = determineTimeout(definition);
        if (timeoutSeconds != TransactionDefinition.TIMEOUT_DEFAULT) {
            bound.setTimeoutInSeconds(timeoutSeconds);
        }
        ((Handle) transaction).bound = bound;
        TransactionSynchronizationManager.bindResource(store, bound);
    }

    @Override
    protected Object doSuspend(Object transaction) {
        ((Handle) transaction).bound = null;
        return TransactionSynchronizationManager.unbindResource(store);
    }

    @Override
    protected void doResume(@Nullable Object transaction, Object suspended) {
        TransactionSynchronizationManager.bindResource(store, suspended);
    }

    /** A failure here, unlike one in {@link #doCommit}, is reported to synchronizations as a rollback. */
    @Override
    protected void prepareForCommit(DefaultTransactionStatus status) {
        if (status.isNewTransaction()) {
            bound(status).checkDeadline();
        }
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
        try {
            bound(status).transaction.commit();
        } catch (StoreFailedException e) {
            throw new TransactionSystemException("The outcome of the commit is unknown: " + e.getMessage(), e);
        } catch (StoreException e) {
            throw Conflicts.translate(e);
        }
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
        bound(status).transaction.close();
    }

    @Override
    protected void doSetRollbackOnly(DefaultTransactionStatus status) {
        bound(status).setRollbackOnly();
    }

    @Override
    protected void doCleanupAfterCompletion(Object transaction) {
        ((Bound) TransactionSynchronizationManager.unbindResource(store)).transaction.close();
    }

    private static Bound bound(DefaultTransactionStatus status) {
        return Objects.requireNonNull(((Handle) status.getTransaction()).bound);
    }

    /** A transaction, with what Spring says about it. */
    static final class Bound extends ResourceHolderSupport {
        private final Transaction transaction;
        private final boolean readOnly;

        private Bound(Transaction transaction, boolean readOnly) {
            this.transaction = transaction;
            this.readOnly = readOnly;
        }

        WriteAccess access(boolean write) {
            if (write && readOnly) {
                throw new IllegalStateException("A read-only transaction cannot write or lock");
            }
            checkDeadline();
            return transaction;
        }

        private void checkDeadline() {
            if (hasTimeout()) {
                // Throws, and marks the transaction for rollback, when no time is left.
                getTimeToLiveInMillis();
            }
        }
    }

    private static final class Handle implements SmartTransactionObject, SavepointManager {
        private @Nullable Bound bound;

        Handle(@Nullable Bound bound) {
            this.bound = bound;
        }

        @Override
        public boolean isRollbackOnly() {
            return bound != null && bound.isRollbackOnly();
        }

        @Override
        public Object createSavepoint() {
            if (isRollbackOnly()) {
                throw new CannotCreateTransactionException("The transaction is already marked for rollback");
            }
            return Objects.requireNonNull(bound).transaction.savepoint();
        }

        @Override
        public void rollbackToSavepoint(Object savepoint) {
            Bound current = Objects.requireNonNull(bound);
            try {
                ((Transaction.Savepoint) savepoint).rollback();
                current.resetRollbackOnly();
            } catch (IllegalStateException | SnapshotExpiredException ended) {
                // A conflict has rolled back the whole transaction. Throwing here would hide that conflict from the
                // caller.
                current.setRollbackOnly();
            }
        }

        @Override
        public void releaseSavepoint(Object savepoint) {}
    }
}
