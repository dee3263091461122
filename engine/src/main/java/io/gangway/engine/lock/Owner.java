package io.gangway.engine.lock;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A transaction, as the {@link LockTable} knows it. The attempts of one {@code update} share an owner. Guarded by the
 * commit lock, but for the global id, the contested key, the limit of its waits and the enclosing owner, which any
 * thread may use.
 */
public final class Owner {
    final byte[] globalId;
    final List<KeyLock> held = new ArrayList<>(0);

    /** Locks taken only to keep a place in their queue while committing. */
    final List<KeyLock> borrowed = new ArrayList<>(0);

    /** The tables whose other writers are held off while this owner has the turn. */
    Set<Integer> guardedTables = Set.of();

    @Nullable
    Request waiting;

    int timesBlocked;

    /** The request of an owner within this one, for which this one's thread waits. */
    @Nullable
    Request waitingWithin;

    /** The owner of the {@code update} in whose work this one acts. */
    volatile @Nullable Owner enclosing;

    /**
     * Whether its waits hold up the thread, and with it the enclosing owners. Those of an asynchronous commit do not.
     */
    volatile boolean holdsUpEnclosing;

    private volatile byte @Nullable [] contestedKey;

    private volatile @Nullable Long firstWaitNanos;
    private volatile boolean hasWaitLimit;
    private volatile long waitLimitNanos;

    /**
     * Takes the id of the global XA transaction, or nothing outside XA. Owners with the same one are siblings, and
     * never wait for each other: neither can end before the other is prepared.
     */
    public Owner(byte[] globalId) {
        this.globalId = globalId;
    }

    /** Sets in whose work, if any, its next request is made, and whether the thread will wait for that request. */
    public void actWithin(@Nullable Owner outer, boolean threadWaits) {
        if (outer != null || enclosing != null) {
            enclosing = outer;
            holdsUpEnclosing = threadWaits;
        }
    }

    boolean isWithin(@Nullable Owner other) {
        Owner outer = enclosing;
        return outer != null && (outer == other || outer.isWithin(other));
    }

    /** Says whether it, or an owner that encloses it, holds a key. */
    boolean holdsKeys() {
        Owner outer = enclosing;
        return !held.isEmpty() || !borrowed.isEmpty() || (outer != null && outer.holdsKeys());
    }

    /** Returns what it waits for, itself or through an owner within it. */
    @Nullable
    Request blockedBy() {
        return waiting != null ? waiting : waitingWithin;
    }

    void setWaiting(@Nullable Request request) {
        waiting = request;
        for (Owner outer = holdsUpEnclosing ? enclosing : null; outer != null; outer = outer.enclosing) {
            outer.waitingWithin = request;
        }
    }

    boolean isSiblingOf(byte[] otherGlobalId) {
        return globalId.length > 0 && Arrays.equals(globalId, otherGlobalId);
    }

    /** Returns the key at which the last attempt lost, if running again may help. */
    public byte @Nullable [] contestedKey() {
        return contestedKey;
    }

    public void setContestedKey(byte @Nullable [] key) {
        contestedKey = key;
    }

    /** Ends all its waits for keys at a reading of the store's clock. */
    public void limitWaits(long nanos) {
        waitLimitNanos = nanos;
        hasWaitLimit = true;
    }

    /** Returns how much longer it may wait at most, which is negative once its limit has passed. */
    public long waitLeftNanos(long nowNanos) {
        return hasWaitLimit ? waitLimitNanos - nowNanos : Long.MAX_VALUE;
    }

    /** Notes that it has begun to wait for another thread, at a reading of the store's clock. */
    public void noteWait(long nanos) {
        firstWaitNanos = firstWaitNanos == null ? Long.valueOf(nanos) : firstWaitNanos;
    }

    /** Returns when it first waited, or null. In a cluster, that time counts towards the timeout of its commit. */
    public @Nullable Long firstWaitNanos() {
        return firstWaitNanos;
    }

    public byte[] globalId() {
        return globalId;
    }

    public int lockCount() {
        return held.size();
    }

    /** Returns the keys that were locked on request. */
    public List<byte[]> lockedKeys() {
        return held.stream().map(lock -> lock.key).toList();
    }
}
