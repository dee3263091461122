package io.gangway.engine.tx;

import io.gangway.Durability;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.CommitCounters;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.HiddenChange;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.engine.state.PreparedSet;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Scan;
import io.gangway.io.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The two phases of a commit: each is one ordinary record. Thread-safe. */
public final class PreparedTransactions {
    private final StoreState state;
    private final PreparedSet prepared;
    private final Committer committer;
    private final Nesting nesting;
    private final CommitCounters counters;
    private final Clock clock;

    public PreparedTransactions(
            StoreState state, Committer committer, Nesting nesting, CommitCounters counters, Clock clock) {
        this.nesting = nesting;
        this.state = state;
        this.prepared = state.prepared();
        this.committer = committer;
        this.counters = counters;
        this.clock = clock;
    }

    /** Prepares a transaction, durably. A refused id leaves it usable. */
    public PreparedBranch prepare(Txn txn, PreparedId.Space space, byte[] idBytes) {
        Workspace work = txn.enter();
        try {
            committer.checkWritable("prepare");
            PreparedId id = new PreparedId(space, idBytes.clone());
            Commit commit = txn.toPrepare(work, id, clock.now()).onlyIf(() -> prepared.find(id) == null);
            nesting.check(commit, true);
            if (!committer.commit(commit, Durability.SYNC)) {
                throw new IllegalArgumentException("There is already a " + id + "; resolve it, or use another id");
            }
            return new Prepared(
                    this,
                    ((HiddenChange.Prepared) commit.record().hiddenChanges().get(0)).transaction());
        } finally {
            txn.leave();
            txn.dropIfEnded();
        }
    }

    /** Commits or rolls back, durably. Of two threads that try, the second is told once the outcome is durable. */
    void resolve(PreparedState transaction, boolean commit, byte @Nullable [] heuristic) {
        committer.checkWritable("resolve a prepared transaction");
        long start = counters.start();
        // The id may have been used again since, so it is the very object that must still be there.
        Commit outcome = new Commit(
                        transaction.outcome(commit, heuristic, state.account().largeCommitBytes()),
                        Lifecycle.writeOnly(state))
                .onlyIf(() -> prepared.find(transaction.id()) == transaction);
        if (!nesting.commit(outcome, Durability.SYNC)) {
            throw new IllegalStateException("The " + transaction.id() + " was already committed or rolled back");
        }
        if (commit) {
            counters.committed(start);
        }
    }

    /** Returns those whose prepare is durable, and whose outcome is not, in the order of their ids. */
    public List<PreparedBranch> inDoubt(PreparedId.Space space) {
        return prepared.inDoubt().stream()
                .filter(transaction -> transaction.id().space() == space)
                .sorted(Comparator.comparing(transaction -> transaction.id().bytes(), Keys.ORDER))
                .<PreparedBranch>map(transaction -> new Prepared(this, transaction))
                .toList();
    }

    /** Returns one that is prepared, or null. The lock keeps it from seeming gone before its outcome can be read. */
    public @Nullable PreparedBranch find(PreparedId id) {
        state.lock.lock();
        try {
            PreparedState found = prepared.find(id);
            return found == null ? null : new Prepared(this, found);
        } finally {
            state.lock.unlock();
        }
    }

    /** Returns the durable heuristic outcomes, by branch id. */
    public List<Map.Entry<byte[], byte[]>> heuristics() {
        List<Map.Entry<byte[], byte[]>> found = new ArrayList<>();
        try (Scan scan = state.views().scan(KeyRange.ofTable(HiddenKeys.HEURISTICS), Direction.FORWARD)) {
            while (scan.next()) {
                found.add(Map.entry(scan.userKey(), scan.value()));
            }
        }
        // A deferred commit may have made one visible early.
        committer.settle(state.marks().visible());
        return found;
    }

    /** Durably removes a heuristic outcome. */
    public void forget(byte[] branchId) {
        committer.checkWritable("forget an outcome");
        committer.commit(StoreRecord.forgetHeuristic(branchId), Durability.SYNC);
    }
}
