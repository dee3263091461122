package io.gangway.checkpoint.core;

import io.gangway.checkpoint.policy.Schedule;
import io.gangway.io.Environment;
import io.gangway.io.Failure;
import io.gangway.io.Threads;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Holds writers to the pace of the checkpoint, as {@link Schedule#allowedFill} says. Thread-safe.
 *
 * <p>A commit reserves its bytes as it is let in, so many at once keep to the budgets. Those who must wait queue in
 * order. The allowance grows with each key that is merged, so each wait is short.
 *
 * <p>A <em>large</em> commit, one that takes an eighth of a budget, has a queue of its own. It goes in when it fits, or
 * when little else is unmerged. Small commits keep a lane that large ones cannot fill, so they do not wait for them.
 */
public final class BackPressure {
    private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(250);

    /** Smaller commits are not worth reserving: it takes thousands of threads for them to matter. */
    private static final long MIN_RESERVED_BYTES = 512;

    private static final double LARGE_FILL = 0.125;
    private static final double SMALL_LANE_FILL = 0.15;

    /** What small commits can have frozen and buffered between them, if they keep to their lane. */
    private static final double LITTLE_FILL = 2 * (SMALL_LANE_FILL + LARGE_FILL);

    /** After so many checkpoints a large commit goes in whatever else is there. */
    private static final int MAX_CHECKPOINTS = 3;

    /** One queue, and the size of the commits that have left it and are not yet in the buffer. */
    private record Lane(ReentrantLock queue, AtomicLong admittedBytes) {
        Lane() {
            this(new ReentrantLock(true), new AtomicLong());
        }
    }

    private final Checkpointer checkpointer;
    private final Budget budget;
    private final Failure failure;
    private final Environment environment;
    private final Waits waits;
    private final Lane small = new Lane();
    private final Lane large = new Lane();
    private volatile boolean lifted;

    public BackPressure(Checkpointer checkpointer, Failure failure, Environment environment, Waits waits) {
        this.checkpointer = checkpointer;
        this.budget = checkpointer.budget();
        this.failure = failure;
        this.environment = environment;
        this.waits = waits;
    }

    /**
     * Waits until there is room for a commit, and reserves it until {@link #leave}.
     *
     * @param promised whether it is the outcome of a prepared transaction, which is never refused
     * @return whether the commit is large
     * @throws StalledException if checkpoints cannot make any room
     */
    public boolean admit(long bytes, boolean promised) throws StalledException {
        if (bytes >= MIN_RESERVED_BYTES && budget.fillOf(bytes) > LARGE_FILL) {
            admitLarge(bytes, promised);
            return true;
        }
        if (small.queue.isLocked() || !tryAdmitSmall(bytes)) {
            long began = waits.begin(WaitEvent.BACK_PRESSURE);
            long attemptsBefore = checkpointer.attempts();
            small.queue.lock();
            try {
                if (!awaitRoom(() -> tryAdmitSmall(bytes), promised, attemptsBefore)) {
                    reserveSmall(bytes);
                }
            } finally {
                small.queue.unlock();
                waits.end(WaitEvent.BACK_PRESSURE, began);
            }
        }
        return false;
    }

    private boolean tryAdmitSmall(long bytes) {
        long ahead = reserveSmall(bytes);
        boolean fits = budget.fillWith(ahead + large.admittedBytes.get() + budget.wantedBytes()) <= allowedFill()
                || budget.smallFillWith(ahead) <= SMALL_LANE_FILL;
        if (!fits) {
            reserveSmall(-bytes);
        }
        return fits;
    }

    /** Reserves a signed amount, and returns what was reserved before. */
    private long reserveSmall(long bytes) {
        return Math.abs(bytes) < MIN_RESERVED_BYTES ? small.admittedBytes.get() : small.admittedBytes.getAndAdd(bytes);
    }

    private void admitLarge(long bytes, boolean promised) throws StalledException {
        long attemptsBefore = checkpointer.attempts();
        if (!large.queue.hasQueuedThreads() && large.queue.tryLock()) {
            try {
                if (fitsLarge(bytes, Long.MAX_VALUE)) {
                    large.admittedBytes.addAndGet(bytes);
                    return;
                }
            } finally {
                large.queue.unlock();
            }
        }
        long began = waits.begin(WaitEvent.BACK_PRESSURE);
        large.queue.lock();
        try {
            long lastAttempt = checkpointer.attempts() + MAX_CHECKPOINTS;
            budget.want(bytes);
            awaitRoom(() -> fitsLarge(bytes, lastAttempt), promised, attemptsBefore);
            large.admittedBytes.addAndGet(bytes);
        } finally {
            budget.want(0);
            large.queue.unlock();
            waits.end(WaitEvent.BACK_PRESSURE, began);
        }
    }

    private boolean fitsLarge(long bytes, long lastAttempt) {
        long ahead = small.admittedBytes.get() + large.admittedBytes.get();
        if (checkpointer.setback() != null) {
            return budget.fillWith(ahead) <= allowedFill();
        }
        return budget.fillWith(ahead + bytes) <= allowedFill()
                || budget.fillWith(ahead) + budget.frozenFill() <= LITTLE_FILL
                || checkpointer.attempts() > lastAttempt;
    }

    /** A checkpoint that is stuck makes no progress to follow, so writers may then fill the buffer. */
    private double allowedFill() {
        return checkpointer.setback() == null ? budget.allowedFill() : Schedule.allowedFill(1);
    }

    /** Returns true once there is room, or false if the commit must go on without. */
    private boolean awaitRoom(BooleanSupplier room, boolean promised, long attemptsBefore) throws StalledException {
        while (!room.getAsBoolean()) {
            Checkpointer.Setback setback = checkpointer.setback();
            if (isOver() || (setback != null && promised)) {
                return false;
            }
            // Only an attempt that began after this writer came shows that there is still no room.
            if (setback != null && setback.attempt() > attemptsBefore) {
                throw new StalledException(setback.cause());
            }
            if (environment.threaded()) {
                checkpointer.wake();
                Threads.park(POLL_NANOS);
            } else if (!stepMayHelp()) {
                return false;
            }
        }
        return true;
    }

    /** Without threads, only a checkpoint that this writer runs can change anything. */
    private boolean stepMayHelp() {
        long before = checkpointer.attempts();
        checkpointer.step();
        return checkpointer.attempts() > before;
    }

    private boolean isOver() {
        return lifted || failure.cause() != null;
    }

    /** Notes that a commit was applied, has to wait for a lock, or failed. */
    public void leave(long bytes, boolean isLarge) {
        if (isLarge) {
            large.admittedBytes.addAndGet(-bytes);
        } else {
            reserveSmall(-bytes);
        }
        checkpointer.noteChange();
    }

    /** Waits until a checkpoint of all that is applied has run at full speed, or has failed. */
    public void awaitCheckpoint() {
        BooleanSupplier tried = checkpointer.request();
        budget.hurry();
        try {
            if (!environment.threaded() && !isOver()) {
                checkpointer.step();
            }
            await(tried);
        } finally {
            budget.relax();
        }
    }

    /** Waits for something that other threads bring about, unless the store closes or stops first. */
    public void await(BooleanSupplier condition) {
        long began = waits.begin(WaitEvent.BACK_PRESSURE);
        while (environment.threaded() && !condition.getAsBoolean() && !isOver()) {
            Threads.park(POLL_NANOS);
        }
        waits.end(WaitEvent.BACK_PRESSURE, began);
    }

    /** Lets every waiting writer through, so that the store can close. */
    public void lift() {
        lifted = true;
    }
}
