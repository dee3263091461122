package io.gangway.engine.tx;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.lock.Request;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The record that commits a transaction, with the checks that it must pass. */
class Ending extends Commit {
    final Txn txn;
    private final Set<byte[]> checkedKeys;
    private final List<KeyRange> checkedRanges;

    Ending(Txn txn) {
        this(txn, txn.writes.encode(false), txn.writes.encode(true), 0);
    }

    Ending(Txn txn, byte[] record, byte[] unlogged, long reserve) {
        super(record, unlogged, reserve);
        this.txn = txn;
        this.checkedKeys = txn.serializable ? txn.reads.keys() : txn.writes.keys();
        this.checkedRanges = txn.serializable ? txn.reads.ranges() : txn.writes.ranges();
    }

    @Override
    @Nullable
    Request check(LockTable locks) {
        txn.checkNotEnded();
        txn.validate(checkedKeys, checkedRanges);
        txn.writes.tables().forEach(TableInfo::checkExists);
        return locks.isIdle() ? null : locks.clearWrites(txn.owner, txn.writes.keys(), txn.writes.ranges());
    }

    @Override
    void applied(long lsn, LockTable locks) {
        txn.committed();
    }

    @Override
    void abandoned(RuntimeException cause, LockTable locks) {
        txn.fail(cause);
    }
}
