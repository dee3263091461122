package io.gangway.engine.tx;

import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.lock.Request;
import org.jspecify.annotations.Nullable;

/** The record that prepares a transaction. It passes a commit's checks, and then hands the locks over as claims. */
final class Preparation extends Ending {
    private final PreparedSet set;
    private final Prepared draft;

    Preparation(Txn txn, PreparedSet set, Prepared draft) {
        super(txn, draft.record(), Keys.EMPTY, draft.reservation());
        this.set = set;
        this.draft = draft;
    }

    @Override
    @Nullable
    Request check(LockTable locks) {
        set.checkUnused(draft);
        Request request = super.check(locks);
        return request != null ? request : locks.clearReads(txn.owner, draft.claims);
    }

    @Override
    void applied(long lsn, LockTable locks) {
        set.add(draft, lsn);
        super.applied(lsn, locks);
    }

    @Override
    void abandoned(RuntimeException cause, LockTable locks) {
        // A refused id leaves the transaction usable.
        if (cause instanceof IllegalArgumentException) {
            locks.releaseBorrowed(txn.owner);
        } else {
            super.abandoned(cause, locks);
        }
    }
}
