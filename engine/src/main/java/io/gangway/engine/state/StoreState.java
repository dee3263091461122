package io.gangway.engine.state;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.buffer.LargeCommit;
import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.memory.Account;
import io.gangway.engine.memory.Usage;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.record.HiddenChange;
import io.gangway.engine.record.HiddenKeys;
import io.gangway.engine.record.PreparedId;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.view.Gaps;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import io.gangway.engine.view.View;
import io.gangway.engine.view.Views;
import io.gangway.io.Clock;
import io.gangway.io.Gate;
import io.gangway.io.Waits;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a store knows in memory: its buffers, its tables, and its prepared transactions with their claims.
 * Thread-safe.
 *
 * <p>It starts as a root says, and from then on {@link #apply} alone changes it, whether the record comes from a
 * commit, from recovery or from another store. Freezing and merging only change where the data lies.
 *
 * <p>Invariants:
 *
 * <ol>
 * <li>Records are applied one at a time, under the commit lock, with consecutive LSNs.
 * <li>What a record sets does not depend on what was there. So it is harmless to apply one again over a tree that
 *     already holds it, or holds parts of later ones, provided that those follow.
 * <li>The applied mark moves last, so no reader meets a part of a record.
 * <li>The current view has exactly the unmerged buffers, over the tree of the last root. It lacks only the
 *       entries of prepared transactions that are {@link Postponed}.
 * </ol>
 */
public final class StoreState implements Usage {
    /** It is a field, so that the compiler can check that callers of a guarded method hold it. */
    public final CommitLock lock;

    private final Account account;
    private final Marks marks;
    private final Buffers buffers;
    private final GapKeeper gaps;
    private final Views views;
    private final LockTable locks;
    private final Catalog catalog;
    private final Watches watches;
    private final PreparedSet prepared;
    private final Postponed postponed = new Postponed();
    private final Lingering lingering = new Lingering();

    /** The keys of the tree's prepared transactions, between {@link #load} and {@link #loadPrepared}. */
    private final Map<PreparedId, byte[]> unloaded = new HashMap<>();

    /** Makes the state of a root, which is not complete before {@link #loadPrepared}. It reads nothing. */
    public StoreState(
            Tree tree,
            PageStore.Published root,
            LongSupplier durableLsn,
            Account account,
            Gate gate,
            Clock clock,
            Waits waits,
            Executor callbacks) {
        this.account = account;
        long lsn = root.manifest().lsn();
        lock = new CommitLock(waits);
        marks = new Marks(root.manifest().point(), durableLsn, clock);
        buffers = new Buffers(lock, lsn, account.layerBytes());
        gaps = new GapKeeper(lock, buffers, new Gaps(account::gapLimit), this::runsMayDelete);
        views = new Views(new View(buffers.unmerged().all(), tree, root), marks, gaps.gaps(), gaps::offer, gate, clock);
        watches = new Watches(marks, callbacks);
        locks = new LockTable(lock, watches::released);
        catalog = new Catalog(marks);
        prepared = new PreparedSet(marks, locks, clock);
    }

    private boolean runsMayDelete(KeyRange range) {
        return views.current().runs().mayDelete(range);
    }

    /**
     * Takes in the tree's catalog, before the first record and before any other thread comes.
     *
     * @param keepUnlogged whether the tree's unlogged tables count, which they do only after a clean close
     * @throws MalformedException if an entry is unknown
     */
    public void load(boolean keepUnlogged) {
        lock.lock();
        try (Scan hidden = views.scan(HiddenKeys.ALL, Direction.FORWARD)) {
            while (hidden.next()) {
                byte[] key = hidden.key();
                if (Keys.table(key) == HiddenKeys.PREPARED) {
                    unloaded.put(((HiddenChange.Resolved) HiddenKeys.decode(key, null)).id(), key);
                } else {
                    change(HiddenKeys.decode(key, ByteBuffer.wrap(hidden.value())), marks.applied());
                }
            }
            if (views.current().trees().stream().anyMatch(tree -> tree.earliestDeadline() != Deadline.NONE)) {
                marks.noteDeadlines();
            }
            if (!keepUnlogged) {
                hideUnloggedTables();
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * Takes in those of the tree's prepared transactions that the replay has left alone. They come last because the
     * heap may not hold a large one beside the record of its outcome.
     */
    public void loadPrepared() {
        lock.lock();
        try {
            for (Map.Entry<PreparedId, byte[]> entry : unloaded.entrySet()) {
                byte[] value = prepared.find(entry.getKey()) == null ? views.get(entry.getValue()) : null;
                if (value != null) {
                    change(HiddenKeys.decode(entry.getValue(), ByteBuffer.wrap(value)), marks.applied());
                }
            }
            unloaded.clear();
            postponed.begin(account.layerBytes());
        } finally {
            lock.unlock();
        }
    }

    /** The delete is not logged, and needs no space: until a clean close, every opening makes it again. */
    @GuardedBy("lock")
    private void hideUnloggedTables() {
        try (Scan unlogged = views.scan(KeyRange.UNLOGGED, Direction.FORWARD)) {
            if (unlogged.next()) {
                ByteBuffer batch = Batch.allocate(Batch.clearBytes(KeyRange.UNLOGGED));
                Batch.clear(batch, KeyRange.UNLOGGED);
                // A root that was published part-way may hold such keys while its LSN is 0, which would mean no delete.
                write(Math.max(1, marks.applied()), batch.array(), false);
            }
        }
    }

    /** Allocates what {@link #reserve} will soon need. Call it outside the lock, so that other commits go on. */
    public void provide() {
        buffers.active().provide();
    }

    /** Allocates the large arrays that applying a record will need, while a lack of memory does no harm. */
    @GuardedBy("lock")
    public void reserve(StoreRecord record) {
        if (record.layer() == null) {
            buffers.active().reserve(record);
        }
    }

    /** Applies the next record. If this throws, memory may hold a part of it, and only recovery can go on. */
    @GuardedBy("lock")
    public void apply(long lsn, StoreRecord record) {
        lock.checkHeld();
        if (lsn != marks.applied() + 1) {
            throw new IllegalStateException("Record " + lsn + " does not follow record " + marks.applied());
        }
        if (record.hasLoggedWrites()) {
            marks.logged(lsn);
        }
        if (record.hasDeadlines()) {
            marks.noteDeadlines();
        }
        PackedBatch layer = record.layer();
        if (layer != null) {
            gaps.cut(layer);
            show(buffers.afterSealing(new LargeCommit(lsn, layer)));
        }
        if (record.hasLoggedWrites()) {
            // A cluster's member is copied from a snapshot alone, so there the buffers hold every entry.
            byte[] writes = marks.isReplicated() ? record.logged() : postponed.writesOf(record, prepared);
            write(lsn, writes, record.isRemoval());
        }
        write(lsn, record.unlogged(), record.isRemoval());
        List<HiddenChange> changes = record.hiddenChanges();
        for (int i = 0; i < changes.size(); i++) {
            change(changes.get(i), lsn);
        }
        marks.advance(lsn, record.timeMicros(), record.checksum());
        watches.applied(lsn, record);
        if (!changes.isEmpty()) {
            forgetDurablyRemoved();
        }
    }

    @GuardedBy("lock")
    private void write(long lsn, byte[] batch, boolean isRemoval) {
        if (isRemoval) {
            buffers.active().applyRemoval(lsn, batch);
        } else if (batch.length > 0) {
            gaps.cut(batch);
            buffers.active().apply(lsn, batch);
        }
    }

    /** Heuristic outcomes and sequences are read from their tables, so they have no place here. */
    @GuardedBy("lock")
    private void change(HiddenChange change, long lsn) {
        if (change instanceof HiddenChange.Prepared added) {
            prepared.add(added.transaction(), lsn);
        } else if (change instanceof HiddenChange.Resolved resolved) {
            prepared.remove(resolved.id(), lsn);
        } else if (change instanceof HiddenChange.TableCreated created) {
            catalog.create(created.table(), lsn);
        } else if (change instanceof HiddenChange.TableDropped dropped) {
            catalog.drop(dropped.name(), lsn);
        } else if (change instanceof HiddenChange.NextTableId next) {
            catalog.setNextId(next.id());
        }
    }

    /** Lets go of the tables and prepared transactions whose removal has become durable, since they may be large. */
    public void forgetDurablyRemoved() {
        catalog.forgetDurablyRemoved();
        prepared.forgetDurablyRemoved();
    }

    /** Returns a key of a footprint that was written after an open transaction's LSN, or null if none was. */
    public byte @Nullable [] firstChanged(Footprint footprint, long lsn) {
        return buffers.firstChanged(footprint, lsn);
    }

    /** Says whether the buffers prove that nothing in a footprint was written after an LSN, however old that is. */
    public boolean provesUnchanged(Footprint footprint, long lsn) {
        return buffers.holdAllAfter(lsn) && buffers.firstChanged(footprint, lsn) == null;
    }

    /** Says false if no key in a range was put after an LSN, which may be older than every snapshot. */
    public boolean mayHavePutSince(KeyRange range, long lsn) {
        return !buffers.holdAllAfter(lsn) || buffers.mayHavePutSince(range, lsn);
    }

    /** Returns a future that completes after a commit in a range that is not yet visible. */
    public CompletableFuture<Void> watch(TableInfo table, KeyRange range) {
        lock.lock();
        try {
            table.checkExists();
            return watches.add(
                    table, range, !range.isEmpty() && firstChanged(Footprint.ofRange(range), marks.visible()) != null);
        } finally {
            lock.unlock();
            // That commit may have become visible before the watch was there.
            watches.completeVisible();
        }
    }

    /** Freezes the unmerged buffers for a checkpoint. None may be frozen. */
    public void freeze() {
        // It may be large, so it is allocated outside the lock. Among several stores, this one may now stay idle.
        WriteBuffer active = buffers.active();
        WriteBuffer next = account.isShared() || account.isShort()
                ? active.smallSuccessor(marks.applied())
                : new WriteBuffer(marks.applied(), active);
        lock.lock();
        try {
            show(buffers.afterFreezing(marks.point(), postponed.toBuffer(marks.applied()), next));
            postponed.clear();
        } finally {
            lock.unlock();
        }
        account.rebalance();
    }

    @GuardedBy("lock")
    private void show(Unmerged next) {
        show(next, views.current().tree(), views.current().root());
    }

    @GuardedBy("lock")
    private void show(Unmerged next, Tree tree, PageStore.Published root) {
        View view = new View(next.all(), tree, root);
        buffers.moveTo(next);
        views.replace(view);
    }

    /** Returns the buffers that are frozen, or null. */
    public @Nullable Frozen frozen() {
        Unmerged now = buffers.unmergedIfOpen();
        return now == null ? null : now.frozen();
    }

    /** Moves readers on to a tree that was just published, which holds none or a part of any frozen buffer. */
    public void install(Tree tree, PageStore.Published root) {
        lock.lock();
        try {
            show(buffers.unmerged(), tree, root);
        } finally {
            lock.unlock();
        }
    }

    /** Moves readers on to a tree that was just published, which holds all of the frozen buffer. */
    public void installMerged(Tree tree, PageStore.Published root) {
        lock.lock();
        try {
            lingering.merged(Objects.requireNonNull(frozen()));
            show(buffers.afterMerging(), tree, root);
        } finally {
            lock.unlock();
        }
    }

    /** Forgets the merged buffers that no transaction after an LSN can conflict with, and returns all that are kept. */
    public List<? extends Layer> keepBuffersAfter(long lsn) {
        buffers.forgetThrough(lsn);
        return buffers.kept();
    }

    /** Returns the generations whose pages a pin needs, sorted. */
    public long[] pinnedGenerations() {
        // Under the lock no transaction can move its pin, which it does without checking for a new view afterwards.
        lock.lock();
        try {
            return views.pins().stream()
                    .map(Pin::stateIfOpen)
                    .filter(Objects::nonNull)
                    .mapToLong(pinned -> pinned.view().generation())
                    .distinct()
                    .sorted()
                    .toArray();
        } finally {
            lock.unlock();
        }
    }

    /** Says whether the tree lacks any write in a range. */
    public boolean hasUnmerged(KeyRange range) {
        lock.lock();
        try {
            return buffers.hasUnmerged(range);
        } finally {
            lock.unlock();
        }
    }

    @Override
    public long fillingBytes() {
        Unmerged now = buffers.unmergedIfOpen();
        return now == null ? 0 : now.active().bytes() + now.sealedBytes();
    }

    /** Returns the part of {@link #fillingBytes} that is large commits. */
    public long largeBytes() {
        Unmerged now = buffers.unmergedIfOpen();
        return now == null ? 0 : now.largeBytes();
    }

    @Override
    public long bufferBytes() {
        Unmerged now = buffers.unmergedIfOpen();
        return now == null ? 0 : now.active().heapBytes() + now.bufferHeapBytes();
    }

    @Override
    public long otherBytes() {
        Unmerged now = buffers.unmergedIfOpen();
        return now == null ? 0 : now.largeHeapBytes() + prepared.heapBytes() + lingering.bytes();
    }

    @Override
    public boolean isCheckpointing() {
        return frozen() != null;
    }

    public Lingering lingering() {
        return lingering;
    }

    public Account account() {
        return account;
    }

    public Marks marks() {
        return marks;
    }

    public Views views() {
        return views;
    }

    public LockTable locks() {
        return locks;
    }

    public Watches watches() {
        return watches;
    }

    public Catalog catalog() {
        return catalog;
    }

    public PreparedSet prepared() {
        return prepared;
    }

    /** Lets go of the buffers, and refuses new readers. */
    public void close() {
        views.close();
        buffers.close();
    }
}
