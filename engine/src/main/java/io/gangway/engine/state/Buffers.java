package io.gangway.engine.state;

import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.io.Gate;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store's write buffers, through the stages of their life. Changes and conflict checks need the commit lock; any
 * thread may ask which buffers there are.
 *
 * <p>A buffer is <em>active</em> while records are applied to it, <em>frozen</em> while a checkpoint merges it, and
 * then
 * <em>merged</em>. A merged one is kept only while an open transaction may conflict with a commit in it.
 */
final class Buffers {
    private final CommitLock lock;

    /** The active buffer, and then any frozen one. It is empty after close. */
    private volatile List<WriteBuffer> unmerged;

    /** Every buffer that is kept, newest first. They hold all commits after any open transaction's LSN. */
    private volatile List<WriteBuffer> kept;

    /** The LSN through which the last merged buffer went, after which the unmerged ones hold every commit. */
    private long mergedLsn;

    private volatile @Nullable Frozen frozen;

    Buffers(CommitLock lock, long treeLsn) {
        this.lock = lock;
        this.mergedLsn = treeLsn;
        this.unmerged = List.of(new WriteBuffer(treeLsn, null));
        this.kept = unmerged;
    }

    /** Returns the buffers that readers must look into, newest first. */
    List<WriteBuffer> unmerged() {
        return unmerged;
    }

    List<WriteBuffer> kept() {
        return kept;
    }

    WriteBuffer active() {
        List<WriteBuffer> buffers = unmerged;
        if (buffers.isEmpty()) {
            throw Gate.closed();
        }
        return buffers.get(0);
    }

    /** Returns the size of the active buffer, or zero after close. */
    long activeBytes() {
        List<WriteBuffer> buffers = unmerged;
        return buffers.isEmpty() ? 0 : buffers.get(0).bytes();
    }

    /** Freezes the active buffer, which ends with an LSN, and makes another the active one. */
    void freeze(long lastLsn, WriteBuffer next) {
        lock.checkHeld();
        if (frozen != null) {
            throw new IllegalStateException("A write buffer is frozen already");
        }
        // All is allocated before anything is set, so that running out of memory changes nothing.
        Frozen nowFrozen = new Frozen(active(), lastLsn);
        List<WriteBuffer> nowUnmerged = List.of(next, active());
        kept = Stream.concat(Stream.of(next), kept.stream()).toList();
        unmerged = nowUnmerged;
        frozen = nowFrozen;
    }

    @Nullable
    Frozen frozen() {
        return frozen;
    }

    /** Notes that the tree holds all of the frozen buffer. */
    void merged() {
        lock.checkHeld();
        mergedLsn = Objects.requireNonNull(frozen, "no buffer is frozen").lastLsn();
        unmerged = List.of(active());
        frozen = null;
    }

    /** Forgets the merged buffers that hold nothing after an LSN. */
    void forgetThrough(long lsn) {
        lock.checkHeld();
        int count = kept.size();
        while (count > unmerged.size() && kept.get(count - 1).lastLsn() <= lsn) {
            count--;
        }
        kept = List.copyOf(kept.subList(0, count));
    }

    /** Returns one of these keys, or a key in these ranges, that was written after an LSN, or null if none was. */
    byte @Nullable [] firstChanged(Footprint footprint, long lsn) {
        lock.checkHeld();
        List<WriteBuffer> buffers = kept;
        for (int i = 0; i < buffers.size(); i++) {
            byte[] key = buffers.get(i).lastLsn() <= lsn ? null : firstChanged(buffers.get(i), footprint, lsn);
            if (key != null) {
                return key;
            }
        }
        return null;
    }

    private static byte @Nullable [] firstChanged(WriteBuffer buffer, Footprint footprint, long lsn) {
        for (byte[] key : footprint.keys()) {
            if (buffer.changedSince(key, lsn)) {
                return key;
            }
        }
        for (KeyRange range : footprint.ranges()) {
            byte[] key = buffer.clearedSince(range, lsn) ? range.lower() : buffer.writtenSince(range, lsn, true);
            if (key != null) {
                return key;
            }
        }
        return null;
    }

    /** Says whether an unmerged buffer has any write in a range. */
    boolean hasUnmerged(KeyRange range) {
        lock.checkHeld();
        Footprint footprint = new Footprint(List.of(), List.of(range));
        return unmerged.stream().anyMatch(buffer -> firstChanged(buffer, footprint, 0) != null);
    }

    /** Says whether every commit after an LSN is in the unmerged buffers. */
    boolean holdAllAfter(long lsn) {
        lock.checkHeld();
        return lsn >= mergedLsn && !unmerged.isEmpty();
    }

    /** Says whether an unmerged buffer has a put in a range after an LSN. */
    boolean hasPutSince(KeyRange range, long lsn) {
        lock.checkHeld();
        return unmerged.stream().anyMatch(buffer -> buffer.writtenSince(range, lsn, false) != null);
    }

    void close() {
        unmerged = List.of();
        kept = List.of();
        frozen = null;
    }
}
