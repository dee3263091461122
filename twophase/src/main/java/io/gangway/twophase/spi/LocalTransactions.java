package io.gangway.twophase.spi;

import io.gangway.Isolation;
import io.gangway.Store;
import io.gangway.Transaction;
import io.gangway.engine.spi.BranchTransaction;
import java.time.Duration;

/** What a framework's transaction manager needs of a store's transactions, beyond the public API. */
public final class LocalTransactions {
    private LocalTransactions() {}

    /** Begins a transaction under snapshot isolation that sees the newest state after each key that it locks. */
    public static Transaction beginReadCommitted(Store store) {
        Transaction transaction = store.begin(Isolation.SNAPSHOT);
        if (transaction instanceof BranchTransaction own) {
            own.followLocks();
        }
        return transaction;
    }

    /**
     * Ends a transaction's waits for keys so long from now. An application's wrapper of the store has no such limit.
     */
    public static void limitLockWaits(Transaction transaction, Duration timeout) {
        if (transaction instanceof BranchTransaction own) {
            own.limitLockWaits(timeout.toNanos());
        }
    }

    /** Says whether that limit has passed. */
    public static boolean isPastLimit(Transaction transaction) {
        return transaction instanceof BranchTransaction own && own.isPastLimit();
    }
}
