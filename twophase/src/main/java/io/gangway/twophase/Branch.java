package io.gangway.twophase;

import static javax.transaction.xa.XAException.XA_HEURCOM;
import static javax.transaction.xa.XAException.XA_HEURRB;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;

import io.gangway.UnavailableException;
import io.gangway.engine.spi.BranchStore;
import io.gangway.engine.spi.BranchTransaction;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.io.Text;
import io.gangway.twophase.InDoubtBranch.State;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * One branch, from its start until the store forgets it. Thread-safe.
 *
 * <pre>
 * Unprepared ──> Prepared ──> Forced
 *      └────────────┴───────────┴────> Gone
 * </pre>
 *
 * <p>The stage changes only under {@code finishing}, and only once the change is durable. So of two threads that
 * finish a branch, the loser learns of it no sooner than the disk, and a fault leaves a prepared branch prepared.
 */
final class Branch {
    private sealed interface Stage {}

    private record Unprepared(Work work) implements Stage {}

    private record Prepared(PreparedBranch transaction) implements Stage {}

    private record Forced(InDoubtDetails details) implements Stage {}

    /** {@code abandoned}: it was rolled back unprepared, and no transaction manager has been told. */
    private record Gone(boolean abandoned) implements Stage {}

    private final BranchId id;
    private final Consumer<Branch> onGone;
    private final ReentrantLock finishing = new ReentrantLock();
    private volatile Stage stage;

    /** When it was asked to prepare, by the monotonic clock. It means nothing for one from before the opening. */
    private volatile long preparedNanos;

    /**
     * Set before a rollback waits for {@code finishing}. A prepare or a commit that the rollback has cut short then
     * leaves the branch in place, so that the rollback finds it and succeeds.
     */
    private volatile boolean rollbackAsked;

    private Branch(BranchId id, Stage stage, Consumer<Branch> onGone) {
        this.id = id;
        this.stage = stage;
        this.onGone = onGone;
    }

    static Branch started(BranchId id, Work work, Consumer<Branch> onGone) {
        return new Branch(id, new Unprepared(work), onGone);
    }

    static Branch prepared(PreparedBranch transaction, Consumer<Branch> onGone) {
        return new Branch(new BranchId(transaction.id()), new Prepared(transaction), onGone);
    }

    static Branch forced(InDoubtDetails details, Consumer<Branch> onGone) {
        return new Branch(details.xid(), new Forced(details), onGone);
    }

    BranchId id() {
        return id;
    }

    long preparedNanos() {
        return preparedNanos;
    }

    /** Returns its work, or null if it is prepared or finished. */
    @Nullable
    Work work() {
        return stage instanceof Unprepared unprepared ? unprepared.work() : null;
    }

    /** Returns its work, for a call that only an unprepared branch takes. */
    Work unprepared() throws XAException {
        Stage now = stage;
        if (now instanceof Unprepared unprepared) {
            return unprepared.work();
        }
        throw now instanceof Gone ? XaErrors.unknown(id) : XaErrors.protocol(id, "is already prepared");
    }

    /** Describes it, or returns null if it is not in doubt. */
    @Nullable
    InDoubtDetails details() {
        Stage now = stage;
        if (now instanceof Prepared prepared) {
            return details(prepared);
        }
        return now instanceof Forced forced ? forced.details() : null;
    }

    private InDoubtDetails details(Prepared prepared) {
        return new InDoubtDetails(id, prepared.transaction().preparedAt(), State.PREPARED, null);
    }

    /** Prepares, or with {@code commit} commits in one phase. Returns the vote. */
    int phaseOne(boolean commit, long nowNanos) throws XAException {
        finishing.lock();
        try {
            Work work = unprepared();
            work.seal();
            preparedNanos = nowNanos;
            Throwable refusal = work.reason();
            if (refusal == null) {
                boolean writes = work.exclusively(BranchTransaction::hasWrites);
                try {
                    return work.exclusively(transaction -> vote(transaction, commit));
                } catch (RuntimeException | Error e) {
                    if (!work.exclusively(Branch::rollsBack) && writes) {
                        // The outcome is unknown. If it was prepared, the store lists it when it is next opened.
                        drop(work, e);
                        throw e;
                    }
                    refusal = e;
                }
            }
            if (rollbackAsked) {
                throw XaErrors.unknown(id);
            }
            drop(work, refusal);
            if (!commit && refusal instanceof UnavailableException unavailable) {
                throw unavailable;
            }
            throw XaErrors.rolledBack(commit ? XA_RBROLLBACK : Work.rollbackCode(refusal), id, refusal);
        } finally {
            finishing.unlock();
        }
    }

    private int vote(BranchTransaction transaction, boolean commit) {
        if (commit || !transaction.hasWrites()) {
            // Without writes, this waits until what the branch read is durable.
            transaction.commit();
            leave(false);
            return XAResource.XA_RDONLY;
        }
        stage = new Prepared(transaction.prepare(id.bytes()));
        return XAResource.XA_OK;
    }

    /** Rolls back, or says that it is too late, because the transaction's record is in the log. */
    private static boolean rollsBack(BranchTransaction transaction) {
        try {
            transaction.rollback();
            return true;
        } catch (IllegalStateException logged) {
            return false;
        }
    }

    /** Phase two. */
    void commit() throws XAException {
        finishing.lock();
        try {
            if (stage instanceof Unprepared) {
                throw XaErrors.protocol(id, "is not prepared");
            }
            undecided().commit();
            leave(false);
        } finally {
            finishing.unlock();
        }
    }

    void rollback() throws XAException {
        Work work = work();
        if (work != null) {
            rollbackAsked = true;
            work.doom(new IllegalStateException("its transaction manager asked for that"));
        }
        finishing.lock();
        try {
            if (!(stage instanceof Unprepared)) {
                undecided().rollback();
            }
            leave(false);
        } finally {
            finishing.unlock();
        }
    }

    /** Returns the prepared transaction of a branch that is past phase one, or throws what became of it. */
    private PreparedBranch undecided() throws XAException {
        if (stage instanceof Prepared prepared) {
            return prepared.transaction();
        } else if (stage instanceof Forced forced) {
            int code = forced.details().state() == State.FORCED_COMMIT ? XA_HEURCOM : XA_HEURRB;
            throw XaErrors.error(code, describe(forced.details()), null);
        }
        throw XaErrors.unknown(id);
    }

    private String describe(InDoubtDetails details) {
        String outcome = details.state() == State.FORCED_COMMIT ? "commit" : "roll back";
        return "Branch " + id + " was forced to " + outcome + ": " + Text.quote(String.valueOf(details.reason()));
    }

    /** Decides it without its manager, and returns a sentence that says so. */
    String force(boolean commit, String reason) {
        finishing.lock();
        try {
            if (stage instanceof Prepared prepared) {
                byte[] heuristic = details(prepared).heuristic(commit, reason);
                InDoubtDetails details = InDoubtDetails.fromHeuristic(id, heuristic);
                prepared.transaction().resolve(commit, heuristic);
                stage = new Forced(details);
                return describe(details);
            }
            throw new IllegalStateException(
                    stage instanceof Forced forced
                            ? describe(forced.details()) + ". It cannot be forced again"
                            : "Branch " + id + " is not prepared, so it cannot be forced");
        } finally {
            finishing.unlock();
        }
    }

    /** Forgets a forced outcome, and says whether there was one. */
    boolean forget(BranchStore store) {
        finishing.lock();
        try {
            if (!(stage instanceof Forced)) {
                return false;
            }
            store.forget(id.bytes());
            leave(false);
            return true;
        } finally {
            finishing.unlock();
        }
    }

    /** Rolls it back if it is unprepared, and says whether that is how it ended, now or before. */
    boolean abandon(Throwable reason) {
        Work work = work();
        if (work != null) {
            work.doom(reason);
            finishing.lock();
            try {
                if (stage instanceof Unprepared && !rollbackAsked) {
                    leave(true);
                }
            } finally {
                finishing.unlock();
            }
        }
        return stage instanceof Gone gone && gone.abandoned();
    }

    private void drop(Work work, Throwable reason) {
        leave(false);
        work.doom(reason);
    }

    private void leave(boolean abandoned) {
        stage = new Gone(abandoned);
        onGone.accept(this);
    }
}
