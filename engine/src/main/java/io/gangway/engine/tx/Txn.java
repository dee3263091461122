package io.gangway.engine.tx;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.commit.Admission;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.Conflicts;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.commit.LockWaits;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.state.TableInfo;
import io.gangway.engine.view.DeadlineProbe;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Reads;
import io.gangway.engine.view.Scan;
import java.lang.ref.Reference;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The reads and writes of a transaction, by stored key. One thread at a time, but it may be ended from any.
 *
 * <p>This is optimistic concurrency control: it reads as of its pin, keeps its writes to itself, and is checked for
 * conflicts when {@link Transactions} commits it. A serializable one is checked on what it read. Under snapshot
 * isolation it is checked on what it writes, so that the first committer wins, and its reads are not kept.
 *
 * <p>Every call, its cursors' and its commit too, lies between {@link #enter} and {@link #leave}. So a second thread is
 * refused before it can change anything.
 */
public final class Txn implements Reads {
    /** The parts of a store that its transactions use. */
    record Context(
            StoreState state,
            Admission admission,
            Conflicts conflicts,
            LockWaits lockWaits,
            Nesting nesting,
            long maxBytes) {}

    private final Context context;
    private final StoreState state;
    private final Lifecycle lifecycle;
    private final boolean serializable;
    private final AtomicBoolean inUse = new AtomicBoolean();

    /** Null once the transaction has ended, since a user may keep the handle. */
    private volatile @Nullable Workspace workspace;

    /** Counts the changes after which an open scan must seek again. */
    private long version;

    private boolean hasWrites;

    /** Null until it is needed, since most transactions lock nothing. */
    private @Nullable Locking locking;

    /** Whether something that it read is known to have changed. */
    private boolean stale;

    Txn(Context context, Lifecycle lifecycle, boolean serializable) {
        this.context = context;
        this.state = context.state;
        this.lifecycle = lifecycle;
        this.serializable = serializable;
        this.workspace = new Workspace(state.account(), lifecycle, context.maxBytes);
    }

    /** Starts a call, or throws if the transaction has ended or another thread is in it. */
    Workspace enter() {
        Workspace work = workspace();
        if (!inUse.compareAndSet(false, true)) {
            throw new IllegalStateException("Another thread is using this transaction, which is for one thread at a"
                    + " time; this call changed nothing");
        }
        // Another thread may have committed it in between.
        if (!lifecycle.isActive()) {
            leave();
            lifecycle.checkActive();
        }
        return work;
    }

    /** Returns the workspace, or throws if the transaction has ended. */
    Workspace workspace() {
        // It is read before the status, since it goes only after that has changed.
        Workspace work = workspace;
        lifecycle.checkActive();
        return Objects.requireNonNull(work);
    }

    @SuppressWarnings("ReachabilityFenceUsage") // callers have this in a finally block
    void leave() {
        inUse.setRelease(false);
        Reference.reachabilityFence(this);
    }

    /** Lets go of the workspace, if the transaction has ended. */
    void dropIfEnded() {
        if (!lifecycle.isActive()) {
            workspace = null;
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        Workspace work = enter();
        try {
            return read(work, key);
        } finally {
            leave();
        }
    }

    private byte @Nullable [] read(Workspace work, byte[] key) {
        byte[] own = hasWrites ? work.writes.packed().get(key, pin().state()) : null;
        if (own != null) {
            return Layer.valueOf(own);
        }
        if (serializable) {
            work.addRead(key);
        }
        return pin().get(key);
    }

    @Override
    public long deadline(byte[] key) {
        Workspace work = enter();
        try {
            DeadlineProbe probe = new DeadlineProbe();
            if (work.writes.packed().get(key, probe) != null) {
                return probe.unlessPast(pin().state());
            }
            if (serializable) {
                work.addRead(key);
            }
            return pin().deadline(key);
        } finally {
            leave();
        }
    }

    @Override
    public Scan scan(KeyRange range, Direction direction) {
        Workspace work = enter();
        try {
            ReadSet.Visit visit = serializable ? work.addVisit(range, direction) : null;
            return new Scan(pin(), false, range, direction, new TxnOrigin(this, range, direction, visit));
        } finally {
            leave();
        }
    }

    /** Puts a value, or deletes a key if the value is {@link Layer#DELETED}. It keeps neither array. */
    public void put(TableInfo table, byte[] key, byte[] value, long deadline) {
        Workspace work = enter();
        try {
            startWrite();
            work.put(table, key, value, deadline);
            hasWrites = true;
        } finally {
            leave();
        }
    }

    public void deleteRange(TableInfo table, KeyRange range) {
        Workspace work = enter();
        try {
            startWrite();
            if (!range.isEmpty()) {
                work.clear(table, range);
                hasWrites = true;
            }
        } finally {
            leave();
        }
    }

    /** Sets a savepoint, and returns what takes back the writes since. */
    public Runnable savepoint() {
        Workspace work = enter();
        try {
            Undo.Mark mark = work.savepoint();
            return () -> rollBackTo(mark);
        } finally {
            leave();
        }
    }

    private void rollBackTo(Undo.Mark mark) {
        Workspace work = enter();
        try {
            version++;
            work.rollBackTo(mark);
            hasWrites = !work.writes.isEmpty();
        } finally {
            leave();
        }
    }

    private void startWrite() {
        context.admission.checkWritable("write");
        version++;
    }

    /** Locks a key, and reads its newest value. */
    public byte @Nullable [] getForUpdate(byte[] key) {
        Workspace work = enter();
        try {
            locking().lock(work, key);
            return read(work, key);
        } finally {
            leave();
        }
    }

    /** Locks the first entry of a range that nobody else has locked, and returns it, or null. */
    public Map.@Nullable Entry<byte[], byte[]> firstForUpdate(KeyRange range) {
        Workspace work = enter();
        try {
            return locking().lockFirst(work, range);
        } finally {
            leave();
        }
    }

    private Locking locking() {
        if (locking == null) {
            locking = new Locking(this, context);
        }
        return locking;
    }

    /** Moves the snapshot to the applied LSN. If nothing that it read has changed, it might as well have begun now. */
    void advance(Workspace work) {
        state.views().advance(pin());
        work.forgetGaps();
        version++;
    }

    /** Returns a key of a footprint that it has read, or null. */
    byte @Nullable [] firstRead(Footprint footprint) {
        Workspace work = enter();
        try {
            return footprint.sharedWith(work.reads.footprint());
        } finally {
            leave();
        }
    }

    /** Moves the snapshot past a commit that its own work has made through the store, or else remembers that commit. */
    void follow(Footprint written) {
        Workspace work = enter();
        try {
            if (work.unseen().size() > 0 || pin().isScanning(written)) {
                work.addUnseen(written);
            } else if (!stale) {
                pin().holdValues();
                advanceIfUnchanged(work, work.reads.footprint());
            }
        } finally {
            leave();
        }
    }

    private void advanceIfUnchanged(Workspace work, Footprint reads) {
        state.lock.lock();
        try {
            stale = state.firstChanged(reads, pin().lsn()) != null;
            if (!stale) {
                advance(work);
            }
        } finally {
            state.lock.unlock();
        }
    }

    /** Returns a key that its own work wrote through the store, and that it read without seeing that; or null. */
    byte @Nullable [] firstMissed() {
        Workspace work = workspace;
        if (work == null || !inUse.compareAndSet(false, true)) {
            return null;
        }
        try {
            return work.unseen().sharedWith(work.reads.footprint());
        } finally {
            leave();
        }
    }

    /** Returns the commit of the writes. */
    Commit toCommit(Workspace work) {
        return checked(work, work.toRecord());
    }

    /** Returns the commit that prepares it. That passes a commit's checks, and its claims then replace the locks. */
    Commit toPrepare(Workspace work, PreparedId id, Instant now) {
        PackedBatch writes = work.writes.packed();
        if (writes.unloggedBytes() > 0) {
            throw new IllegalStateException("A transaction that wrote to an unlogged table cannot be prepared");
        }
        Footprint reads = work.reads.footprint();
        Footprint locked = locking == null ? Footprint.none() : locking.lockedKeys();
        long bytes = work.writes.replayBytes() + work.reads.heapBytes() + Batch.deleteAllBytes(locked);
        work.reserve(bytes);
        try {
            StoreRecord record =
                    PreparedState.prepare(id, now, lifecycle.owner().globalId(), writes, locked, reads);
            return checked(work, record).claimingReads(reads);
        } catch (OutOfMemoryError e) {
            throw work.refusal(bytes, e);
        }
    }

    private Commit checked(Workspace work, StoreRecord record) {
        Footprint written = work.writes.packed();
        return new Commit(record, lifecycle)
                .ifUnchanged(serializable ? work.reads.footprint() : work.writtenOrRead())
                .writing(written, work.writes.tables());
    }

    /** Rolls back, or throws if it is too late for that. Any thread may call it. */
    public void rollBack() {
        close();
        lifecycle.rollBack();
    }

    /** Rolls back, unless it has ended or was submitted. Any thread may call it. */
    public void close() {
        try {
            lifecycle.close();
            dropIfEnded();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Under snapshot isolation, has each lock move the snapshot to the newest state, in place of a conflict. */
    public void followLocks() {
        if (!serializable) {
            locking().advanceAtEachLock();
        }
    }

    boolean isSerializable() {
        return serializable;
    }

    public boolean hasWrites() {
        return hasWrites;
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    /** Returns the tables that it has read, unless another thread is in it or it was closed. */
    Set<Integer> tablesRead() {
        Workspace work = workspace;
        if (work == null || !inUse.compareAndSet(false, true)) {
            return Set.of();
        }
        try {
            return work.reads.tables();
        } finally {
            leave();
        }
    }

    private Pin pin() {
        return lifecycle.pin();
    }

    long version() {
        return version;
    }
}
