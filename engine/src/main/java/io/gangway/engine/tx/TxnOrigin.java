package io.gangway.engine.tx;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Source;
import io.gangway.engine.view.Scan;
import org.jspecify.annotations.Nullable;

/** Gives a cursor a transaction's own writes over its snapshot, and notes how far it has come. */
record TxnOrigin(Txn txn, KeyRange range, Direction direction, ReadSet.@Nullable Visit visit) implements Scan.Origin {
    @Override
    public Source open() {
        return txn.workspace().overlay(txn.lifecycle().pin(), range, direction);
    }

    @Override
    public long version() {
        return txn.version();
    }

    @Override
    public void reached(byte @Nullable [] key) {
        if (visit != null) {
            visit.reached(key);
        }
    }

    @Override
    public void enter() {
        txn.enter();
    }

    @Override
    public void leave() {
        txn.leave();
    }
}
