package io.gangway.twophase;

import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static javax.transaction.xa.XAException.XA_RBTIMEOUT;

import io.gangway.ConflictException;
import io.gangway.SnapshotExpiredException;
import io.gangway.engine.spi.BranchTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * A branch before it is prepared: its transaction, the connections associated with it, and its deadline. Thread-safe.
 *
 * <p>The branch is active while some association is, suspended while all are, and idle when it has none. Once doomed
 * it stays so, and its transaction is rolled back at once, which frees its locks.
 *
 * <p>{@code inUse} gives the transaction to one thread at a time, and is held through lock waits. The monitor guards
 * the other fields and is never held through a wait, so joining, ending and dooming never block.
 */
final class Work {
    static final int DEFAULT_TIMEOUT_SECONDS = 600;

    /** Added to every timeout, so that the transaction manager's own fires first. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /**
     * Added to the timeout to limit waits for keys. It is short, because some managers never end such a wait when their
     * own timeout fires.
     */
    private static final long LOCK_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** How long a branch is remembered after its timeout, to tell its manager what became of it. */
    private static final long RETENTION_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final BranchId id;
    private final BranchTransaction transaction;
    private final ReentrantLock inUse = new ReentrantLock();
    private final List<Resource> active = new ArrayList<>(1);
    private final List<Resource> suspended = new ArrayList<>();
    private long deadlineNanos;
    private boolean sealed;
    private @Nullable Throwable doom;

    Work(BranchId id, BranchTransaction transaction, Resource first, long nowNanos, int timeoutSeconds) {
        this.id = id;
        this.transaction = transaction;
        setTimeout(nowNanos, timeoutSeconds);
        active.add(first);
    }

    synchronized boolean isActive(Resource resource) {
        return active.contains(resource);
    }

    /**
     * Makes a resource's association active: a new one, or one that was suspended.
     *
     * @param busy whether the resource is active in a branch already
     */
    synchronized void associate(Resource resource, boolean resume, boolean busy) throws XAException {
        refuseIfDoomed();
        if (busy) {
            throw XaErrors.protocol(id, "cannot take a connection that is already active in a branch");
        } else if (sealed) {
            throw XaErrors.protocol(id, "is being prepared or committed");
        } else if (resume && !removeSuspended(resource)) {
            throw XaErrors.protocol(id, "is not suspended");
        } else if (suspended.contains(resource)) {
            throw XaErrors.protocol(id, "is suspended on this connection: resume it");
        }
        active.add(resource);
    }

    /**
     * Removes a resource's suspended association or, if it has none, another's, since XA lets a different connection
     * resume it. Returns false if none is suspended.
     */
    private boolean removeSuspended(Resource resource) {
        if (suspended.isEmpty()) {
            return false;
        }
        suspended.remove(Math.max(0, suspended.indexOf(resource)));
        return true;
    }

    synchronized void end(Resource resource) throws XAException {
        boolean ended = active.remove(resource) || removeSuspended(resource);
        refuseIfDoomed();
        if (!ended) {
            throw XaErrors.protocol(id, "is not associated with this connection");
        }
    }

    synchronized void suspend(Resource resource) throws XAException {
        boolean wasActive = active.remove(resource);
        refuseIfDoomed();
        if (!wasActive) {
            throw XaErrors.protocol(id, "is not active on this connection");
        }
        suspended.add(resource);
    }

    void fail(Resource resource) throws XAException {
        synchronized (this) {
            if (sealed) {
                throw XaErrors.protocol(id, "is being prepared or committed");
            }
            active.remove(resource);
            setDoom(new IllegalStateException("it was ended with TMFAIL"));
        }
        transaction.close();
    }

    /** Rolls the transaction back and wakes its lock wait, unless it has already committed or prepared. */
    void doom(Throwable reason) {
        setDoom(reason);
        transaction.close();
    }

    private synchronized void setDoom(Throwable reason) {
        if (doom == null) {
            doom = reason;
        }
    }

    /** Returns why the branch is doomed, or null. The store ends an old transaction without telling anyone. */
    synchronized @Nullable Throwable reason() {
        if (doom == null && !sealed && !transaction.isActive()) {
            return new IllegalStateException("its transaction lost a conflict, expired, or ended with the store");
        }
        return doom;
    }

    private void refuseIfDoomed() throws XAException {
        Throwable reason = reason();
        if (reason != null) {
            throw XaErrors.rolledBack(rollbackCode(reason), id, reason);
        }
    }

    static int rollbackCode(Throwable reason) {
        return reason instanceof TimeoutException ? XA_RBTIMEOUT : XA_RBROLLBACK;
    }

    /** Closes the branch to further work and to its timeout, as phase one begins. */
    synchronized void seal() throws XAException {
        if (reason() == null && !(active.isEmpty() && suspended.isEmpty())) {
            throw XaErrors.protocol(id, "is still associated with a connection: end it first");
        }
        active.clear();
        sealed = true;
    }

    /** Runs a read or a write for a resource's connection. */
    <T extends @Nullable Object> T use(Resource resource, Function<? super BranchTransaction, T> operation) {
        inUse.lock();
        try {
            checkActive(resource);
            return operation.apply(transaction);
        } catch (ConflictException | SnapshotExpiredException e) {
            if (transaction.isPastLimit()) {
                doom(new TimeoutException("its transaction timeout ended a wait for a key"));
                checkActive(resource);
            }
            doom(e);
            throw e;
        } finally {
            inUse.unlock();
        }
    }

    private synchronized void checkActive(Resource resource) {
        if (doom != null) {
            throw new IllegalStateException("Branch " + id + " was rolled back: " + doom.getMessage(), doom);
        }
        if (!active.contains(resource)) {
            throw Connection.outsideBranch();
        }
    }

    /** Runs something on the transaction while nobody else uses it, whatever the state of the branch. */
    <T extends @Nullable Object> T exclusively(Function<BranchTransaction, T> operation) {
        inUse.lock();
        try {
            return operation.apply(transaction);
        } finally {
            inUse.unlock();
        }
    }

    synchronized void setTimeout(long nowNanos, int seconds) {
        deadlineNanos = nowNanos + TimeUnit.SECONDS.toNanos(seconds) + GRACE_NANOS;
        transaction.limitLockWaits(TimeUnit.SECONDS.toNanos(seconds) + LOCK_GRACE_NANOS);
    }

    /** Dooms the branch if its time is up, and says whether that was so long ago that it can be dropped. */
    boolean expire(long nowNanos) {
        synchronized (this) {
            long overdueNanos = nowNanos - deadlineNanos;
            if (sealed || overdueNanos < 0) {
                return false;
            } else if (doom != null) {
                return overdueNanos >= RETENTION_NANOS;
            }
            doom = new TimeoutException("it was not prepared within its transaction timeout");
        }
        transaction.close();
        return false;
    }
}
