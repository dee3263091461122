package io.gangway.engine.lock;

import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.io.Text;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
 * <li>Nobody waits for the turn while it, or an {@code update} that encloses it, holds a key or the turn, so the turn
 *     is never part of a deadlock.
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
    private final ClaimIndex preparedWrites = new ClaimIndex();
    private final ClaimIndex preparedReads = new ClaimIndex();
    private final Set<Request> pending = new HashSet<>();
    private final ReentrantLock commitLock;
    private final Consumer<KeyRange> onRelease;
    private boolean closed;

    /** {@code onRelease} hears of keys that were {@linkplain #passOver passed over}, and are now let go. */
    public LockTable(ReentrantLock commitLock, Consumer<KeyRange> onRelease) {
        this.onRelease = onRelease;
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
        return request != null ? request : awaitClaims(owner, claimOn(key));
    }

    /**
     * Says whether a key is locked by another owner, or is claimed. If so, {@code onRelease} is told when the key is
     * released, so that a consumer which skipped it can look again.
     */
    public boolean passOver(Owner owner, byte[] key) {
        checkLocked();
        KeyLock lock = locks.get(key);
        if (lock != null && lock.holder != owner) {
            lock.passedOver = true;
            return true;
        }
        ClaimIndex.Hit hit = claimOn(key);
        if (hit != null) {
            KeyRange known = hit.claims().passedOver;
            hit.claims().passedOver = known == null ? KeyRange.ofKey(key) : known.span(KeyRange.ofKey(key));
        }
        return hit != null;
    }

    /** Says whether any key of a footprint is locked or claimed. */
    public boolean isAnyTaken(Footprint footprint) {
        checkLocked();
        return !isIdle() && (firstLock(footprint, lock -> true) != null || claimOn(footprint) != null);
    }

    /** Says whether a prepared transaction stands in the way of some writes, or of claiming some reads. */
    public boolean isClaimed(Footprint writes, Footprint reads) {
        checkLocked();
        return claimOn(writes) != null || preparedWrites.find(reads) != null;
    }

    /** Says what keeps an owner from writing these keys and ranges now. */
    public @Nullable Request blockerOfWrites(Owner owner, Footprint writes) {
        checkLocked();
        if (isIdle()) {
            return null;
        }
        byte[] guarded = firstInTables(writes, guardedFrom(owner));
        if (guarded != null) {
            return borrow(owner, turn, guarded);
        }
        KeyLock lock = firstLock(writes, held -> held.holder != owner);
        if (lock != null) {
            return borrow(owner, lock, lock.key);
        }
        ClaimIndex.Hit claim = claimOn(writes);
        if (claim == null) {
            return null;
        }
        // The owner borrows the claimed key's lock while it waits, so that later writers queue behind it.
        KeyLock place = locks.computeIfAbsent(claim.key(), KeyLock::new);
        giveBackBorrowed(owner, place);
        acquire(owner, place, claim.key(), true);
        return awaitClaims(owner, claim);
    }

    private static byte @Nullable [] firstInTables(Footprint footprint, Set<Integer> tables) {
        for (int table : tables) {
            byte[] key = footprint.firstIn(KeyRange.ofTable(table));
            if (key != null) {
                return key;
            }
        }
        return null;
    }

    /** Returns a lock on a key of a footprint that meets a condition. It walks whichever side is the smaller. */
    private @Nullable KeyLock firstLock(Footprint footprint, Predicate<KeyLock> condition) {
        if (locks.size() < footprint.size()) {
            return first(locks.values(), lock -> condition.test(lock) && footprint.covers(lock.key));
        }
        for (byte[] key : footprint.keys()) {
            KeyLock lock = locks.get(key);
            if (lock != null && condition.test(lock)) {
                return lock;
            }
        }
        for (KeyRange range : footprint.ranges()) {
            KeyLock lock = first(locks.subMap(range.lower(), range.upper()).values(), condition);
            if (lock != null) {
                return lock;
            }
        }
        return null;
    }

    private static @Nullable KeyLock first(Collection<KeyLock> candidates, Predicate<KeyLock> condition) {
        for (KeyLock lock : candidates) {
            if (condition.test(lock)) {
                return lock;
            }
        }
        return null;
    }

    /** Says whether an owner has locked a key of a footprint. */
    public boolean holdsAny(Owner owner, Footprint footprint) {
        checkLocked();
        return firstLock(footprint, lock -> lock.holder == owner) != null;
    }

    /** Says what keeps an owner from claiming its reads: a prepared writer could still change them. */
    public @Nullable Request blockerOfReads(Owner owner, Footprint reads) {
        checkLocked();
        ClaimIndex.Hit claim = preparedWrites.find(reads);
        if (claim != null) {
            giveBackBorrowed(owner, null);
        }
        return awaitClaims(owner, claim);
    }

    /** Takes the turn, with which no other owner writes to these tables. */
    public @Nullable Request takeTurn(Owner owner, Set<Integer> tables, byte[] contestedKey) {
        checkLocked();
        Owner holder = turn.holder;
        if (holder != null && owner.isWithin(holder)) {
            holder.guardedTables = Stream.concat(holder.guardedTables.stream(), tables.stream())
                    .collect(Collectors.toUnmodifiableSet());
            return null;
        }
        if (holder != null && holder != owner && owner.holdsKeys()) {
            return null;
        }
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

    public boolean hasTurn(Owner owner) {
        checkLocked();
        return turn.holder == owner;
    }

    /** Gives up the turn, if its holder still waits for a request. */
    public void yieldTurn(Request request) {
        checkLocked();
        if (turn.holder != null && turn.holder.blockedBy() == request) {
            releaseTurn(turn.holder);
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
        preparedWrites.add(claims.writes());
        preparedReads.add(claims.reads());
    }

    public void remove(Claims claims) {
        checkLocked();
        preparedWrites.remove(claims.writes());
        preparedReads.remove(claims.reads());
        while (!claims.waiters.isEmpty()) {
            cancel(claims.waiters.iterator().next(), Request.Outcome.GRANTED);
        }
        if (claims.passedOver != null) {
            onRelease.accept(claims.passedOver);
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

    /** Says what holds a request up, as the end of a sentence about its key. */
    public String describeBlocker(Request request) {
        checkLocked();
        if (request.isForTurn()) {
            return ", because an update that lost repeatedly holds the turn, which keeps writers out of its tables";
        }
        ClaimIndex.Hit claim = claimOn(request.key());
        if (claim != null) {
            return ", which prepared transaction " + Text.bytes(claim.claims().id) + " holds until it is resolved";
        }
        Request last = request;
        while (last != null && last.lock != null) {
            last = last.lock.holder == null || last.lock.holder == request.owner ? null : last.lock.holder.blockedBy();
        }
        return ", which another transaction has locked"
                + (last == null || last.claims == null
                        ? ""
                        : " while it waits for prepared transaction " + Text.bytes(last.claims.id));
    }

    /** Ends every wait, now and from now on. */
    public void close() {
        checkLocked();
        closed = true;
        List.copyOf(pending).forEach(request -> cancel(request, Request.Outcome.CLOSED));
    }

    private ClaimIndex.@Nullable Hit claimOn(byte[] key) {
        return claimOn(Footprint.ofKeys(List.of(key)));
    }

    private ClaimIndex.@Nullable Hit claimOn(Footprint footprint) {
        ClaimIndex.Hit claim = preparedWrites.find(footprint);
        return claim != null ? claim : preparedReads.find(footprint);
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
        boolean exempt = turn.holder == owner || owner.holdsKeys() || owner.isWithin(turn.holder);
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

    private @Nullable Request awaitClaims(Owner owner, ClaimIndex.@Nullable Hit claim) {
        if (claim == null) {
            return null;
        }
        Request request = new Request(owner, claim.key(), null, claim.claims(), false);
        claim.claims().waiters.add(request);
        return start(request, false);
    }

    private Request start(Request request, boolean sibling) {
        request.owner.setWaiting(request);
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
                // The new request loses, unless its owner has the turn and so must get through. Then the next request
                // in the cycle loses.
                boolean favoured = turn.holder == self && second != null;
                cancel(favoured ? Objects.requireNonNull(second) : request, Request.Outcome.DEADLOCK);
                return;
            }
            if (blocker != null && self.holdsUpEnclosing && self.isWithin(blocker)) {
                if (wait != request) {
                    // Retrying the inner work would meet the same deadlock, so the enclosing update is made to retry.
                    blocker.setContestedKey(request.key());
                }
                cancel(request, wait == request ? Request.Outcome.ENCLOSED : Request.Outcome.ENCLOSED_DEADLOCK);
                return;
            }
            byte[] globalId = blocker != null ? blocker.globalId : Objects.requireNonNull(wait.claims).globalId;
            if (self.isSiblingOf(globalId)) {
                cancel(request, Request.Outcome.SIBLING);
                return;
            }
            wait = blocker == null ? null : blocker.blockedBy();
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
        if (lock.passedOver) {
            lock.passedOver = false;
            onRelease.accept(KeyRange.ofKey(lock.key));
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
