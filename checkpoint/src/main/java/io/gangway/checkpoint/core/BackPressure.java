package io.gangway.checkpoint.core;

import io.gangway.checkpoint.policy.Schedule;
import io.gangway.io.Environment;
import io.gangway.io.Failure;
import io.gangway.io.Threads;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import io.gangway.io.Worker;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Holds writers to the pace of the checkpoint, as {@link Schedule#allowedFill} says. Thread-safe.
 *
 * <p>Those who must wait queue in order. The allowance grows with each key that is merged, so each wait is short.
 */
public final class BackPressure {
    private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(250);

    private final Checkpointer checkpointer;
    private final Failure failure;
    private final Environment environment;
    private final Waits waits;
    private final ReentrantLock queue = new ReentrantLock(true);

    /** The size of commits that have left the queue, and are not yet in the buffer. */
    private final AtomicLong admittedBytes = new AtomicLong();

    private volatile boolean lifted;

    public BackPressure(Checkpointer checkpointer, Failure failure, Environment environment, Waits waits) {
        this.checkpointer = checkpointer;
        this.failure = failure;
        this.environment = environment;
        this.waits = waits;
    }

    /**
     * Waits until there is room for a commit.
     *
     * @param promised whether it is the outcome of a prepared transaction, which is never refused
     * @return the bytes that are counted against the budgets until they are given to {@link #leave}
     * @throws StalledException if checkpoints cannot make any room
     */
    public long admit(long bytes, boolean promised) throws StalledException {
        if (!queue.isLocked() && hasRoom()) {
            return 0;
        }
        long began = waits.begin(WaitEvent.BACK_PRESSURE);
        long attemptsBefore = checkpointer.attempts();
        queue.lock();
        try {
            awaitRoom(promised, attemptsBefore);
            admittedBytes.addAndGet(bytes);
            return bytes;
        } finally {
            queue.unlock();
            waits.end(WaitEvent.BACK_PRESSURE, began);
        }
    }

    private void awaitRoom(boolean promised, long attemptsBefore) throws StalledException {
        while (!hasRoom() && !lifted && failure.cause() == null) {
            Checkpointer.Setback setback = checkpointer.setback();
            if (setback != null && promised) {
                return;
            }
            // Only an attempt that began after this writer came shows that there is still no room.
            if (setback != null && setback.attempt() > attemptsBefore) {
                throw new StalledException(setback.cause());
            }
            if (environment.threaded()) {
                checkpointer.wake();
                Threads.park(POLL_NANOS);
            } else if (checkpointer.step() == Worker.IDLE) {
                return;
            }
        }
    }

    private boolean hasRoom() {
        // A checkpoint that is stuck makes no progress to follow, so writers may fill the buffer.
        Budget budget = checkpointer.budget();
        double allowed = checkpointer.setback() == null ? budget.allowedFill() : Schedule.allowedFill(1);
        return budget.fillWith(admittedBytes.get()) <= allowed;
    }

    /** Notes that a commit was applied, has to wait for a lock, or failed. */
    public void leave(long countedBytes) {
        if (countedBytes != 0) {
            admittedBytes.addAndGet(-countedBytes);
        }
        checkpointer.noteChange();
    }

    /** Lets every waiting writer through, so that the store can close. */
    public void lift() {
        lifted = true;
    }
}
