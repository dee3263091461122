package io.gangway.jta;

import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.WriteAccess;
import io.gangway.twophase.spi.ForwardingAccess;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends each call to the connection of the calling thread's transaction. Thread-safe. */
final class JtaAccess extends ForwardingAccess {
    private final Store store;
    private final Enlistments enlistments;
    private final TransactionManager manager;

    JtaAccess(Store store, Enlistments enlistments, TransactionManager manager) {
        this.store = store;
        this.enlistments = enlistments;
        this.manager = manager;
    }

    @Override
    protected <T extends @Nullable Object> T read(Function<ReadAccess, T> operation) {
        WriteAccess connection = current();
        return operation.apply(connection == null ? store : connection);
    }

    @Override
    protected <T extends @Nullable Object> T write(Function<WriteAccess, T> operation) {
        WriteAccess connection = current();
        if (connection == null) {
            throw new IllegalStateException("A write or getForUpdate needs a transaction, and this thread has none."
                    + " Begin one, for example with @Transactional, or write through the Store."
                    + " After a commit, as in a listener, that takes REQUIRES_NEW");
        }
        return operation.apply(connection);
    }

    private @Nullable WriteAccess current() {
        try {
            Transaction transaction = manager.getTransaction();
            return transaction == null || isOver(transaction.getStatus()) ? null : enlistments.connection(transaction);
        } catch (RollbackException e) {
            throw new IllegalStateException("The transaction has timed out, or is marked for rollback", e);
        } catch (SystemException e) {
            throw new IllegalStateException("The transaction manager could not enlist the store: " + e.getMessage(), e);
        }
    }

    /**
     * Says whether the thread's transaction has committed or gone, as in {@code afterCompletion}. One that was rolled
     * back does not count, so that calls after a timeout keep failing.
     */
    private static boolean isOver(int status) {
        return status == Status.STATUS_COMMITTED || status == Status.STATUS_NO_TRANSACTION;
    }
}
