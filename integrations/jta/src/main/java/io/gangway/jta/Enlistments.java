package io.gangway.jta;

import io.gangway.Store;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * The store's one connection in each transaction under way. Thread-safe.
 *
 * <p>They are kept by transaction, not by thread, because Narayana and Geronimo do not tell a resource that its
 * transaction was suspended. There is only one, because Atomikos refuses a second of the same resource manager.
 */
final class Enlistments {
    private final Store store;
    private final UnaryOperator<XAResource> wrapper;

    /** Gives the calling thread's timeout where its manager does not tell the resource, and otherwise 0. */
    private final IntSupplier timeoutSeconds;

    private final Map<Transaction, Enlistment> enlistments = new ConcurrentHashMap<>();

    /** The enlistments that came too late to register a callback. The next thread that enlists removes them. */
    private final Set<Enlistment> late = ConcurrentHashMap.newKeySet();

    private final AtomicBoolean closed = new AtomicBoolean();

    Enlistments(Store store, UnaryOperator<XAResource> wrapper, IntSupplier timeoutSeconds) {
        this.timeoutSeconds = timeoutSeconds;
        this.store = store;
        this.wrapper = wrapper;
    }

    /** Returns a transaction's connection, and enlists it on first use. */
    XaConnection connection(Transaction transaction) throws RollbackException, SystemException {
        return enlistments.computeIfAbsent(transaction, Enlistment::new).connection();
    }

    /** Refuses new transactions, and says whether this was the first call. */
    boolean close() {
        return !closed.getAndSet(true);
    }

    /**
     * The store's part in one transaction. The manager calls back under its own locks, so the callback takes none of
     * ours.
     */
    private final class Enlistment implements Synchronization {
        private final Transaction transaction;
        private final ReentrantLock enlisting = new ReentrantLock();
        private @Nullable XaConnection connection;

        Enlistment(Transaction transaction) {
            this.transaction = transaction;
        }

        XaConnection connection() throws RollbackException, SystemException {
            enlisting.lock();
            try {
                if (connection == null) {
                    connection = enlist();
                }
                return connection;
            } finally {
                enlisting.unlock();
            }
        }

        private XaConnection enlist() throws RollbackException, SystemException {
            boolean registered = false;
            try {
                if (closed.get()) {
                    throw new IllegalStateException("The JtaResource is closed");
                }
                XaConnection fresh = ResourceManager.of(store).connect();
                late.removeIf(Enlistment::removeIfOver);
                awaitCompletion();
                registered = true;
                if (!transaction.enlistResource(wrapper.apply(fresh.xaResource()))) {
                    throw new SystemException("the store refused the branch; it may be closed or have failed");
                }
                limitTime(fresh.xaResource());
                return fresh;
            } finally {
                if (!registered) {
                    enlistments.remove(transaction, this);
                }
            }
        }

        private void limitTime(XAResource resource) {
            int seconds = timeoutSeconds.getAsInt();
            try {
                if (seconds > 0) {
                    resource.setTransactionTimeout(seconds);
                }
            } catch (XAException e) {
                throw new IllegalStateException("The store takes any positive timeout", e);
            }
        }

        /** Once interposed synchronizations run, such as Hibernate's flush, a manager takes resources but no callbacks.
         */
        private void awaitCompletion() throws RollbackException, SystemException {
            try {
                transaction.registerSynchronization(this);
            } catch (SystemException | IllegalStateException e) {
                if (transaction.getStatus() != Status.STATUS_ACTIVE) {
                    throw e;
                }
                late.add(this);
            }
        }

        boolean removeIfOver() {
            try {
                int status = transaction.getStatus();
                if (status == Status.STATUS_ACTIVE || status == Status.STATUS_MARKED_ROLLBACK) {
                    return false;
                }
            } catch (SystemException e) {
                return false;
            }
            enlistments.remove(transaction, this);
            return true;
        }

        @Override
        public void beforeCompletion() {}

        @Override
        public void afterCompletion(int status) {
            enlistments.remove(transaction, this);
        }
    }
}
