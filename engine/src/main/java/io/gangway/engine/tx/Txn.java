package io.gangway.engine.tx;

import io.gangway.ConflictException;
import io.gangway.Durability;
import io.gangway.StoreException;
import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.lock.Request;
import io.gangway.engine.view.Gaps;
import io.gangway.engine.view.LiveSource;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Reads;
import io.gangway.engine.view.Scan;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A transaction, by stored key. One thread at a time, but {@link #rollback} and {@link #close} are safe from any.
 *
 * <p>It reads as of its pin, keeps its writes to itself, and is checked for conflicts at commit. Its state changes only
 * under the commit lock, so a rollback comes wholly before or after the commit's record.
 */
public final class Txn implements Reads {
    private enum State {
        ACTIVE,
        /** Handed to {@link #commitAsync}, and no longer the caller's to roll back. */
        SUBMITTED,
        COMMITTED,
        ROLLED_BACK
    }

    private final Transactions all;
    final Owner owner;

    /** Null in a transaction that only writes. */
    private final @Nullable Pin pin;

    final boolean serializable;

    /** Checked at commit if the transaction is serializable, and claimed by a prepare at either level. */
    final ReadSet reads = new ReadSet();

    final WriteSet writes;
    private @Nullable Gaps ownGaps;
    private long version;
    private boolean hasLocked;
    private volatile State state = State.ACTIVE;
    private volatile Supplier<RuntimeException> ending = Txn::finished;

    Txn(Transactions all, Owner owner, @Nullable Pin pin, boolean serializable) {
        this.all = all;
        this.owner = owner;
        this.pin = pin;
        this.serializable = serializable;
        this.writes = new WriteSet(all.maxTransactionBytes);
        if (pin != null) {
            pin.onRevoke(this::revoke);
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        checkActive();
        byte[] own = writes.get(key);
        if (own != null) {
            return own == WriteBuffer.DELETED ? null : own.clone();
        }
        reads.add(key);
        return pin().get(key);
    }

    @Override
    public Scan scan(KeyRange range, Direction direction) {
        checkActive();
        ReadSet.Visit visit = reads.visit(range, direction);
        return new Scan(pin(), false, range, direction, new Scan.Origin() {
            @Override
            public Source open() {
                return withOwnWrites(pin().source(range, direction), range, direction);
            }

            @Override
            public long version() {
                return version;
            }

            @Override
            public void reached(byte @Nullable [] key) {
                visit.reached(key);
            }
        });
    }

    private Source withOwnWrites(Source committed, KeyRange range, Direction direction) {
        if (writes.isEmpty()) {
            return committed;
        }
        Gaps gaps = ownGaps == null ? new Gaps() : ownGaps;
        ownGaps = gaps;
        Overlay merged = new Overlay(writes.scan(range, direction), committed, direction);
        return new LiveSource(merged, direction, gaps, 0, gap -> gaps.add(gap, 0, part -> true));
    }

    /** Puts a value, and keeps both arrays. */
    public void put(TableInfo table, byte[] key, byte[] value) {
        startWrite();
        writes.put(table, key, value);
        if (ownGaps != null) {
            ownGaps.cut(key);
        }
    }

    public void delete(TableInfo table, byte[] key) {
        startWrite();
        writes.put(table, key, WriteBuffer.DELETED);
    }

    public void deleteRange(TableInfo table, KeyRange range) {
        startWrite();
        if (!range.isEmpty()) {
            writes.clear(table, range);
        }
    }

    private void startWrite() {
        checkActive();
        all.committer.checkWritable("write");
        version++;
    }

    /** Locks a key, and reads its newest value. */
    public byte @Nullable [] getForUpdate(byte[] key) {
        checkActive();
        hasLocked = true;
        pin().holdValues();
        LockWaits.Patience patience = new LockWaits.Patience();
        try {
            for (Request request = tryLock(key); request != null; request = tryLock(key)) {
                all.lockWaits.await(request, patience);
            }
        } catch (RuntimeException e) {
            fail(e);
            throw e;
        }
        return get(key);
    }

    private @Nullable Request tryLock(byte[] key) {
        all.views.lock();
        try {
            checkActive();
            Request request = all.locks.lock(owner, key);
            if (request == null
                    && ReadSet.firstChanged(all.views.history(), pin().lsn(), Set.of(key), List.of()) != null) {
                if (!serializable) {
                    throw changed(key);
                }
                validate(reads.keys(), reads.ranges());
                all.views.advance(pin());
                ownGaps = null;
                version++;
            }
            return request;
        } finally {
            all.views.unlock();
        }
    }

    public void commit(Durability durability) {
        checkActive();
        if (writes.isEmpty()) {
            all.committer.settle(endWithoutWrites());
            return;
        }
        long start = all.counters.start();
        if (durability == Durability.DEFERRED) {
            all.committer.commitDeferred(new Ending(this));
        } else {
            all.committer.commit(new Ending(this));
        }
        all.counters.committed(start);
    }

    /** Commits without waiting. Only misuse is thrown; other failures arrive through the future. */
    public CompletableFuture<Void> commitAsync() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        boolean hasWrites = hasWrites();
        long start = all.counters.start();
        Consumer<@Nullable RuntimeException> callback = failure -> {
            if (failure != null) {
                future.completeExceptionally(failure);
                return;
            }
            if (hasWrites) {
                all.counters.committed(start);
            }
            future.complete(null);
        };
        try {
            checkActive();
            if (hasWrites) {
                all.blockedCommits.commit(submit(new Ending(this)), callback);
            } else {
                all.committer.whenSettled(endWithoutWrites(), callback);
            }
        } catch (StoreException e) {
            callback.accept(e);
        }
        return future;
    }

    private Commit submit(Commit commit) {
        all.views.lock();
        try {
            checkActive();
            state = State.SUBMITTED;
            return commit;
        } finally {
            all.views.unlock();
        }
    }

    /** A reader needs no check: its snapshot is a prefix of the commit order. Returns the LSN that it read at. */
    private long endWithoutWrites() {
        all.views.lock();
        try {
            checkActive();
            long lsn = pin == null ? 0 : pin.lsn();
            committed();
            return lsn;
        } finally {
            all.views.unlock();
        }
    }

    /** Prepares the transaction, durably. A refused id leaves it usable. */
    public Prepared prepare(Prepared.Space space, byte[] id) {
        checkActive();
        all.committer.checkWritable("prepare");
        if (writes.encodedBytes(true) > 0) {
            throw new IllegalStateException("A transaction that wrote to an unlogged table cannot be prepared");
        }

        Prepared prepared = all.prepared.draft(space, id, owner.family(), writes, lockedKeys(), reads);
        all.committer.commit(new Preparation(this, all.prepared, prepared));
        return prepared;
    }

    private List<byte[]> lockedKeys() {
        if (!hasLocked) {
            return List.of();
        }
        all.views.lock();
        try {
            return owner.lockedKeys();
        } finally {
            all.views.unlock();
        }
    }

    /** Throws if any of these was written after the snapshot. Under the commit lock. */
    void validate(Set<byte[]> keys, List<KeyRange> ranges) {
        byte[] key = pin == null ? null : ReadSet.firstChanged(all.views.history(), pin.lsn(), keys, ranges);
        if (key != null) {
            throw changed(key);
        }
    }

    private ConflictException changed(byte[] key) {
        return all.conflicts.at(owner, key, "Another transaction has changed ", "", true);
    }

    public void rollback() {
        close();
        if (state != State.ROLLED_BACK) {
            throw finished();
        }
    }

    /** Rolls back, unless the transaction has ended or was handed to {@link #commitAsync}. */
    public void close() {
        if (state == State.ACTIVE) {
            rollBack(false, () -> new IllegalStateException("The transaction was rolled back; begin a new one"));
        }
    }

    /** Under the commit lock. */
    void committed() {
        end(State.COMMITTED, Txn::finished);
    }

    void fail(RuntimeException cause) {
        rollBack(
                true,
                () -> new IllegalStateException("The transaction failed and was rolled back; begin a new one", cause));
    }

    private void revoke(Supplier<RuntimeException> reason) {
        rollBack(true, reason);
    }

    private void rollBack(boolean evenIfSubmitted, Supplier<RuntimeException> reason) {
        all.views.lock();
        try {
            if (state == State.ACTIVE || (evenIfSubmitted && state == State.SUBMITTED)) {
                end(State.ROLLED_BACK, reason);
            }
        } finally {
            all.views.unlock();
        }
    }

    private void end(State outcome, Supplier<RuntimeException> reason) {
        ending = reason;
        state = outcome;
        all.locks.releaseKeys(owner);
        if (outcome == State.COMMITTED) {
            all.locks.releaseTurn(owner);
        }
        if (pin != null) {
            pin.end(reason);
        }
    }

    public boolean hasWrites() {
        return !writes.isEmpty();
    }

    public boolean isActive() {
        return state == State.ACTIVE;
    }

    public void checkActive() {
        if (state != State.ACTIVE) {
            throw ending.get();
        }
    }

    void checkNotEnded() {
        if (state != State.SUBMITTED) {
            checkActive();
        }
    }

    /** Returns the tables that the transaction has read. */
    Stream<Integer> tablesRead() {
        return Stream.concat(reads.keys().stream(), reads.ranges().stream().map(KeyRange::lower))
                .map(Keys::table);
    }

    private Pin pin() {
        return Objects.requireNonNull(pin, "this transaction only writes");
    }

    private static IllegalStateException finished() {
        return new IllegalStateException("The transaction was committed or prepared; begin a new one");
    }
}
