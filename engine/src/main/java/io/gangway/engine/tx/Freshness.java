package io.gangway.engine.tx;

import io.gangway.SnapshotExpiredException;
import io.gangway.StoreException;
import io.gangway.UnavailableException;
import io.gangway.engine.commit.Cluster;
import io.gangway.engine.commit.Conflicts;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.state.StoreState;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that one {@code update} on a cluster's member does not act on a state that was out of date when it was
 * called. One thread.
 *
 * <p>It starts without a barrier, since the verdict on its commit checks what it has read. That leaves two cases for
 * this class: work that writes nothing or throws, which has no verdict; and a key that had expired by this node's clock
 * and not yet by the cluster's time, which no verdict looks at. A run that begins after a barrier needs no check.
 */
final class Freshness {
    private final Cluster cluster;
    private final StoreState state;
    private final Conflicts conflicts;
    private final long calledMicros;
    private boolean caughtUp;

    Freshness(Cluster cluster, StoreState state, Conflicts conflicts) {
        this.cluster = cluster;
        this.state = state;
        this.conflicts = conflicts;
        this.calledMicros = state.marks().nowMicros();
    }

    /** Runs work, and throws a conflict in place of an outcome that rests on an old state. */
    <T extends @Nullable Object> T run(Txn txn, Supplier<T> work) {
        T result;
        try {
            result = work.get();
        } catch (Exception e) {
            if (e instanceof UnavailableException || Errors.hasUnknownOutcome(e)) {
                throw e;
            }
            if (txn.lifecycle().isActive()) {
                check(txn, false);
            } else if (!caughtUp && !(e instanceof StoreException)) {
                refuseIfExpired(txn, e);
            }
            throw e;
        }
        check(txn, txn.hasWrites());
        return result;
    }

    /**
     * The reads of a transaction that has expired cannot be checked, so what its work threw may rest on an old state.
     */
    private static void refuseIfExpired(Txn txn, Exception thrown) {
        try {
            txn.lifecycle().checkActive();
        } catch (SnapshotExpiredException expired) {
            expired.addSuppressed(thrown);
            throw expired;
        } catch (IllegalStateException ended) {
            // It has lost a conflict or met the store's close, and the callers deal with those.
        }
    }

    private void check(Txn txn, boolean commits) {
        if (caughtUp) {
            return;
        }
        Lifecycle lifecycle = txn.lifecycle();
        Footprint reads = txn.workspace().reads.footprint();
        if (commits && firstLapsed(lifecycle, reads, calledMicros) == null) {
            return;
        }
        cluster.catchUp();
        caughtUp = true;
        byte[] lapsed = firstLapsed(lifecycle, reads, state.marks().readMicros());
        if (lapsed != null) {
            throw conflicts.changed(lifecycle.owner(), lapsed);
        }
        state.lock.lock();
        try {
            lifecycle.checkActive();
            conflicts.checkUnchanged(lifecycle, reads);
        } finally {
            state.lock.unlock();
        }
    }

    private byte @Nullable [] firstLapsed(Lifecycle lifecycle, Footprint reads, long micros) {
        return state.marks().hasDeadlines() ? cluster.firstLapsed(lifecycle.pin(), reads, micros) : null;
    }
}
