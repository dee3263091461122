package io.gangway.engine.lock;

import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.io.Text;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Who must wait for whom. Every public method checks that the caller holds the commit lock, which also guards all else
 * in this package. It never blocks: a method that cannot go on returns a {@link Request}, and the caller waits for that
 * outside the lock, and calls again.
 *
 * <p>Three things hold a writer up: a key's lock; the {@link Claims} of a prepared transaction; and the <em>turn</em>,
 * a lock that one starving {@code update} at a time takes, to keep other writers out of the tables that it reads.
 *
 * <p>A commit needs no locks of its own. When one is in its way it <em>borrows</em> it: it queues for the lock, so that
 * later comers cannot overtake it for ever, and holds it only until the commit ends.
 *
 * <p>Invariants:
 *
 * <ol>
 * <li>A key is in {@code locks} exactly while it has a holder, so the table is as small as the locks in use.
 * <li>An owner has one pending request at most, so a deadlock is found by following one chain of holders.
 * <li>Nobody waits for the turn while holding a key, so the turn is never part of a deadlock.
 * <li>Whatever ends an owner calls {@link #releaseKeys}, since a lock may have been handed to it while it waited.
 * </ol>
 */
public final class LockTable {
    /**
     * A commit that meets a second obstacle gives back the locks that it has borrowed, so that it cannot cause a
     * deadlock. It may then lose them again and again, so after this many waits it keeps them, and accepts that risk.
     */
    private static final int POLITE_WAITS = 4;

    private final NavigableMap<byte[], KeyLock> locks = new TreeMap<>(Keys.ORDER);
    private final KeyLock turn = new KeyLock(Keys.EMPTY);
    private final Intervals preparedWrites = new Intervals();
    private final Intervals preparedReads = new Intervals();
    private final Set<Request> pending = new HashSet<>();
    private final ReentrantLock commitLock;
    private boolean closed;

    public LockTable(ReentrantLock commitLock) {
        this.commitLock = commitLock;
    }

    private void checkLocked() {
        if (!commitLock.isHeldByCurrentThread()) {
            throw new IllegalMonitorStateException("The lock table is used without the commit lock");
        }
    }

    /** Says whether nothing could hold any writer up. */
    private boolean isIdle() {
        return locks.isEmpty() && turn.holder == null && preparedWrites.isEmpty() && preparedReads.isEmpty();
    }

    /** Locks a key until the owner ends. It keeps the lock, and so its place, while it waits for claims on the key. */
    public @Nullable Request lock(Owner owner, byte[] key) {
        checkLocked();
        if (!guardedFrom(owner).isEmpty()) {
            return borrow(owner, turn, key);
        }
        giveBack(owner, turn);
        Request request = acquire(owner, locks.computeIfAbsent(key, KeyLock::new), key, false);
        return request != null ? request : awaitClaims(owner, claimOn(KeyRange.ofKey(key)), key);
    }

    /** Says what keeps an owner from writing these keys and ranges now. */
    public @Nullable Request blockerOfWrites(Owner owner, Footprint writes) {
        checkLocked();
        if (isIdle()) {
            return null;
        }
        Request request = null;
        for (Iterator<byte[]> keys = writes.keys().iterator(); request == null && keys.hasNext(); ) {
            request = blockerOfWrite(owner, KeyRange.ofKey(keys.next()), true);
        }
        for (int i = 0; request == null && i < writes.ranges().size(); i++) {
            request = blockerOfWrite(owner, writes.ranges().get(i), false);
        }
        return request;
    }

    private @Nullable Request blockerOfWrite(Owner owner, KeyRange range, boolean isKey) {
        byte[] key = range.lower();
        if (guardedFrom(owner).contains(Keys.table(key))) {
            return borrow(owner, turn, key);
        }
        for (KeyLock lock : locks.isEmpty()
                ? List.<KeyLock>of()
                : locks.subMap(key, range.upper()).values()) {
            if (lock.holder != owner) {
                return borrow(owner, lock, lock.key);
            }
        }
        Intervals.Node claim = claimOn(range);
        if (claim == null) {
            return null;
        }
        // Holding the key's lock puts later writers in a queue behind this one.
        KeyLock place = isKey ? locks.computeIfAbsent(key, KeyLock::new) : null;
        giveBackBorrowed(owner, place);
        if (place != null) {
            acquire(owner, place, key, true);
        }
        return awaitClaims(owner, claim, Keys.max(key, claim.lower));
    }

    /** Says what keeps an owner from claiming its reads: a prepared writer could still change them. */
    public @Nullable Request blockerOfReads(Owner owner, Footprint reads) {
        checkLocked();
        Request request = null;
        for (Iterator<byte[]> keys = reads.keys().iterator(); request == null && keys.hasNext(); ) {
            request = blockerOfRead(owner, KeyRange.ofKey(keys.next()));
        }
        for (int i = 0; request == null && i < reads.ranges().size(); i++) {
            request = blockerOfRead(owner, reads.ranges().get(i));
        }
        return request;
    }

    private @Nullable Request blockerOfRead(Owner owner, KeyRange range) {
        Intervals.Node claim = preparedWrites.overlapping(range);
        if (claim == null) {
            return null;
        }
        giveBackBorrowed(owner, null);
        return awaitClaims(owner, claim, Keys.max(range.lower(), claim.lower));
    }

    /** Takes the turn, with which no other owner writes to these tables. */
    public @Nullable Request takeTurn(Owner owner, Set<Integer> tables, byte[] contestedKey) {
        checkLocked();
        owner.guardedTables = tables;
        return acquire(owner, turn, contestedKey, false);
    }

    public void releaseTurn(Owner owner) {
        checkLocked();
        owner.guardedTables = Set.of();
        if (turn.holder == owner) {
            owner.borrowed.remove(turn);
            handOver(turn);
        }
    }

    /** Gives up the turn, if a request's owner holds it and still waits. */
    public void yieldTurn(Request request) {
        checkLocked();
        if (turn.holder == request.owner && request.owner.waiting == request) {
            releaseTurn(request.owner);
        }
    }

    /** Ends an owner's wait and releases its keys. It keeps a turn from {@link #takeTurn}, for its next attempt. */
    public void releaseKeys(Owner owner) {
        checkLocked();
        if (owner.waiting != null) {
            cancel(owner.waiting, Request.Outcome.CANCELLED);
        }
        owner.held.forEach(this::handOver);
        owner.held.clear();
        releaseBorrowed(owner);
    }

    public void releaseBorrowed(Owner owner) {
        checkLocked();
        owner.borrowed.forEach(this::handOver);
        owner.borrowed.clear();
        owner.timesBlocked = 0;
    }

    public void add(Claims claims) {
        checkLocked();
        claims.writes.forEach(preparedWrites::add);
        claims.reads.forEach(preparedReads::add);
    }

    public void remove(Claims claims) {
        checkLocked();
        claims.writes.forEach(preparedWrites::remove);
        claims.reads.forEach(preparedReads::remove);
        while (!claims.waiters.isEmpty()) {
            cancel(claims.waiters.iterator().next(), Request.Outcome.GRANTED);
        }
    }

    /**
     * Says whether a request is for the turn, and its queue has moved since the last call. Its timeout then restarts.
     */
    public boolean isAdvancing(Request request) {
        checkLocked();
        boolean moved = request.isForTurn() && turn.handovers != request.handoversSeen;
        request.handoversSeen = turn.handovers;
        return moved;
    }

    /** Returns the name of a prepared transaction that claims a key, or null. */
    public @Nullable String preparedBlocker(byte[] key) {
        checkLocked();
        Intervals.Node claim = claimOn(KeyRange.ofKey(key));
        return claim == null ? null : Text.bytes(claim.claims.id);
    }

    /** Ends every wait, now and from now on. */
    public void close() {
        checkLocked();
        closed = true;
        List.copyOf(pending).forEach(request -> cancel(request, Request.Outcome.CLOSED));
    }

    private Intervals.@Nullable Node claimOn(KeyRange range) {
        Intervals.Node claim = preparedWrites.overlapping(range);
        return claim != null ? claim : preparedReads.overlapping(range);
    }

    private @Nullable Request borrow(Owner owner, KeyLock lock, byte[] key) {
        giveBackBorrowed(owner, null);
        return acquire(owner, lock, key, true);
    }

    private void giveBackBorrowed(Owner owner, @Nullable KeyLock kept) {
        boolean polite = owner.timesBlocked++ < POLITE_WAITS;
        for (KeyLock lock : List.copyOf(owner.borrowed)) {
            if (lock != kept && (polite || lock == turn)) {
                giveBack(owner, lock);
            }
        }
    }

    private void giveBack(Owner owner, KeyLock lock) {
        if (owner.borrowed.remove(lock)) {
            handOver(lock);
        }
    }

    /**
     * Returns the tables that an owner may not write without waiting for the turn. An owner that holds a key is exempt,
     * because the holder of the turn may need that key, and each would wait for the other.
     */
    private Set<Integer> guardedFrom(Owner owner) {
        boolean exempt = turn.holder == owner || !owner.held.isEmpty() || !owner.borrowed.isEmpty();
        return turn.holder == null || exempt ? Set.of() : turn.holder.guardedTables;
    }

    private @Nullable Request acquire(Owner owner, KeyLock lock, byte[] key, boolean borrows) {
        if (lock.holder == null) {
            grant(lock, owner, borrows);
        }
        if (lock.holder == owner) {
            return null;
        }
        Request request = new Request(owner, key, lock, null, borrows);
        boolean sibling = lock != turn
                && owner.globalId.length > 0
                && (owner.isSiblingOf(Objects.requireNonNull(lock.holder).globalId)
                        || lock.queue.stream().anyMatch(ahead -> owner.isSiblingOf(ahead.owner.globalId)));
        lock.queue.add(request);
        return start(request, sibling);
    }

    private @Nullable Request awaitClaims(Owner owner, Intervals.@Nullable Node claim, byte[] key) {
        if (claim == null) {
            return null;
        }
        Request request = new Request(owner, key, null, claim.claims, false);
        claim.claims.waiters.add(request);
        return start(request, false);
    }

    private Request start(Request request, boolean sibling) {
        request.owner.waiting = request;
        pending.add(request);
        if (closed || sibling) {
            cancel(request, closed ? Request.Outcome.CLOSED : Request.Outcome.SIBLING);
        } else {
            followBlockers(request);
        }
        return request;
    }

    /**
     * Finds deadlocks, by following the wait-for graph from a new request. A lock that is handed over goes to an owner
     * that waits for nothing else, so only a new request can close a cycle.
     */
    private void followBlockers(Request request) {
        Owner self = request.owner;
        Request second = null;
        for (Request wait = request; wait != null; ) {
            Owner blocker = wait.lock == null ? null : wait.lock.holder;
            if (blocker == self) {
                // The holder of the turn is the one that must get through.
                boolean favoured = turn.holder == self && second != null;
                cancel(favoured ? Objects.requireNonNull(second) : request, Request.Outcome.DEADLOCK);
                return;
            }
            byte[] globalId = blocker != null ? blocker.globalId : Objects.requireNonNull(wait.claims).globalId;
            if (self.isSiblingOf(globalId)) {
                cancel(request, Request.Outcome.SIBLING);
                return;
            }
            wait = blocker == null ? null : blocker.waiting;
            second = second == null ? wait : second;
        }
    }

    /** Takes a request out of its queue, and wakes its owner. */
    public void cancel(Request request, Request.Outcome outcome) {
        checkLocked();
        if (pending.remove(request)) {
            (request.lock != null ? request.lock.queue : Objects.requireNonNull(request.claims).waiters)
                    .remove(request);
            request.end(outcome);
        }
    }

    private void handOver(KeyLock lock) {
        lock.holder = null;
        lock.handovers++;
        if (lock.queue.isEmpty()) {
            locks.remove(lock.key);
        } else {
            Request first = lock.queue.iterator().next();
            grant(lock, first.owner, first.borrows);
            cancel(first, Request.Outcome.GRANTED);
        }
    }

    private void grant(KeyLock lock, Owner owner, boolean borrows) {
        lock.holder = owner;
        if (borrows) {
            owner.borrowed.add(lock);
        } else if (lock != turn) {
            owner.held.add(lock);
        }
    }
}
