package io.gangway;

import io.gangway.engine.Backend;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.spi.BranchTransaction;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.engine.tx.Txn;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** A {@link Transaction} over one by stored key, which prepares into one namespace of ids. */
final class TypedTransaction extends TypedWrites implements BranchTransaction {
    private final PreparedId.Space space;

    TypedTransaction(Backend backend, Txn txn, PreparedId.Space space) {
        super(backend, txn);
        this.space = space;
    }

    @Override
    public Savepoint savepoint() {
        return txn.savepoint()::run;
    }

    @Override
    public void commit() {
        backend.engine().transactions().commit(txn, Durability.SYNC);
    }

    @Override
    public void commit(Durability durability) {
        backend.engine().transactions().commit(txn, Objects.requireNonNull(durability, "durability"));
    }

    @Override
    public CompletableFuture<Void> commitAsync() {
        return backend.engine().transactions().commitAsync(txn);
    }

    @Override
    public PreparedBranch prepare(byte[] id) {
        return backend.lasting(
                space, backend.engine().prepared().prepare(txn, space, Objects.requireNonNull(id, "id")));
    }

    @Override
    public void rollback() {
        txn.rollBack();
    }

    @Override
    public void close() {
        txn.close();
    }

    @Override
    public boolean hasWrites() {
        return txn.hasWrites();
    }

    @Override
    public boolean isActive() {
        return txn.lifecycle().isActive();
    }

    @Override
    public void limitLockWaits(long nanos) {
        txn.lifecycle().limitWaits(backend.engine().settings().clock().nanos() + nanos);
    }

    @Override
    public boolean isPastLimit() {
        return txn.lifecycle().isPastLimit(backend.engine().settings().clock().nanos());
    }

    @Override
    public void followLocks() {
        txn.followLocks();
    }
}
