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
        byte[] key = transaction.reads()
                ? state.firstChanged(footprint, transaction.pin().lsn())
                : null;
        if (key != null) {
            throw changed(transaction.owner(), key);
        }
    }

    /** Returns the exception for a key that another transaction has written. */
    public ConflictException changed(Owner owner, byte[] key) {
        return at(owner, key, "Another transaction has changed ", "", true);
    }

    /** Returns the exception for a conflict at a key, and tells the owner whether running again may help. */
    ConflictException at(Owner owner, byte[] key, String before, String after, boolean retryable) {
        count.increment();
        owner.setContestedKey(retryable ? key : null);
        return new ConflictException(
                before + state.catalog().describe(key) + after + "; the transaction was rolled back, try again");
    }

    public long count() {
        return count.sum();
    }
}
