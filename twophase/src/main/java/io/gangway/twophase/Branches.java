package io.gangway.twophase;

import io.gangway.engine.spi.BranchStore;
import io.gangway.engine.spi.BranchTransaction;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.io.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * A store's branches, for as long as the store is open. Thread-safe.
 *
 * <p>In a single store, branches are prepared and resolved only through this table, so it reads them from the store
 * once. In a cluster, other members prepare and resolve them too. There a branch leaves the table when it is prepared,
 * and is looked up in the store for each call.
 */
final class Branches {
    /** How long a branch may be in doubt, or a manager may take to start, before a warning is logged. */
    static final Duration WARN_AFTER = Duration.ofSeconds(10);

    private final BranchStore store;
    private final Clock clock;
    private final boolean shared;
    private final Map<BranchId, Branch> table = new ConcurrentHashMap<>();
    private final Set<Branch> inherited = ConcurrentHashMap.newKeySet();
    private volatile boolean recoverCalled;

    Branches(BranchStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
        this.shared = store.isShared();
        if (!shared) {
            stored().forEach(inherited::add);
            inherited.forEach(branch -> table.put(branch.id(), branch));
        }
    }

    private Stream<Branch> stored() {
        return Stream.concat(
                store.preparedBranches().stream().map(prepared -> Branch.prepared(prepared, this::remove)),
                storedForced());
    }

    private Stream<Branch> storedForced() {
        return store.heuristics().stream()
                .map(heuristic -> Branch.forced(
                        InDoubtDetails.fromHeuristic(new BranchId(heuristic.getKey()), heuristic.getValue()),
                        this::remove));
    }

    private void remove(Branch branch) {
        table.remove(branch.id(), branch);
        inherited.remove(branch);
    }

    BranchStore store() {
        return store;
    }

    Clock clock() {
        return clock;
    }

    /** Returns a branch that this table holds, without asking the store. */
    @Nullable
    Branch findHere(BranchId id) {
        return table.get(id);
    }

    /**
     * Returns a branch, or null. A cluster's member catches up first only if it does not hold the branch as prepared.
     * If it does and is out of date, the cluster declines the branch's outcome.
     */
    @Nullable
    Branch find(BranchId id) {
        Branch branch = table.get(id);
        if (branch != null || !shared) {
            return branch;
        }
        if (store.preparedBranch(id.bytes()) == null) {
            store.catchUp();
        }
        return findStored(id);
    }

    private @Nullable Branch findStored(BranchId id) {
        PreparedBranch prepared = store.preparedBranch(id.bytes());
        return prepared != null
                ? Branch.prepared(prepared, this::remove)
                : storedForced()
                        .filter(branch -> branch.id().equals(id))
                        .findAny()
                        .orElse(null);
    }

    /** Runs phase one of a branch, and returns its vote. */
    int phaseOne(Branch branch, boolean commit) throws XAException {
        int vote = branch.phaseOne(commit, clock.nanos());
        if (shared) {
            remove(branch);
        }
        return vote;
    }

    /** Says whether a branch's outcome has failed because it was resolved through another member, or another thread. */
    boolean wasResolvedElsewhere(Branch branch) {
        if (!shared) {
            return false;
        }
        store.checkUsable();
        remove(branch);
        return store.preparedBranch(branch.id().bytes()) == null;
    }

    /** Starts a branch that is active on a resource. */
    Branch start(BranchId id, Resource resource, int timeoutSeconds) throws XAException {
        BranchTransaction transaction = store.beginBranch(id.globalId());
        Work work = new Work(id, transaction, resource, clock.nanos(), timeoutSeconds);
        Branch branch = Branch.started(id, work, this::remove);
        if ((shared && findStored(id) != null) || table.putIfAbsent(id, branch) != null) {
            transaction.close();
            throw XaErrors.duplicate(id);
        }
        return branch;
    }

    /** Returns the branches in doubt, the oldest first. */
    List<InDoubtDetails> inDoubt() {
        store.catchUp();
        return allDetails()
                .sorted(Comparator.comparing(InDoubtDetails::preparedAt))
                .toList();
    }

    /** As {@link #inDoubt}, for a transaction manager. */
    List<InDoubtDetails> recover() {
        recoverCalled = true;
        return inDoubt();
    }

    private Stream<InDoubtDetails> allDetails() {
        return (shared ? stored() : table.values().stream())
                .map(Branch::details)
                .filter(Objects::nonNull);
    }

    long forced() {
        return allDetails().filter(InDoubtDetails::isForced).count();
    }

    int unrecovered() {
        if (recoverCalled) {
            return 0;
        }
        if (shared) {
            Instant longAgo = clock.now().minus(WARN_AFTER);
            return (int) allDetails()
                    .filter(details -> details.preparedAt().isBefore(longAgo))
                    .count();
        }
        long now = clock.nanos();
        int count = 0;
        for (Branch branch : table.values()) {
            if (branch.details() != null
                    && (inherited.contains(branch) || now - branch.preparedNanos() > WARN_AFTER.toNanos())) {
                count++;
            }
        }
        return count;
    }

    /** Dooms the branches whose time is up, and drops those whose manager never came back. */
    void expire() {
        long nowNanos = clock.nanos();
        for (Branch branch : table.values()) {
            Work work = branch.work();
            if (work != null && work.expire(nowNanos)) {
                branch.abandon(new TimeoutException("its transaction manager never finished it"));
            }
        }
    }

    void abandonUnprepared(Throwable reason) {
        table.values().forEach(branch -> branch.abandon(reason));
    }
}
