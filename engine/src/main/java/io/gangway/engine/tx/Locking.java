package io.gangway.engine.tx;

import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.commit.LockDeadline;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.lock.Request;
import io.gangway.engine.state.StoreState;
import io.gangway.io.Headroom;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes the key locks of one transaction. Used only inside that transaction's calls.
 *
 * <p>A lock is worth having only if the transaction then reads the key's newest value. So if the key has changed since
 * the snapshot, the snapshot moves up to the newest state, provided that nothing which was read has changed.
 */
final class Locking {
    private final Txn txn;
    private final Txn.Context context;
    private final StoreState state;
    private final Lifecycle lifecycle;

    /** Whether every lock moves the snapshot, and not only a lock on a key that has changed. */
    private boolean alwaysAdvances;

    Locking(Txn txn, Txn.Context context) {
        this.txn = txn;
        this.context = context;
        this.state = context.state();
        this.lifecycle = txn.lifecycle();
    }

    void advanceAtEachLock() {
        alwaysAdvances = true;
    }

    /** Returns once a key is locked, and the snapshot has its newest value. */
    void lock(Workspace work, byte[] key) {
        Headroom.check();
        work.reserveLock(key);
        context.nesting().beforeLocking(txn, key);
        lifecycle.pin().holdValues();
        Footprint reads = work.reads.footprint();
        LockDeadline deadline = new LockDeadline();
        for (Request request; (request = tryLock(work, reads, key)) != null; ) {
            await(request, deadline);
        }
        noteLocked(work, key);
    }

    /** Locks the first entry of a range that nobody else has locked, and returns it, or null. */
    Map.@Nullable Entry<byte[], byte[]> lockFirst(Workspace work, KeyRange range) {
        Headroom.check();
        context.nesting().beforeLocking(txn, null);
        lifecycle.pin().holdValues();
        Map.Entry<byte[], byte[]> taken = new Taking(this, lifecycle, work, state, range).run();
        if (taken != null) {
            noteLocked(work, taken.getKey());
        }
        return taken;
    }

    /**
     * A lock does not keep a cluster's other members out, so there the key counts as read, and the verdict checks it.
     */
    private void noteLocked(Workspace work, byte[] key) {
        if (state.marks().isReplicated()) {
            work.addRead(key);
        }
    }

    void await(Request request, LockDeadline deadline) {
        try {
            context.lockWaits().await(request, deadline);
        } catch (RuntimeException e) {
            lifecycle.fail(e);
            throw e;
        }
    }

    /** Returns what to wait for, or null once the key is locked and the snapshot has its newest value. */
    @Nullable
    Request tryLock(Workspace work, Footprint reads, byte[] key) {
        state.lock.lock();
        try {
            lifecycle.checkActive();
            int held = lifecycle.owner().lockCount();
            Request request = state.locks().lock(lifecycle.owner(), key);
            if (lifecycle.owner().lockCount() > held) {
                work.addLock(key);
            }
            if (request == null && (alwaysAdvances || hasChanged(key))) {
                if (!alwaysAdvances && !txn.isSerializable()) {
                    throw context.conflicts().changed(lifecycle.owner(), key);
                }
                // Under snapshot isolation the reads are the locked keys, which only other members can have changed.
                context.conflicts().checkUnchanged(lifecycle, reads);
                txn.advance(work);
            }
            return request;
        } catch (RuntimeException e) {
            lifecycle.fail(e);
            throw e;
        } finally {
            state.lock.unlock();
        }
    }

    private boolean hasChanged(byte[] key) {
        return state.firstChanged(
                        Footprint.ofKeys(List.of(key)), lifecycle.pin().lsn())
                != null;
    }

    Footprint lockedKeys() {
        state.lock.lock();
        try {
            return Footprint.ofKeys(lifecycle.owner().lockedKeys());
        } finally {
            state.lock.unlock();
        }
    }
}
