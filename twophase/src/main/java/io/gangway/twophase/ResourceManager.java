package io.gangway.twophase;

import io.gangway.Store;
import io.gangway.io.Environment;
import java.util.List;
import javax.transaction.xa.Xid;

/**
 * The XA resource manager of a store. Thread-safe. Not for users to implement.
 *
 * <p>A store has one at a time, shared by everyone who asks for it, so closing it ends everyone's unprepared branches.
 * It closes with the store, and need not be closed otherwise. After that its methods, {@link #close} aside, throw
 * {@link IllegalStateException}, and those of its {@code XAResource}s {@code XAER_RMFAIL}.
 */
public interface ResourceManager extends AutoCloseable {
    /**
     * Returns the store's resource manager, or a new one if the last was closed.
     *
     * @throws IllegalArgumentException if the store does not come from {@link Store#open}
     * @throws IllegalStateException if the store is closed
     */
    static ResourceManager of(Store store) {
        return Attachment.of(store, Environment.SYSTEM).manager();
    }

    /** Returns a new connection. It holds no resources, so there is no need for a pool. */
    XaConnection connect();

    /** Returns the branches that are prepared, or forced and not yet forgotten, the oldest first. */
    List<InDoubtBranch> inDoubt();

    /**
     * Returns how many branches are in doubt while no transaction manager has called {@code recover} since the store
     * opened. A value that stays above zero means that recovery is off. A branch prepared since the store opened
     * counts only after ten seconds, when it is no longer just between its phases.
     */
    int unrecovered();

    /**
     * Commits a prepared branch without its transaction manager, which may have decided otherwise. The outcome is
     * durable on return, and is reported to the manager as {@code XA_HEURCOM} until it calls {@code forget}.
     *
     * @param reason why, for whoever finds the outcome: not blank, and at most 2,000 bytes of UTF-8
     * @throws IllegalArgumentException if the store has no such branch, or the reason is not valid
     * @throws IllegalStateException if the branch is not prepared or was forced before, or the store is read-only
     * @throws io.gangway.StoreFailedException if the outcome is unknown until the store is reopened
     */
    void forceCommit(Xid xid, String reason);

    /** As {@link #forceCommit}, but rolls back, and is reported as {@code XA_HEURRB}. */
    void forceRollback(Xid xid, String reason);

    /** Rolls back the unprepared branches. Those in doubt stay, with their locks, and the store stays open. */
    @Override
    void close();
}
