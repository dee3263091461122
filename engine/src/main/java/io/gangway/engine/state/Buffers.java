package io.gangway.engine.state;

import io.gangway.engine.buffer.Buffer;
import io.gangway.engine.buffer.LargeCommit;
import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.KeyRange;
import io.gangway.io.Gate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store's buffers, through the stages of their life. Changes and conflict checks need the commit lock; any thread may
 * ask which buffers there are.
 *
 * <p>A write buffer is <em>active</em> while records are applied to it. A large commit <em>seals</em> it, and lies over
 * it as a buffer of its own. All of those are <em>frozen</em> while a checkpoint merges them, and then <em>merged</em>.
 * A merged one is kept only while an open transaction may conflict with a commit in it.
 */
final class Buffers {
    private final CommitLock lock;
    private final long layerBytes;

    /** Null after close. */
    private volatile @Nullable Unmerged unmerged;

    /** Every buffer that is kept, newest first. They hold all commits after any open transaction's LSN. */
    private volatile List<Buffer> kept;

    /** The LSN through which the last merged buffer went, after which the unmerged ones hold every commit. */
    private long mergedLsn;

    Buffers(CommitLock lock, long treeLsn, long layerBytes) {
        Unmerged first = Unmerged.of(new WriteBuffer(treeLsn, null), List.of(), null, layerBytes);
        this.lock = lock;
        this.layerBytes = layerBytes;
        this.mergedLsn = treeLsn;
        this.unmerged = first;
        this.kept = first.all();
    }

    Unmerged unmerged() {
        Unmerged now = unmerged;
        if (now == null) {
            throw Gate.closed();
        }
        return now;
    }

    @Nullable
    Unmerged unmergedIfOpen() {
        return unmerged;
    }

    List<Buffer> kept() {
        return kept;
    }

    WriteBuffer active() {
        return unmerged().active();
    }

    /** Returns the buffers as they are once a large commit lies over them. */
    Unmerged afterSealing(LargeCommit commit) {
        Unmerged now = unmerged();
        List<Buffer> sealed = new ArrayList<>(List.of(commit));
        WriteBuffer active = now.active();
        if (!active.isEmpty()) {
            sealed.add(active);
            active = active.smallSuccessor(commit.lastLsn() - 1);
        }
        sealed.addAll(now.sealed());
        return Unmerged.of(active, sealed, now.frozen(), layerBytes);
    }

    /** Returns the buffers as they are once those through an LSN are frozen, with any newest one to add to them. */
    Unmerged afterFreezing(HistoryPoint last, @Nullable WriteBuffer newest, WriteBuffer next) {
        if (unmerged().frozen() != null) {
            throw new IllegalStateException("A write buffer is frozen already");
        }
        List<Buffer> frozen = Stream.concat(Stream.ofNullable(newest), unmerged().all().stream())
                .toList();
        return Unmerged.of(next, List.of(), new Frozen(frozen, last), layerBytes);
    }

    /** Returns the buffers as they are once the tree holds all of the frozen ones. */
    Unmerged afterMerging() {
        return Unmerged.of(active(), unmerged().sealed(), null, layerBytes);
    }

    /** Moves on to one of those states. It allocates first, so that running out of memory changes nothing. */
    void moveTo(Unmerged next) {
        lock.checkHeld();
        Frozen frozen = unmerged().frozen();
        kept = Stream.concat(next.all().stream(), kept.stream()).distinct().toList();
        mergedLsn = frozen != null && next.frozen() == null ? frozen.lastLsn() : mergedLsn;
        unmerged = next;
    }

    /** Forgets the merged buffers that hold nothing after an LSN. */
    void forgetThrough(long lsn) {
        lock.checkHeld();
        List<Buffer> buffers = kept;
        int count = buffers.size();
        while (count > unmerged().all().size() && buffers.get(count - 1).lastLsn() <= lsn) {
            count--;
        }
        kept = List.copyOf(buffers.subList(0, count));
    }

    /** Returns one of these keys, or a key in these ranges, that was written after an LSN, or null if none was. */
    byte @Nullable [] firstChanged(Footprint footprint, long lsn) {
        lock.checkHeld();
        List<Buffer> buffers = kept;
        for (int i = 0; i < buffers.size(); i++) {
            byte[] key = buffers.get(i).firstChanged(footprint, lsn);
            if (key != null) {
                return key;
            }
        }
        return null;
    }

    /** Says whether an unmerged buffer has any write in a range. */
    boolean hasUnmerged(KeyRange range) {
        lock.checkHeld();
        return unmerged().all().stream().anyMatch(buffer -> buffer.firstChanged(Footprint.ofRange(range), 0) != null);
    }

    /** Says whether every commit after an LSN is in the unmerged buffers. */
    boolean holdAllAfter(long lsn) {
        lock.checkHeld();
        return lsn >= mergedLsn && unmerged != null;
    }

    /** Says false if no unmerged buffer has a put in a range after an LSN. */
    boolean mayHavePutSince(KeyRange range, long lsn) {
        lock.checkHeld();
        return unmerged().all().stream().anyMatch(buffer -> buffer.mayHavePutSince(range, lsn));
    }

    /** Says whether a scan of a range would step over so many writes in the unmerged buffers. */
    boolean holdAtLeast(int count, KeyRange range) {
        lock.checkHeld();
        int lacking = count;
        for (Buffer buffer : unmerged().all()) {
            lacking -= lacking > 0 ? buffer.countIn(range, lacking) : 0;
        }
        return lacking == 0;
    }

    void close() {
        unmerged = null;
        kept = List.of();
    }
}
