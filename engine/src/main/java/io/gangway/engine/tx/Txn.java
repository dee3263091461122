package io.gangway.engine.tx;

import io.gangway.engine.commit.Admission;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.Conflicts;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.commit.LockDeadline;
import io.gangway.engine.commit.LockWaits;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.engine.lock.Request;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.state.TableInfo;
import io.gangway.engine.view.Gaps;
import io.gangway.engine.view.LiveSource;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Reads;
import io.gangway.engine.view.Scan;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The reads and writes of a transaction, by stored key. One thread at a time, but its {@link Lifecycle} may end from
 * any.
 *
 * <p>This is optimistic concurrency control: it reads as of its pin, keeps its writes to itself, and is checked for
 * conflicts when {@link Transactions} commits it. A serializable one is checked on what it read. Under snapshot
 * isolation it is checked on what it writes, so that the first committer wins.
 */
public final class Txn implements Reads {
    private final StoreState state;
    private final Admission admission;
    private final Conflicts conflicts;
    private final LockWaits lockWaits;
    private final Lifecycle lifecycle;
    private final boolean serializable;

    /** Checked at commit if the transaction is serializable, and claimed by a prepare at either level. */
    private final ReadSet reads = new ReadSet();

    private final WriteSet writes;
    private @Nullable Gaps ownGaps;

    /** Counts the changes after which an open scan must seek again. */
    private long version;

    private boolean hasLocked;

    Txn(
            StoreState state,
            Admission admission,
            Conflicts conflicts,
            LockWaits lockWaits,
            Lifecycle lifecycle,
            boolean serializable,
            long maxBytes) {
        this.state = state;
        this.admission = admission;
        this.conflicts = conflicts;
        this.lockWaits = lockWaits;
        this.lifecycle = lifecycle;
        this.serializable = serializable;
        this.writes = new WriteSet(maxBytes);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        checkActive();
        byte[] own = writes.get(key);
        if (own != null) {
            return own == Layer.DELETED ? null : own.clone();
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
        writes.put(table, key, Layer.DELETED);
    }

    public void deleteRange(TableInfo table, KeyRange range) {
        startWrite();
        if (!range.isEmpty()) {
            writes.clear(table, range);
        }
    }

    private void startWrite() {
        checkActive();
        admission.checkWritable("write");
        version++;
    }

    /** Locks a key, and reads its newest value. */
    public byte @Nullable [] getForUpdate(byte[] key) {
        checkActive();
        hasLocked = true;
        pin().holdValues();
        LockDeadline deadline = new LockDeadline();
        try {
            for (Request request = tryLock(key); request != null; request = tryLock(key)) {
                lockWaits.await(request, deadline);
            }
        } catch (RuntimeException e) {
            lifecycle.fail(e);
            throw e;
        }
        return get(key);
    }

    /** Returns what to wait for, or null once the key is locked and the pin shows its newest value. */
    private @Nullable Request tryLock(byte[] key) {
        state.lock.lock();
        try {
            checkActive();
            Request request = state.locks().lock(lifecycle.owner(), key);
            if (request == null && state.firstChanged(Footprint.ofKeys(List.of(key)), pin().lsn()) != null) {
                if (!serializable) {
                    throw conflicts.changed(lifecycle.owner(), key);
                }
                // If nothing that it read has changed, the transaction might as well have begun now.
                conflicts.checkUnchanged(lifecycle, reads.footprint());
                state.views().advance(pin());
                ownGaps = null;
                version++;
            }
            return request;
        } finally {
            state.lock.unlock();
        }
    }

    /** Returns the commit of the writes. */
    Commit toCommit() {
        return checked(writes.toRecord(), reads.footprint());
    }

    void checkPreparable() {
        if (writes.hasUnloggedWrites()) {
            throw new IllegalStateException("A transaction that wrote to an unlogged table cannot be prepared");
        }
    }

    /** Returns the record that stores the transaction as prepared. */
    StoreRecord toPrepareRecord(PreparedId id, Instant now) {
        return PreparedState.prepare(id, now, lifecycle.owner().globalId(), writes, lockedKeys(), reads.footprint());
    }

    /** Returns the commit of that record. It passes a commit's checks, and its claims then replace the locks. */
    Commit toPrepare(StoreRecord record) {
        Footprint read = reads.footprint();
        return checked(record, read).claimingReads(read);
    }

    private Commit checked(StoreRecord record, Footprint read) {
        Footprint written = writes.footprint();
        return new Commit(record, lifecycle)
                .ifUnchanged(serializable ? read : written)
                .writing(written, writes.tables());
    }

    private Footprint lockedKeys() {
        if (!hasLocked) {
            return Footprint.NONE;
        }
        state.lock.lock();
        try {
            return Footprint.ofKeys(lifecycle.owner().lockedKeys());
        } finally {
            state.lock.unlock();
        }
    }

    public boolean hasWrites() {
        return !writes.isEmpty();
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    /** Returns the tables that the transaction has read. */
    Stream<Integer> tablesRead() {
        Footprint read = reads.footprint();
        return Stream.concat(read.keys().stream(), read.ranges().stream().map(KeyRange::lower))
                .map(Keys::table);
    }

    private void checkActive() {
        lifecycle.checkActive();
    }

    private Pin pin() {
        return lifecycle.pin();
    }
}
