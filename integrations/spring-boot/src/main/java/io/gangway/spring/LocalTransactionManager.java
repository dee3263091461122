package io.gangway.spring;

import io.gangway.ConflictException;
import io.gangway.Isolation;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.gangway.twophase.spi.LocalTransactions;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.SavepointManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.SmartTransactionObject;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Spring transactions over the store alone. Thread-safe: each is bound to its thread, under the store as its key.
 *
 * <p>The default isolation is serializable, and repeatable read is snapshot isolation. So are the weaker levels, but
 * their snapshot moves to the present with each lock. A nested transaction is a savepoint.
 */
final class LocalTransactionManager extends AbstractPlatformTransactionManager {
    private static final long serialVersionUID = 1;

    /** Applies Spring Boot's settings for transaction managers. */
    interface Customizer {
        void customize(PlatformTransactionManager manager);
    }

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
        Bound bound = new Bound(begin(definition.getIsolationLevel()), definition.isReadOnly());
        int timeoutSeconds = determineTimeout(definition);
        if (timeoutSeconds != TransactionDefinition.TIMEOUT_DEFAULT) {
            bound.setTimeoutInSeconds(timeoutSeconds);
            LocalTransactions.limitLockWaits(bound.transaction, Duration.ofSeconds(timeoutSeconds));
        }
        ((Handle) transaction).bound = bound;
        TransactionSynchronizationManager.bindResource(store, bound);
    }

    private Transaction begin(int level) {
        return switch (level) {
            case TransactionDefinition.ISOLATION_READ_UNCOMMITTED, TransactionDefinition.ISOLATION_READ_COMMITTED ->
                LocalTransactions.beginReadCommitted(store);
            case TransactionDefinition.ISOLATION_REPEATABLE_READ -> store.begin(Isolation.SNAPSHOT);
            default -> store.begin();
        };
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
        bound(status).ended = true;
        try {
            bound(status).transaction.commit();
        } catch (StoreFailedException e) {
            throw new TransactionSystemException("The outcome of the commit is unknown: " + e.getMessage(), e);
        } catch (StoreException e) {
            throw bound(status).translate(e);
        }
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
        bound(status).ended = true;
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

        /** Whether it has ended. Spring keeps it bound to the thread while it calls the listeners for its end. */
        private boolean ended;

        private Bound(Transaction transaction, boolean readOnly) {
            this.transaction = transaction;
            this.readOnly = readOnly;
        }

        /** Returns null for a read after the end, which sees what is committed. */
        @Nullable
        WriteAccess access(boolean write) {
            if (ended) {
                if (write) {
                    throw tooLate();
                }
                return null;
            }
            if (write && readOnly) {
                throw new IllegalStateException("A read-only transaction cannot write or lock");
            }
            checkDeadline();
            return transaction;
        }

        private static IllegalStateException tooLate() {
            return new IllegalStateException(
                    "The transaction has ended, so nothing more can join it. To write or lock in"
                            + " a listener, afterCommit or afterCompletion, use @Transactional(propagation ="
                            + " REQUIRES_NEW)");
        }

        RuntimeException translate(StoreException failure) {
            if (failure instanceof ConflictException && LocalTransactions.isPastLimit(transaction)) {
                setRollbackOnly();
                return new TransactionTimedOutException(String.valueOf(failure.getMessage()), failure);
            }
            return Conflicts.translate(failure);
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
            if (Objects.requireNonNull(bound).ended) {
                throw Bound.tooLate();
            }
            if (isRollbackOnly()) {
                throw new CannotCreateTransactionException("The transaction is already marked for rollback");
            }
            return bound.transaction.savepoint();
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
