package io.gangway.engine.commit;

import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.lock.Request;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.Lingering;
import io.gangway.engine.state.TableInfo;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One record on its way through the {@link Committer}, with the conditions under which it may be applied. It is encoded
 * beforehand, outside the commit lock. One thread at a time.
 */
public final class Commit {
    /** Where the last attempt has left a commit. */
    enum Stage {
        /** It has not been tried, or is being tried. */
        OPEN,
        /** It waits for {@link #blocker}, and is then tried again. */
        BLOCKED,
        /** It was applied as {@link #lsn}. */
        APPLIED,
        /** Its precondition failed as of {@link #lsn}. Nothing was written, and its transaction is still active. */
        DECLINED,
        /** Nothing in this store stood in its way, and it has gone to the cluster. */
        HANDED_OVER
    }

    private static final StoreRecord NOTHING = StoreRecord.decode(Keys.EMPTY);

    StoreRecord record;
    /** The record with the time of the last attempt to append it. */
    StoreRecord timed;

    final Lifecycle transaction;
    final LockDeadline deadline;

    /** What takes the place of the append and the apply, in a {@link #clearance}. */
    @Nullable
    Runnable handOver;

    @Nullable
    BooleanSupplier precondition;

    Footprint unchanged = Footprint.none();
    Footprint written = Footprint.none();
    Footprint claimedReads = Footprint.none();
    Collection<TableInfo> tables = List.of();

    Stage stage = Stage.OPEN;
    long lsn;

    @Nullable
    Request blocker;

    /** What keeps a large record's memory counted, from its apply until its committer is done. */
    Lingering.@Nullable Hold hold;

    /** Makes a commit without conditions, which ends a transaction if it is applied or fails. */
    public Commit(StoreRecord record, Lifecycle transaction) {
        this(record, transaction, new LockDeadline());
    }

    private Commit(StoreRecord record, Lifecycle transaction, LockDeadline deadline) {
        this.deadline = deadline;
        this.record = record;
        this.timed = record;
        this.transaction = transaction;
    }

    public StoreRecord record() {
        return record;
    }

    public Footprint written() {
        return written;
    }

    public Footprint unchanged() {
        return unchanged;
    }

    public Lifecycle transaction() {
        return transaction;
    }

    /**
     * Returns a commit that waits for the same locks and claims as this one, and then runs an action under the commit
     * lock, and logs nothing. Conflicts are left to the cluster.
     */
    public Commit clearance(Runnable action) {
        Commit clearance = new Commit(NOTHING, transaction, deadline);
        clearance.handOver = action;
        clearance.precondition = precondition;
        return clearance.writing(written, tables).claimingReads(claimedReads);
    }

    public Owner owner() {
        return transaction.owner();
    }

    /** Declines the commit unless a condition holds. That is tested under the commit lock, and must not wait. */
    public Commit onlyIf(BooleanSupplier condition) {
        precondition = condition;
        return this;
    }

    /** Makes it a conflict if any of these was written after the transaction's snapshot. */
    public Commit ifUnchanged(Footprint footprint) {
        unchanged = footprint;
        return this;
    }

    /** Makes the commit wait while others have locked or prepared any of these, and fail if a table was dropped. */
    public Commit writing(Footprint footprint, Collection<TableInfo> inTables) {
        written = footprint;
        tables = inTables;
        return this;
    }

    /** Makes a prepare wait while another prepared transaction could still change any of these. */
    public Commit claimingReads(Footprint footprint) {
        claimedReads = footprint;
        return this;
    }
}
