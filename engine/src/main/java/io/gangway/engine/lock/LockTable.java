package io.gangway.engine.lock;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.io.Text;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Who must wait for whom. Used under the commit lock, which also guards all else in this package. It never blocks: a
 * method that cannot go on returns a {@link Request}, and the caller waits for that outside the lock, and calls again.
 *
 * <p>Three things hold a writer up: a key's lock; the {@link Claims} of a prepared transaction; and the <em>turn</em>,
 * a lock that one starving {@code update} at a time takes, to keep other writers out of the tables that it reads.
 * The turn comes before keys: nobody waits for it while holding one, so it is never part of a deadlock.
 *
 * <p>A key is in {@code locks} exactly while it has a holder, and an owner has one pending request at most. Whatever
 * ends an owner must call {@link #releaseKeys}, since a lock may have been handed to it while it waited.
 */
public final class LockTable {
    /** A committer lets go of what it borrowed when it must wait again, and so causes no deadlock, this many times. */
    private static final int POLITE_WAITS = 4;

    private final NavigableMap<byte[], KeyLock> locks = new TreeMap<>(Keys.ORDER);
    private final KeyLock turn = new KeyLock(Keys.EMPTY);
    private final Intervals preparedWrites = new Intervals();
    private final Intervals preparedReads = new Intervals();
    private final Set<Request> pending = new HashSet<>();
    private boolean closed;

    /** Says whether nothing could hold any writer up. */
    public boolean isIdle() {
        return locks.isEmpty() && turn.holder == null && preparedWrites.isEmpty() && preparedReads.isEmpty();
    }

    /** Locks a key until the owner ends. It keeps the lock, and so its place, while it waits for claims on the key. */
    public @Nullable Request lock(Owner owner, byte[] key) {
        if (!guardedFrom(owner).isEmpty()) {
            return borrow(owner, turn, key);
        }
        giveBack(owner, turn);
        Request request = acquire(owner, locks.computeIfAbsent(key, KeyLock::new), key, false);
        return request != null ? request : awaitClaims(owner, claimOn(KeyRange.ofKey(key)), key);
    }

    /** Says what keeps an owner from writing these keys and ranges now. */
    public @Nullable Request clearWrites(Owner owner, Collection<byte[]> keys, List<KeyRange> ranges) {
        Request request = null;
        for (Iterator<byte[]> next = keys.iterator(); request == null && next.hasNext(); ) {
            request = clearWrite(owner, KeyRange.ofKey(next.next()), true);
        }
        for (int i = 0; request == null && i < ranges.size(); i++) {
            request = clearWrite(owner, ranges.get(i), false);
        }
        return request;
    }

    private @Nullable Request clearWrite(Owner owner, KeyRange range, boolean isKey) {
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
    public @Nullable Request clearReads(Owner owner, Claims wanted) {
        for (Intervals.Node read : wanted.reads) {
            Intervals.Node claim = preparedWrites.overlapping(new KeyRange(read.lower, read.upper));
            if (claim != null) {
                giveBackBorrowed(owner, null);
                return awaitClaims(owner, claim, Keys.max(read.lower, claim.lower));
            }
        }
        return null;
    }

    /** Takes the turn, with which no other owner writes to these tables. */
    public @Nullable Request takeTurn(Owner owner, Set<Integer> tables, byte[] contestedKey) {
        owner.guardedTables = tables;
        return acquire(owner, turn, contestedKey, false);
    }

    public void releaseTurn(Owner owner) {
        owner.guardedTables = Set.of();
        if (turn.holder == owner) {
            owner.borrowed.remove(turn);
            handOver(turn);
        }
    }

    /** Gives up the turn, if a request's owner holds it and still waits. */
    public void yieldTurn(Request request) {
        if (turn.holder == request.owner && request.owner.waiting == request) {
            releaseTurn(request.owner);
        }
    }

    /** Ends an owner's wait and releases its keys. A turn that it took on purpose stays, for its next attempt. */
    public void releaseKeys(Owner owner) {
        if (owner.waiting != null) {
            cancel(owner.waiting, Request.Outcome.CANCELLED);
        }
        owner.held.forEach(this::handOver);
        owner.held.clear();
        releaseBorrowed(owner);
    }

    public void releaseBorrowed(Owner owner) {
        owner.borrowed.forEach(this::handOver);
        owner.borrowed.clear();
        owner.timesBlocked = 0;
    }

    public void add(Claims claims) {
        claims.writes.forEach(preparedWrites::add);
        claims.reads.forEach(preparedReads::add);
    }

    public void remove(Claims claims) {
        claims.writes.forEach(preparedWrites::remove);
        claims.reads.forEach(preparedReads::remove);
        while (!claims.waiters.isEmpty()) {
            cancel(claims.waiters.iterator().next(), Request.Outcome.GRANTED);
        }
    }

    /** Says whether a wait has no timeout yet, because it is for the turn, and the queue has moved since last asked. */
    public boolean isAdvancing(Request request) {
        boolean moved = request.isForTurn() && turn.handovers != request.handoversSeen;
        request.handoversSeen = turn.handovers;
        return moved;
    }

    /** Returns the name of a prepared transaction that claims a key, or null. */
    public @Nullable String preparedBlocker(byte[] key) {
        Intervals.Node claim = claimOn(KeyRange.ofKey(key));
        return claim == null ? null : Text.bytes(claim.claims.id);
    }

    /** Ends every wait, now and from now on. */
    public void close() {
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

    /** Returns the tables that an owner must wait for the turn to write. Its holder may need this owner's keys. */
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
        boolean kin = lock != turn
                && owner.family.length > 0
                && (owner.isKinOf(Objects.requireNonNull(lock.holder).family)
                        || lock.queue.stream().anyMatch(ahead -> owner.isKinOf(ahead.owner.family)));
        lock.queue.add(request);
        return start(request, kin);
    }

    private @Nullable Request awaitClaims(Owner owner, Intervals.@Nullable Node claim, byte[] key) {
        if (claim == null) {
            return null;
        }
        Request request = new Request(owner, key, null, claim.claims, false);
        claim.claims.waiters.add(request);
        return start(request, false);
    }

    private Request start(Request request, boolean kin) {
        request.owner.waiting = request;
        pending.add(request);
        if (closed || kin) {
            cancel(request, closed ? Request.Outcome.CLOSED : Request.Outcome.KIN);
        } else {
            followBlockers(request);
        }
        return request;
    }

    /** Each owner waits for one other at most, and a new holder for none, so a cycle can only close here. */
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
            byte[] family = blocker != null ? blocker.family : Objects.requireNonNull(wait.claims).family;
            if (self.isKinOf(family)) {
                cancel(request, Request.Outcome.KIN);
                return;
            }
            wait = blocker == null ? null : blocker.waiting;
            second = second == null ? wait : second;
        }
    }

    /** Takes a request out of its queue, and wakes its owner. */
    public void cancel(Request request, Request.Outcome outcome) {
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
