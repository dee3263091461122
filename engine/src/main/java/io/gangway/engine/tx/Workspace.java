package io.gangway.engine.tx;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.Image;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.HeapCost;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.Source;
import io.gangway.engine.memory.Account;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.state.TableInfo;
import io.gangway.engine.view.Gaps;
import io.gangway.engine.view.LiveSource;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Unexpired;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction has read and written, and the memory that is reserved for it. One thread at a time.
 *
 * <p>Each addition is charged before it is made. One that does not fit, in the budget or in the heap itself, throws
 * {@link IllegalArgumentException} and changes nothing.
 */
final class Workspace {
    /** The most that an entry takes beyond its encoding. */
    private static final int INDEX_BYTES = 16;

    /** About what the lock table needs for a lock. */
    private static final int LOCK_BYTES = 224;

    private static final int SPARE_COPIES = 8;

    /** Keeps the newer gaps few, since each is checked under the commit lock. */
    private static final long NEWER_GAPS_BYTES = 32 << 10;

    final ReadSet reads = new ReadSet();
    final WriteSet writes;

    private final Account account;
    private final Lifecycle lifecycle;

    /** The ranges in which scans found only the transaction's own deletes. */
    private @Nullable Gaps gaps;

    /** The writes of the work around which the snapshot could not move; see {@link Nesting}. */
    private @Nullable PackedBatch unseen;

    /** Null until the first savepoint. */
    private @Nullable Undo undo;

    /** As {@link #gaps}, over the state as of {@link #newerLsn}, which a {@link Taking} has scanned. */
    private @Nullable Gaps newerGaps;

    private long newerLsn;

    private long lockBytes;

    Workspace(Account account, Lifecycle lifecycle, long maxBytes) {
        this.account = account;
        this.lifecycle = lifecycle;
        this.writes = new WriteSet(maxBytes);
    }

    void addRead(byte[] key) {
        long bytes = Batch.deleteBytes(key);
        reserve(bytes);
        try {
            reads.add(key);
        } catch (Error e) {
            throw refusal(bytes, e);
        }
    }

    ReadSet.Visit addVisit(KeyRange range, Direction direction) {
        reserve(Batch.clearBytes(range));
        return reads.visit(range, direction);
    }

    void reserveLock(byte[] key) {
        reserve(LOCK_BYTES + (long) key.length + Batch.deleteBytes(key));
    }

    void addLock(byte[] key) {
        lockBytes += LOCK_BYTES + key.length;
    }

    void put(TableInfo table, byte[] key, byte[] value, long deadline) {
        writes.checkPut(key, value, deadline);
        long bytes = Batch.writeBytes(key, value, deadline);
        try {
            if (undo != null && undo.needsImageOf(key)) {
                keepImage(undo, KeyRange.ofKey(key), false);
            }
            reserveWrite(bytes);
            if (value != Layer.DELETED) {
                cut(gaps, key);
                cut(newerGaps, key);
            }
            writes.put(table, key, value, deadline);
        } catch (Error e) {
            throw refusal(bytes, e);
        }
    }

    private void cut(@Nullable Gaps known, byte[] key) {
        if (known != null) {
            known.cut(key, part -> writes.packed().countIn(part, Gaps.MIN_DELETES) == Gaps.MIN_DELETES);
        }
    }

    void clear(TableInfo table, KeyRange range) {
        writes.checkClear(range);
        long bytes = Batch.clearBytes(range);
        try {
            if (undo != null) {
                keepImage(undo, range, true);
            }
            reserveWrite(bytes);
            writes.clear(table, range);
        } catch (Error e) {
            throw refusal(bytes, e);
        }
    }

    private void keepImage(Undo log, KeyRange range, boolean isClear) {
        reserve(writes.packed().userBytesIn(range) + Batch.clearBytes(range));
        log.add(writes.packed().imageOf(range, isClear));
    }

    Undo.Mark savepoint() {
        reserve(0);
        undo = undo == null ? new Undo() : undo;
        return undo.mark();
    }

    /** Takes back the writes since a savepoint. An error may come half-way, and so ends the transaction. */
    void rollBackTo(Undo.Mark mark) {
        if (undo == null || !undo.isLive(mark)) {
            throw new IllegalStateException("The savepoint was ended by a rollback to an earlier one");
        }
        try {
            undo.rollBack(mark, writes, image -> {
                reopen(gaps, image);
                reopen(newerGaps, image);
            });
        } catch (Error e) {
            lifecycle.fail(new IllegalStateException("An error interrupted a rollback to a savepoint", e));
            throw e;
        }
    }

    /** Takes the keys that a rollback may have brought back out of the gaps. */
    private void reopen(@Nullable Gaps known, Image image) {
        if (image.isOfKey()) {
            cut(known, image.keysIn().lower());
        } else if (known != null) {
            known.dropIf(gap -> !gap.intersect(image.keysIn()).isEmpty());
        }
    }

    private void reserveWrite(long bytes) {
        writes.packed().tidy();
        if (writes.replayBytes() + bytes > account.transactionLimit()) {
            throw lifecycle.charge().refusal(heapBytes() + bytes, null);
        }
        reserve(bytes);
    }

    /** Reserves room for an array of so many bytes more. */
    void reserve(long bytes) {
        long total = heapBytes() + HeapCost.ofArray(bytes) + INDEX_BYTES;
        if (!lifecycle.charge().tryCover(total)) {
            throw lifecycle.charge().refusal(total, null);
        }
    }

    /**
     * Returns the record that commits the writes. A large one needs no copy of them. It gets one if the heap has room
     * to spare, since the log reads one array in key order much faster, and other commits wait for that flush.
     */
    StoreRecord toRecord() {
        if (!writes.isLarge(account.largeCommitBytes())) {
            charge(writes.replayBytes());
            return writes.toRecord();
        }
        long bytes = HeapCost.ofArray(writes.replayBytes());
        if (writes.packed().unloggedBytes() == 0 && bytes <= account.freeBytes() / SPARE_COPIES) {
            charge(bytes);
            try {
                return writes.toRecord().asLayerFrom(0);
            } catch (OutOfMemoryError e) {
                // The application has taken the room, and the copy is only for speed.
            }
        }
        return StoreRecord.ofLayer(writes.packed(), Keys.EMPTY);
    }

    /** Returns what a commit under snapshot isolation must find unchanged. It has reads only on a cluster's member. */
    Footprint writtenOrRead() {
        if (reads.footprint().size() == 0) {
            return writes.packed();
        }
        PackedBatch both = new PackedBatch();
        for (Footprint part : List.of(writes.packed(), reads.footprint())) {
            part.keys().forEach(both::addKey);
            part.ranges().forEach(both::addRange);
        }
        return both;
    }

    /** Charges for memory that is not refused. */
    private void charge(long bytes) {
        lifecycle.charge().cover(heapBytes() + bytes);
    }

    /**
     * The sets allocate before they change. Any error but a lack of memory may have come half-way, and is thrown on.
     */
    IllegalArgumentException refusal(long bytes, Error error) {
        if (!(error instanceof OutOfMemoryError)) {
            lifecycle.fail(new IllegalStateException("An error interrupted one of its calls", error));
            throw error;
        }
        return lifecycle.charge().refusal(heapBytes() + bytes, error);
    }

    private long heapBytes() {
        return reads.heapBytes()
                + writes.packed().heapBytes()
                + lockBytes
                + (unseen == null ? 0 : unseen.heapBytes())
                + (undo == null ? 0 : undo.heapBytes());
    }

    /** Returns the transaction's writes over its snapshot. */
    Source overlay(Pin snapshot, KeyRange range, Direction direction) {
        if (gaps == null && !writes.isEmpty()) {
            gaps = new Gaps(account::gapLimit);
        }
        return overlay(snapshot, range, direction, gaps);
    }

    /** Keeps only those of the newer gaps that hold as of a later LSN too. */
    void moveNewerGapsTo(long lsn, StoreState state) {
        if (newerGaps != null && lsn != newerLsn) {
            state.lock.lock();
            try {
                lifecycle.checkActive();
                newerGaps.dropIf(gap -> state.mayHavePutSince(gap, newerLsn));
            } finally {
                state.lock.unlock();
            }
        }
        newerLsn = lsn;
    }

    /** As {@link #overlay}, over the state to which the newer gaps were last moved. */
    Source overlayNewer(Pin newer, KeyRange range) {
        if (newerGaps == null && !writes.isEmpty()) {
            newerGaps = new Gaps(() -> NEWER_GAPS_BYTES);
        }
        return overlay(newer, range, Direction.FORWARD, newerGaps);
    }

    private Source overlay(Pin pin, KeyRange range, Direction direction, @Nullable Gaps known) {
        Source committed = pin.source(range, direction);
        if (known == null) {
            return committed;
        }
        Overlay merged = new Overlay(writes.packed().scan(range, direction), committed, direction);
        Source live = new LiveSource(merged, direction, known, 0, gap -> known.add(gap, 0, part -> true));
        return writes.packed().earliestDeadline() == Deadline.NONE ? live : new Unexpired(live, pin.state());
    }

    /** Forgets the gaps, because the snapshot has moved and others may have put keys in them. */
    void forgetGaps() {
        gaps = null;
    }

    void addUnseen(Footprint written) {
        PackedBatch known = unseen == null ? new PackedBatch() : unseen;
        unseen = known;
        written.keys().forEach(known::addKey);
        written.ranges().forEach(known::addRange);
        charge(0);
    }

    Footprint unseen() {
        return unseen == null ? Footprint.none() : unseen;
    }
}
