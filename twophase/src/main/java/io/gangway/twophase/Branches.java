package io.gangway.twophase;

import io.gangway.engine.spi.BranchStore;
import io.gangway.engine.spi.BranchTransaction;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.io.Clock;
import java.time.Duration;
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
 * <p>Only this table prepares and resolves the store's branches, so it reads them from the store once.
 */
final class Branches {
    /** How long a branch may be in doubt, or a manager may take to start, before that is worth a word. */
    static final Duration WARN_AFTER = Duration.ofSeconds(10);

    private final BranchStore store;
    private final Clock clock;
    private final Map<BranchId, Branch> table = new ConcurrentHashMap<>();
    private final Set<Branch> inherited = ConcurrentHashMap.newKeySet();
    private volatile boolean recoverCalled;

    Branches(BranchStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
        for (PreparedBranch prepared : store.preparedBranches()) {
            inherited.add(Branch.prepared(prepared, this::remove));
        }
        for (Map.Entry<byte[], byte[]> heuristic : store.heuristics()) {
            inherited.add(Branch.forced(
                    InDoubtDetails.fromHeuristic(new BranchId(heuristic.getKey()), heuristic.getValue()),
                    this::remove));
        }
        inherited.forEach(branch -> table.put(branch.id(), branch));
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

    @Nullable
    Branch find(BranchId id) {
        return table.get(id);
    }

    /** Starts a branch that is active on a resource. */
    Branch start(BranchId id, Resource resource, int timeoutSeconds) throws XAException {
        BranchTransaction transaction = store.beginBranch(id.globalId());
        Work work = new Work(id, transaction, resource, clock.nanos(), timeoutSeconds);
        Branch branch = Branch.started(id, work, this::remove);
        if (table.putIfAbsent(id, branch) != null) {
            transaction.close();
            throw XaErrors.duplicate(id);
        }
        return branch;
    }

    /** Returns the branches in doubt, the oldest first. */
    List<InDoubtDetails> inDoubt() {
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
        return table.values().stream().map(Branch::details).filter(Objects::nonNull);
    }

    long forced() {
        return allDetails().filter(InDoubtDetails::isForced).count();
    }

    int unrecovered() {
        if (recoverCalled) {
            return 0;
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
