package io.gangway.engine.tx;

import io.gangway.Durability;
import io.gangway.StoreException;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.commit.Admission;
import io.gangway.engine.commit.AsyncLoad;
import io.gangway.engine.commit.BlockedCommits;
import io.gangway.engine.commit.Cluster;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.CommitCounters;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Conflicts;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.commit.LockWaits;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.HeapCost;
import io.gangway.engine.common.Layer;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.memory.Charge;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.state.TableInfo;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Begins and commits transactions. Thread-safe. */
public final class Transactions {
    private final Txn.Context context;
    private final StoreState state;
    private final Admission admission;
    private final Committer committer;
    private final Nesting nesting;
    private final BlockedCommits blockedCommits;
    private final AsyncLoad asyncLoad;
    private final CommitCounters counters = new CommitCounters();

    public Transactions(
            StoreState state,
            Admission admission,
            Conflicts conflicts,
            LockWaits lockWaits,
            Committer committer,
            BlockedCommits blockedCommits,
            AsyncLoad asyncLoad,
            long maxTransactionBytes) {
        this.state = state;
        this.admission = admission;
        this.committer = committer;
        this.blockedCommits = blockedCommits;
        this.asyncLoad = asyncLoad;
        this.nesting = new Nesting(state, committer, conflicts);
        this.context = new Txn.Context(state, admission, conflicts, lockWaits, nesting, maxTransactionBytes);
    }

    /** Begins a user's transaction. It takes the id of its global XA transaction, or nothing outside XA. */
    public Txn begin(boolean serializable, byte[] globalId) {
        Txn txn = begin(serializable, new Owner(globalId));
        Lifecycle lifecycle = txn.lifecycle();
        lifecycle.pin().watch(txn, lifecycle::abandon);
        return txn;
    }

    Txn begin(boolean serializable, Owner owner) {
        admission.checkOpen();
        return new Txn(context, Lifecycle.reading(state, owner), serializable);
    }

    /**
     * Durably commits one write, and keeps the key. It is the commonest commit, and needs neither a snapshot nor a
     * transaction's sets.
     *
     * @param value the new value, or {@link Layer#DELETED}
     */
    public void write(TableInfo table, byte[] key, byte[] value, long deadline) {
        admission.checkWritable("write");
        WriteSet.checkOne(key, value, context.maxBytes());
        Lifecycle lifecycle = Lifecycle.writeOnly(state);
        try {
            Commit commit = new Commit(recordOfOne(key, value, deadline, lifecycle.charge()), lifecycle);
            long start = counters.start();
            nesting.commit(commit.writing(Footprint.ofKeys(List.of(key)), List.of(table)), Durability.SYNC);
            counters.committed(start);
        } finally {
            lifecycle.charge().release();
        }
    }

    private StoreRecord recordOfOne(byte[] key, byte[] value, long deadline, Charge charge) {
        long bytes = Batch.writeBytes(key, value, deadline);
        if (bytes > state.account().transactionLimit()) {
            throw charge.refusal(bytes, null);
        }
        if (!charge.tryCover(HeapCost.ofArray(bytes))) {
            admission.awaitCheckpoint();
            if (!charge.tryCover(HeapCost.ofArray(bytes))) {
                throw charge.refusal(bytes, null);
            }
        }
        try {
            return WriteSet.recordOfOne(key, value, deadline);
        } catch (OutOfMemoryError e) {
            throw charge.refusal(bytes, e);
        }
    }

    public void commit(Txn txn, Durability durability) {
        Workspace work = txn.enter();
        try {
            if (txn.hasWrites()) {
                long start = counters.start();
                nesting.commit(txn.toCommit(work), durability);
                counters.committed(start);
            } else {
                committer.settle(txn.lifecycle().commitWithoutWrites());
            }
        } finally {
            txn.leave();
        }
        txn.dropIfEnded();
    }

    /** Commits without waiting for the outcome. Only misuse is thrown; other failures arrive through the future. */
    public CompletableFuture<Void> commitAsync(Txn txn) {
        CompletableFuture<Void> future = new CompletableFuture<>();
        try {
            Workspace work = txn.enter();
            try {
                submit(txn, work, future);
            } finally {
                txn.leave();
            }
        } catch (StoreException e) {
            future.completeExceptionally(e);
        }
        txn.dropIfEnded();
        asyncLoad.throttle();
        return future;
    }

    private void submit(Txn txn, Workspace work, CompletableFuture<Void> future) {
        long start = counters.start();
        if (txn.hasWrites()) {
            Commit commit = txn.toCommit(work);
            nesting.check(commit, false);
            txn.lifecycle().submit();
            long load = asyncLoad.add(commit.record().bufferBytes() + work.reads.heapBytes());
            try {
                Consumer<@Nullable RuntimeException> callback = callback(future, load, () -> counters.committed(start));
                Cluster cluster = committer.cluster();
                if (cluster == null) {
                    blockedCommits.commit(commit, callback);
                } else {
                    cluster.commitAsync(commit, callback);
                }
            } catch (Error e) {
                asyncLoad.remove(load);
                throw e;
            }
            nesting.follow(commit);
        } else {
            long lsn = txn.lifecycle().commitWithoutWrites();
            committer.whenSettled(lsn, callback(future, asyncLoad.add(0), () -> {}));
        }
    }

    private Consumer<@Nullable RuntimeException> callback(CompletableFuture<Void> future, long load, Runnable count) {
        return failure -> {
            asyncLoad.remove(load);
            if (failure != null) {
                future.completeExceptionally(failure);
            } else {
                count.run();
                future.complete(null);
            }
        };
    }

    /** Makes every applied commit durable. */
    public void sync() {
        admission.checkOpen();
        committer.settle(state.marks().applied());
    }

    public Nesting nesting() {
        return nesting;
    }

    public CommitCounters counters() {
        return counters;
    }

    public long conflicts() {
        return context.conflicts().count();
    }
}
