package io.gangway.engine.commit;

import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.memory.Charge;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The status of one transaction, with the locks, the pin and the charge that end when it does. Thread-safe.
 *
 * <table>
 * <caption>Changes of status</caption>
 * <tr><th>From<th>By<th>To
 * <tr><td>active<td>{@link #submit}<td>submitted
 * <tr><td>active<td>{@link #close}<td>rolled back
 * <tr><td>active or submitted<td>the {@link Committer}, with the record's apply<td>committed
 * <tr><td>active or submitted<td>{@link #fail} or {@link #revoke}<td>rolled back
 * <tr><td>active or submitted<td>the {@link Committer}, as it hands the commit to a cluster<td>sent
 * <tr><td>sent<td>{@link #takeBack}, when nothing has come of that<td>what it was
 * <tr><td>sent<td>{@link #conclude}, when it has taken effect or still may<td>committed
 * </table>
 *
 * <p>The status changes only under the commit lock, so a rollback comes wholly before or after the commit's record.
 */
public final class Lifecycle {
    private enum Status {
        ACTIVE,
        /** It is committed asynchronously, and is no longer the caller's to roll back. */
        SUBMITTED,
        /** A cluster is deciding it, so nothing here can roll it back. */
        SENT,
        /** It was committed or prepared. */
        COMMITTED,
        ROLLED_BACK
    }

    private final StoreState state;
    private final Owner owner;
    private final @Nullable Pin pin;
    private final Charge charge;
    private volatile Status status = Status.ACTIVE;

    /** Under the commit lock. */
    private Status beforeSending = Status.ACTIVE;

    /** The keys and ranges that the commit under way must find unchanged, or null if none is under way. */
    private volatile @Nullable Footprint toCheck;

    /** A key at which that commit is known to conflict. Under the commit lock. */
    private byte @Nullable [] changedKey;

    /** What any use throws once the transaction is no longer active. */
    private volatile Supplier<RuntimeException> refusal = Lifecycle::finished;

    private Lifecycle(StoreState state, Owner owner, @Nullable Pin pin) {
        this.state = state;
        this.owner = owner;
        this.pin = pin;
        this.charge = state.account().newCharge();
    }

    /** Begins a transaction that reads as of the applied LSN. */
    public static Lifecycle reading(StoreState state, Owner owner) {
        Pin pin = state.views().pin(Pin.Use.TRANSACTION);
        Lifecycle lifecycle = new Lifecycle(state, owner, pin);
        pin.setHolder(lifecycle);
        return lifecycle;
    }

    /** Begins a transaction that will not read, and so needs no pin. */
    public static Lifecycle writeOnly(StoreState state) {
        return new Lifecycle(state, new Owner(Keys.EMPTY), null);
    }

    public Owner owner() {
        return owner;
    }

    /** Ends all its waits for keys at a reading of the store's clock. */
    public void limitWaits(long nanos) {
        owner.limitWaits(nanos);
    }

    public boolean isPastLimit(long nowNanos) {
        return owner.waitLeftNanos(nowNanos) <= 0;
    }

    /** Returns the memory that the transaction has reserved until it ends. */
    public Charge charge() {
        return charge;
    }

    public Pin pin() {
        return Objects.requireNonNull(pin, "this transaction only writes");
    }

    public boolean isActive() {
        return status == Status.ACTIVE;
    }

    public void checkActive() {
        if (status != Status.ACTIVE) {
            throw refusal.get();
        }
    }

    void checkNotEnded() {
        if (status != Status.SUBMITTED) {
            checkActive();
        }
    }

    /** Hands the transaction over to be committed asynchronously. */
    public void submit() {
        state.lock.lock();
        try {
            checkActive();
            status = Status.SUBMITTED;
        } finally {
            state.lock.unlock();
        }
    }

    void send() {
        state.lock.checkHeld();
        beforeSending = status;
        status = Status.SENT;
    }

    /** Notes that the cluster has not committed the transaction, and never will unless it is sent again. */
    public void takeBack() {
        state.lock.lock();
        try {
            if (status == Status.SENT) {
                status = beforeSending;
                state.locks().releaseBorrowed(owner);
            }
        } finally {
            state.lock.unlock();
        }
    }

    /** Notes that the cluster has committed the transaction, or still may. */
    public void conclude() {
        state.lock.lock();
        try {
            committed();
        } finally {
            state.lock.unlock();
        }
    }

    /**
     * Commits a reader, and returns the LSN that it read at. It needs no check: it saw a prefix of the commit order.
     */
    public long commitWithoutWrites() {
        state.lock.lock();
        try {
            checkActive();
            long lsn = pin == null ? 0 : pin.lsn();
            committed();
            return lsn;
        } finally {
            state.lock.unlock();
        }
    }

    /** Notes that the transaction's record was applied, in the same hold of the commit lock. */
    void committed() {
        end(Status.COMMITTED, Lifecycle::finished);
        state.locks().releaseTurn(owner);
    }

    /** Rolls back, or throws if it is too late for that. */
    public void rollBack() {
        close();
        if (status != Status.ROLLED_BACK) {
            throw finished();
        }
    }

    /** Rolls back, unless the transaction has ended or was submitted. */
    public void close() {
        if (status == Status.ACTIVE) {
            state.lock.lock();
            try {
                if (status == Status.ACTIVE) {
                    end(
                            Status.ROLLED_BACK,
                            () -> new IllegalStateException("The transaction was rolled back; begin a new one"));
                }
            } finally {
                state.lock.unlock();
            }
        }
    }

    /**
     * Lets go of a transaction that nobody can use any more, and says whether it was still active. One that has locked
     * keys keeps them until it expires, since others may rely on the exclusion.
     */
    public boolean abandon() {
        state.lock.lock();
        try {
            boolean active = isActive();
            if (active && owner.lockCount() == 0) {
                close();
            } else if (active) {
                charge.release();
            }
            return active;
        } finally {
            state.lock.unlock();
        }
    }

    /** Notes that its commit has begun, which must find these unchanged, and after which it will read nothing. */
    void startCommit(Footprint unchanged) {
        if (pin != null) {
            toCheck = unchanged;
        }
    }

    /**
     * Checks a waiting commit for conflicts with all that was applied so far, and moves its pin to the present. So the
     * transaction keeps no old buffer alive, and does not expire, however long the commit waits.
     */
    public void catchUp() {
        state.lock.checkHeld();
        Footprint unchanged = toCheck;
        if (unchanged != null && pin != null && pin.stateIfOpen() != null) {
            changedKey = firstChanged(unchanged);
            state.views().advance(pin);
        }
    }

    /** Returns a key of a footprint that was written after the snapshot, or null. It needs the commit lock. */
    byte @Nullable [] firstChanged(Footprint footprint) {
        return changedKey != null || pin == null ? changedKey : state.firstChanged(footprint, pin.lsn());
    }

    /** Rolls back after a failure, unless the transaction has ended. */
    public void fail(RuntimeException cause) {
        revoke(() -> new IllegalStateException("The transaction failed and was rolled back; begin a new one", cause));
    }

    /** Rolls back for a reason that later use throws, unless the transaction has ended. */
    public void revoke(Supplier<RuntimeException> reason) {
        state.lock.lock();
        try {
            if (status == Status.ACTIVE || status == Status.SUBMITTED) {
                end(Status.ROLLED_BACK, reason);
            }
        } finally {
            state.lock.unlock();
        }
    }

    private void end(Status outcome, Supplier<RuntimeException> reason) {
        state.lock.checkHeld();
        refusal = reason;
        status = outcome;
        state.locks().releaseKeys(owner);
        charge.release();
        if (pin != null) {
            toCheck = null;
            pin.end(reason);
        }
    }

    private static IllegalStateException finished() {
        return new IllegalStateException("The transaction was committed or prepared; begin a new one");
    }
}
