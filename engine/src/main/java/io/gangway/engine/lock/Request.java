package io.gangway.engine.lock;

import org.jspecify.annotations.Nullable;

/**
 * A wait for a key lock, for the turn, or for the end of a prepared transaction. Any thread may watch it. It ends once,
 * under the commit lock.
 */
public final class Request {
    /** How a wait stands. */
    public enum Outcome {
        PENDING,
        /** The wait is over, and the owner should look again. */
        GRANTED,
        DEADLOCK,
        /** It would wait for a lock of an {@code update} that encloses it. */
        ENCLOSED,
        /** It would close a deadlock through a lock of an enclosing {@code update}, which alone can break that. */
        ENCLOSED_DEADLOCK,
        /** It would wait for another branch of its own global transaction. */
        SIBLING,
        CANCELLED,
        CLOSED
    }

    final Owner owner;
    final @Nullable KeyLock lock;
    final @Nullable Claims claims;
    final boolean borrows;

    private final byte[] key;
    long handoversSeen;
    private volatile Outcome outcome = Outcome.PENDING;
    private volatile Runnable wake = () -> {};

    Request(Owner owner, byte[] key, @Nullable KeyLock lock, @Nullable Claims claims, boolean borrows) {
        this.owner = owner;
        this.key = key;
        this.lock = lock;
        this.claims = claims;
        this.borrows = borrows;
        this.handoversSeen = lock == null ? 0 : lock.handovers;
    }

    /** Says whether it is for the turn, which is the only lock without a key. */
    public boolean isForTurn() {
        return lock != null && lock.key.length == 0;
    }

    public Owner owner() {
        return owner;
    }

    public Outcome outcome() {
        return outcome;
    }

    /** Returns the key that the owner wanted. */
    public byte[] key() {
        return key;
    }

    /** Sets what to run, at least once and perhaps under the commit lock, when the wait ends. */
    public void onEnd(Runnable action) {
        wake = action;
        if (outcome != Outcome.PENDING) {
            action.run();
        }
    }

    void end(Outcome result) {
        owner.setWaiting(null);
        outcome = result;
        wake.run();
    }
}
