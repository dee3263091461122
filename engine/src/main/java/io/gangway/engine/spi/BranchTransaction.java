package io.gangway.engine.spi;

import io.gangway.Transaction;

/** The transaction of an XA branch. */
public interface BranchTransaction extends Transaction {
    boolean hasWrites();

    /** Says whether it can still be used: it was not finished, expired, or rolled back by a conflict. */
    boolean isActive();

    /** As {@link Transaction#prepare}, in the namespace of branches. */
    @Override
    PreparedBranch prepare(byte[] id);
}
