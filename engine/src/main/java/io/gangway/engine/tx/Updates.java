package io.gangway.engine.tx;

import io.gangway.Durability;
import io.gangway.StoreFailedException;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.lock.Request;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs work in a transaction until it commits. Thread-safe.
 *
 * <p>After a few conflicts it takes the lock table's turn, which keeps other writers out of the tables that its
 * attempts have read. That set only grows, so it gets through however hot the keys.
 */
final class Updates {
    private static final int OPTIMISTIC_ATTEMPTS = 4;

    private final Transactions all;

    Updates(Transactions all) {
        this.all = all;
    }

    <T extends @Nullable Object> T run(Function<Txn, T> work) {
        Owner owner = new Owner(Keys.EMPTY);
        Set<Integer> tables = Set.of();
        try {
            for (int attempt = 1; ; attempt++) {
                Txn txn = all.begin(owner, true);
                try {
                    T result = work.apply(txn);
                    txn.commit(Durability.SYNC);
                    return result;
                } catch (Throwable thrown) {
                    txn.close();
                    byte[] contested = owner.contestedKey();
                    if (contested == null || thrown instanceof Error) {
                        settleReads(owner, thrown);
                        throw thrown;
                    }
                    owner.setContestedKey(null);
                    tables = Stream.of(tables.stream(), txn.tablesRead(), Stream.of(Keys.table(contested)))
                            .flatMap(Function.identity())
                            .collect(Collectors.toUnmodifiableSet());
                    if (attempt >= OPTIMISTIC_ATTEMPTS) {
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

    /** What the work throws may tell of what it read, so that must be final first. */
    private void settleReads(Owner owner, Throwable thrown) {
        releaseTurn(owner);
        try {
            all.committer.settle(all.views.applied());
        } catch (StoreFailedException e) {
            e.addSuppressed(thrown);
            throw e;
        }
    }

    private void takeTurn(Owner owner, Set<Integer> tables, byte[] contested) {
        Request request;
        all.views.lock();
        try {
            request = all.locks.takeTurn(owner, tables, contested);
        } finally {
            all.views.unlock();
        }
        if (request != null) {
            all.lockWaits.await(request, new LockWaits.Patience());
        }
    }

    private void releaseTurn(Owner owner) {
        all.views.lock();
        try {
            all.locks.releaseTurn(owner);
        } finally {
            all.views.unlock();
        }
    }
}
