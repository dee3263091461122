package io.gangway;

import io.gangway.engine.Engine;
import io.gangway.engine.spi.BranchTransaction;
import io.gangway.engine.spi.PreparedBranch;
import io.gangway.engine.tx.Prepared;
import io.gangway.engine.tx.Txn;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** A {@link Transaction} over one by stored key, which prepares into one namespace of ids. */
final class TypedTransaction extends TypedWrites implements BranchTransaction {
    private final Prepared.Space space;

    TypedTransaction(Engine engine, Txn txn, Prepared.Space space) {
        super(engine, txn);
        this.space = space;
    }

    @Override
    public void commit() {
        txn.commit(Durability.SYNC);
    }

    @Override
    public void commit(Durability durability) {
        txn.commit(Objects.requireNonNull(durability, "durability"));
    }

    @Override
    public CompletableFuture<Void> commitAsync() {
        return txn.commitAsync();
    }

    @Override
    public PreparedBranch prepare(byte[] id) {
        return txn.prepare(space, Objects.requireNonNull(id, "id"));
    }

    @Override
    public void rollback() {
        txn.rollback();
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
        return txn.isActive();
    }
}
