package io.gangway.engine.spi;

import io.gangway.Transaction;

/** A transaction, as an XA branch or a framework's transaction manager needs it. Every {@code Transaction} is one. */
public interface BranchTransaction extends Transaction {
    boolean hasWrites();

    /** Says whether it can still be used: it was not finished, expired, or rolled back by a conflict. */
    boolean isActive();

    /** Ends every wait for a key, its commit's too, so long from now, unless {@code lockTimeout} does so sooner. */
    void limitLockWaits(long nanos);

    /** Says whether that limit has passed. */
    boolean isPastLimit();

    /**
     * Has a transaction under snapshot isolation move its snapshot to the present whenever it locks a key, where it
     * might otherwise conflict. That makes its isolation "read committed".
     */
    void followLocks();

    /** As {@link Transaction#prepare}, in the namespace of branches. */
    @Override
    PreparedBranch prepare(byte[] id);
}
