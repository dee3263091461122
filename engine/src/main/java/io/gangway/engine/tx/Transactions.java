package io.gangway.engine.tx;

import io.gangway.Durability;
import io.gangway.StoreException;
import io.gangway.engine.commit.Admission;
import io.gangway.engine.commit.BlockedCommits;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.CommitCounters;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Conflicts;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.commit.LockWaits;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.state.TableInfo;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Begins and commits transactions. Thread-safe. */
public final class Transactions {
    private final StoreState state;
    private final Admission admission;
    private final Conflicts conflicts;
    private final LockWaits lockWaits;
    private final Committer committer;
    private final BlockedCommits blockedCommits;
    private final long maxTransactionBytes;
    private final CommitCounters counters = new CommitCounters();

    public Transactions(
            StoreState state,
            Admission admission,
            Conflicts conflicts,
            LockWaits lockWaits,
            Committer committer,
            BlockedCommits blockedCommits,
            long maxTransactionBytes) {
        this.state = state;
        this.admission = admission;
        this.conflicts = conflicts;
        this.lockWaits = lockWaits;
        this.committer = committer;
        this.blockedCommits = blockedCommits;
        this.maxTransactionBytes = maxTransactionBytes;
    }

    /** Begins a transaction. It takes the id of its global XA transaction, or nothing outside XA. */
    public Txn begin(boolean serializable, byte[] globalId) {
        return begin(serializable, new Owner(globalId));
    }

    Txn begin(boolean serializable, Owner owner) {
        admission.checkOpen();
        return new Txn(
                state,
                admission,
                conflicts,
                lockWaits,
                Lifecycle.reading(state, owner),
                serializable,
                maxTransactionBytes);
    }

    /**
     * Durably commits one write, and keeps both arrays. It is the commonest commit, and needs neither a snapshot nor a
     * transaction's sets.
     *
     * @param value the new value, or {@link Layer#DELETED}
     */
    public void write(TableInfo table, byte[] key, byte[] value) {
        admission.checkWritable("write");
        StoreRecord record = WriteSet.recordOfOne(key, value, maxTransactionBytes);
        long start = counters.start();
        Commit commit = new Commit(record, Lifecycle.writeOnly(state));
        committer.commit(commit.writing(Footprint.ofKeys(List.of(key)), List.of(table)), Durability.SYNC);
        counters.committed(start);
    }

    public void commit(Txn txn, Durability durability) {
        txn.lifecycle().checkActive();
        if (txn.hasWrites()) {
            long start = counters.start();
            committer.commit(txn.toCommit(), durability);
            counters.committed(start);
        } else {
            committer.settle(txn.lifecycle().commitWithoutWrites());
        }
    }

    /** Commits without waiting. Only misuse is thrown; other failures arrive through the future. */
    public CompletableFuture<Void> commitAsync(Txn txn) {
        CompletableFuture<Void> future = new CompletableFuture<>();
        boolean hasWrites = txn.hasWrites();
        long start = counters.start();
        Consumer<@Nullable RuntimeException> callback = failure -> {
            if (failure != null) {
                future.completeExceptionally(failure);
                return;
            }
            if (hasWrites) {
                counters.committed(start);
            }
            future.complete(null);
        };
        try {
            txn.lifecycle().checkActive();
            if (hasWrites) {
                Commit commit = txn.toCommit();
                txn.lifecycle().submit();
                blockedCommits.commit(commit, callback);
            } else {
                committer.whenSettled(txn.lifecycle().commitWithoutWrites(), callback);
            }
        } catch (StoreException e) {
            callback.accept(e);
        }
        return future;
    }

    /** Makes every applied commit durable. */
    public void sync() {
        admission.checkOpen();
        committer.settle(state.marks().applied());
    }

    public CommitCounters counters() {
        return counters;
    }

    public long conflicts() {
        return conflicts.count();
    }
}
