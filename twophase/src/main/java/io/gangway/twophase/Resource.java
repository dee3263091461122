package io.gangway.twophase;

import static javax.transaction.xa.XAException.XAER_INVAL;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;

import java.util.concurrent.locks.ReentrantLock;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A connection's {@link XAResource}. Thread-safe.
 *
 * <p>It checks arguments, finds the branch, and lets nothing but an {@link XAException} out: transaction managers
 * report unchecked exceptions as success. It must not become {@code Serializable}, or Narayana would log and recover
 * a copy.
 */
final class Resource implements XAResource {
    private final Manager manager;

    /** Lets one start run at a time. It is no monitor, since on a cluster's member a start waits for the network. */
    private final ReentrantLock starting = new ReentrantLock();

    /** The branch that this resource last started, joined or resumed. Its {@link Work} says if it is still active. */
    private volatile @Nullable Branch last;

    private volatile int timeoutSeconds = Work.DEFAULT_TIMEOUT_SECONDS;
    private volatile boolean closed;

    Resource(Manager manager) {
        this.manager = manager;
    }

    /** Returns the work in which it is active, or null. */
    @Nullable
    Work activeWork() {
        Branch branch = last;
        Work work = branch == null ? null : branch.work();
        return work != null && work.isActive(this) ? work : null;
    }

    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        BranchId id = checked(xid);
        checkFlags(flags == TMNOFLAGS || flags == TMJOIN || flags == TMRESUME, "start", flags);
        starting.lock();
        try {
            run(() -> {
                if (flags == TMNOFLAGS) {
                    begin(id);
                } else {
                    Branch branch = find(id);
                    branch.unprepared().associate(this, flags == TMRESUME, activeWork() != null);
                    last = branch;
                }
            });
        } finally {
            starting.unlock();
        }
    }

    private void begin(BranchId id) throws XAException {
        Branches branches = manager.usable();
        if (branches.findHere(id) != null) {
            throw XaErrors.duplicate(id);
        } else if (closed) {
            throw XaErrors.protocol(id, "cannot start on a closed connection");
        } else if (activeWork() != null) {
            throw XaErrors.protocol(id, "cannot start on a connection that is active in another branch");
        }
        Branch branch = branches.start(id, this, timeoutSeconds);
        try {
            // A close that began meanwhile may have missed the new branch.
            manager.usable();
        } catch (RuntimeException e) {
            branch.abandon(e);
            throw e;
        }
        last = branch;
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        BranchId id = checked(xid);
        checkFlags(flags == TMSUCCESS || flags == TMSUSPEND || flags == TMFAIL, "end", flags);
        run(() -> {
            Work work = find(id).unprepared();
            switch (flags) {
                case TMSUCCESS -> work.end(this);
                case TMSUSPEND -> work.suspend(this);
                default -> work.fail(this);
            }
        });
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        BranchId id = checked(xid);
        return call(() -> manager.usable().phaseOne(find(id), false));
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        BranchId id = checked(xid);
        run(() -> {
            if (onePhase) {
                commitOnePhase(id);
            } else {
                phaseTwo(id, Branch::commit);
            }
        });
    }

    private void commitOnePhase(BranchId id) throws XAException {
        try {
            run(() -> manager.usable().phaseOne(find(id), true));
        } catch (XAException e) {
            // Atomikos takes every error but a rollback for success. So a branch that a close, a failure of the store
            // or a long timeout ended before this call must not be reported as unknown or unreachable.
            Branch own = last;
            Branch branch = own != null && own.id().equals(id)
                    ? own
                    : manager.branches().findHere(id);
            boolean vague = e.errorCode == XAER_NOTA || e.errorCode == XAER_RMFAIL;
            if (vague && branch != null && branch.abandon(e)) {
                throw XaErrors.rolledBack(XA_RBROLLBACK, id, e);
            }
            throw e;
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        BranchId id = checked(xid);
        run(() -> phaseTwo(id, Branch::rollback));
    }

    private interface Outcome {
        void decide(Branch branch) throws XAException;
    }

    private void phaseTwo(BranchId id, Outcome outcome) throws XAException {
        Branch branch = find(id);
        try {
            outcome.decide(branch);
        } catch (IllegalStateException e) {
            if (!manager.branches().wasResolvedElsewhere(branch)) {
                throw e;
            }
            // The branch is now gone or forced, so a second attempt throws the matching XA error.
            outcome.decide(find(id));
        }
    }

    @Override
    public void forget(Xid xid) throws XAException {
        BranchId id = checked(xid);
        run(() -> {
            manager.usable().store().catchUp();
            if (!find(id).forget(manager.branches().store())) {
                throw XaErrors.error(XAER_NOTA, "Branch " + id + " has no forced outcome to forget", null);
            }
        });
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        checkFlags((flags & ~(TMSTARTRSCAN | TMENDRSCAN)) == 0, "recover", flags);
        return call(() -> {
            Branches branches = manager.usable();
            if ((flags & TMSTARTRSCAN) == 0) {
                return new Xid[0];
            }
            return branches.recover().stream().map(InDoubtDetails::xid).toArray(Xid[]::new);
        });
    }

    @Override
    public boolean isSameRM(@Nullable XAResource other) {
        return other instanceof Resource resource && resource.manager.branches() == manager.branches();
    }

    @Override
    public int getTransactionTimeout() {
        return timeoutSeconds;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        if (seconds < 0) {
            throw XaErrors.invalid("A transaction timeout cannot be negative: " + seconds);
        }
        timeoutSeconds = seconds == 0 ? Work.DEFAULT_TIMEOUT_SECONDS : seconds;
        // Geronimo sets the timeout after it has started the branch.
        Work work = activeWork();
        if (work != null) {
            work.setTimeout(manager.branches().clock().nanos(), timeoutSeconds);
        }
        return true;
    }

    private Branch find(BranchId id) throws XAException {
        Branch branch = manager.usable().find(id);
        if (branch == null) {
            throw XaErrors.unknown(id);
        }
        return branch;
    }

    private static BranchId checked(@Nullable Xid xid) throws XAException {
        if (xid == null) {
            throw XaErrors.invalid("The Xid is null");
        }
        try {
            return BranchId.of(xid);
        } catch (RuntimeException | Error e) {
            throw XaErrors.error(XAER_INVAL, "The Xid is not valid: " + e.getMessage(), e);
        }
    }

    private static void checkFlags(boolean valid, String method, int flags) throws XAException {
        if (!valid) {
            throw XaErrors.invalid(method + " does not take the flags 0x" + Integer.toHexString(flags));
        }
    }

    private interface Call<T> {
        T get() throws XAException;
    }

    private interface Action {
        void run() throws XAException;
    }

    /** A fault is {@code XAER_RMFAIL}, which managers retry, never {@code XAER_RMERR}, on which they give up. */
    private static <T> T call(Call<T> call) throws XAException {
        try {
            return call.get();
        } catch (RuntimeException | Error e) {
            throw XaErrors.error(XAER_RMFAIL, "The store is not available: " + e.getMessage(), e);
        }
    }

    private static void run(Action action) throws XAException {
        call(() -> {
            action.run();
            return true;
        });
    }
}
