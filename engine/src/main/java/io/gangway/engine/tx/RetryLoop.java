package io.gangway.engine.tx;

import io.gangway.Durability;
import io.gangway.StoreFailedException;
import io.gangway.engine.commit.Cluster;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Conflicts;
import io.gangway.engine.commit.LockDeadline;
import io.gangway.engine.commit.LockWaits;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.lock.Request;
import io.gangway.engine.state.StoreState;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs work in a transaction until it commits. Thread-safe.
 *
 * <p>After a few conflicts it takes the lock table's turn, which keeps other writers out of the tables that its
 * attempts have read. That set only grows, so it gets through however hot the keys. On a cluster's member it
 * then takes the cluster's turn too.
 */
public final class RetryLoop {
    private static final int OPTIMISTIC_ATTEMPTS = 4;

    private static final long HOT_MICROS = TimeUnit.SECONDS.toMicros(1);

    /** The key for which the turn was last taken, and when. */
    private record Hot(byte[] key, long micros) {}

    private final StoreState state;
    private final Transactions transactions;
    private final Committer committer;
    private final LockWaits lockWaits;
    private final Conflicts conflicts;
    private volatile @Nullable Hot hot;

    public RetryLoop(
            StoreState state,
            Transactions transactions,
            Committer committer,
            LockWaits lockWaits,
            Conflicts conflicts) {
        this.conflicts = conflicts;
        this.state = state;
        this.transactions = transactions;
        this.committer = committer;
        this.lockWaits = lockWaits;
    }

    /** Runs work in a serializable transaction, again after each conflict, and commits it. */
    public <T extends @Nullable Object> T run(Durability durability, Function<Txn, T> work) {
        Owner owner = new Owner(Keys.EMPTY);
        Set<Integer> tables = Set.of();
        Cluster cluster = committer.cluster();
        Freshness freshness = cluster == null ? null : new Freshness(cluster, state, conflicts);
        try {
            for (int attempt = 1; ; attempt++) {
                Txn txn = transactions.begin(true, owner);
                try {
                    T result = freshness == null
                            ? transactions.nesting().run(txn, work)
                            : freshness.run(txn, () -> transactions.nesting().run(txn, work));
                    transactions.commit(txn, durability);

                    return result;
                } catch (Throwable thrown) {
                    txn.lifecycle().close();
                    byte[] contested = owner.contestedKey();
                    if (contested == null || thrown instanceof Error) {
                        settleReads(owner, thrown);
                        throw thrown;
                    }
                    byte[] missed = txn.firstMissed();
                    if (missed != null) {
                        throw conflicts.lostToItself(missed);
                    }
                    owner.setContestedKey(null);
                    tables = Stream.of(tables.stream(), txn.tablesRead().stream(), Stream.of(Keys.table(contested)))
                            .flatMap(Function.identity())
                            .collect(Collectors.toUnmodifiableSet());
                    if (attempt >= OPTIMISTIC_ATTEMPTS || (cluster != null && isHot(contested))) {
                        hot = new Hot(contested, state.marks().nowMicros());
                        takeTurn(owner, tables, contested);
                    }
                }
            }
        } finally {
            if (!tables.isEmpty()) {
                releaseTurn(owner);
            }
        }
    }

    /** Each loss costs a follower a round trip in which the leader commits, so one is enough for a key known as hot. */
    private boolean isHot(byte[] key) {
        Hot last = hot;
        return last != null && Arrays.equals(last.key, key) && state.marks().nowMicros() - last.micros < HOT_MICROS;
    }

    /** What the work throws may tell of what it read, so that must be final first. */
    private void settleReads(Owner owner, Throwable thrown) {
        releaseTurn(owner);
        try {
            committer.settle(state.marks().applied());
        } catch (StoreFailedException e) {
            e.addSuppressed(thrown);
            throw e;
        }
    }

    private void takeTurn(Owner owner, Set<Integer> tables, byte[] contested) {
        Request request;
        state.lock.lock();
        try {
            request = state.locks().takeTurn(owner, tables, contested);
        } finally {
            state.lock.unlock();
        }
        if (request != null) {
            lockWaits.await(request, new LockDeadline());
        }
        Cluster cluster = committer.cluster();
        if (cluster != null) {
            cluster.takeTurn(owner, tables);
        }
    }

    private void releaseTurn(Owner owner) {
        state.lock.lock();
        try {
            state.locks().releaseTurn(owner);
        } finally {
            state.lock.unlock();
        }
        Cluster cluster = committer.cluster();
        if (cluster != null) {
            cluster.releaseTurn(owner);
        }
    }
}
