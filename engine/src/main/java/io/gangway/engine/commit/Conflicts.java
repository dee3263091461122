package io.gangway.engine.commit;

import io.gangway.ConflictException;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.state.StoreState;
import java.util.concurrent.atomic.LongAdder;

/** Finds, words and counts conflicts. Thread-safe. */
public final class Conflicts {
    private final StoreState state;
    private final LongAdder count = new LongAdder();

    public Conflicts(StoreState state) {
        this.state = state;
    }

    /** Throws if anything in a footprint was written after a transaction's snapshot. It needs the commit lock. */
    public void checkUnchanged(Lifecycle transaction, Footprint footprint) {
        byte[] key = transaction.firstChanged(footprint);
        if (key != null) {
            throw changed(transaction.owner(), key);
        }
    }

    /** Returns the exception for a key that another transaction has written. */
    public ConflictException changed(Owner owner, byte[] key) {
        return at(owner, key, "Another transaction has changed ", "", true);
    }

    /** Returns the exception for a wait for a cluster's turn that has timed out. */
    public ConflictException keptOut() {
        count.increment();
        return new ConflictException("Timed out (lockTimeout), because an update on another node that lost repeatedly"
                + " holds the turn, which keeps writers out of its tables; the transaction was rolled back, try again");
    }

    /** Returns the exception for a conflict at a key, and tells the owner whether running again may help. */
    ConflictException at(Owner owner, byte[] key, String before, String after, boolean retryable) {
        count.increment();
        owner.setContestedKey(retryable ? key : null);
        return new ConflictException(
                before + state.catalog().describe(key) + after + "; the transaction was rolled back, try again");
    }

    /** Returns the exception for a write or a lock inside the work of an {@code update} that has used its key. */
    public IllegalStateException enclosed(byte[] key, String use) {
        return new IllegalStateException("This call is inside an update that " + use + " "
                + state.catalog().describe(key) + ", and would keep that update from committing;"
                + " nothing was written. Use the update's own argument");
    }

    /** Returns the exception for an {@code update} that lost to a write which its own work made through the store. */
    public IllegalStateException lostToItself(byte[] key) {
        return new IllegalStateException(
                "The work of an update wrote " + state.catalog().describe(key)
                        + " through the store, and then read it. That write stands, and the update was rolled back;"
                        + " write through its own argument");
    }

    public long count() {
        return count.sum();
    }
}
