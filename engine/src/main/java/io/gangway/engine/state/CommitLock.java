package io.gangway.engine.state;

import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The lock that puts commits in order. It guards every change to a {@link StoreState}, the lock table, and the ends of
 * transactions. Nothing under it may wait for the disk, or run a user's code.
 */
public final class CommitLock extends ReentrantLock {
    private static final long serialVersionUID = 1;

    private final transient Waits waits;

    CommitLock(Waits waits) {
        this.waits = waits;
    }

    /** Spins before it parks, and counts a wait only if it parks. */
    @Override
    @SuppressWarnings("LockNotBeforeTry") // the caller unlocks
    public void lock() {
        if (!Waits.spinFor(this)) {
            long began = waits.begin(WaitEvent.COMMIT_LOCK);
            super.lock();
            waits.end(WaitEvent.COMMIT_LOCK, began);
        }
    }

    /** Enforces a contract that the compiler cannot, since it does not follow a lock from one object to another. */
    public void checkHeld() {
        if (!isHeldByCurrentThread()) {
            throw new IllegalMonitorStateException("The commit lock is not held");
        }
    }
}
