package io.gangway.engine.tx;

import io.gangway.ConflictException;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.lock.Request;
import io.gangway.engine.view.Views;
import io.gangway.io.Environment;
import io.gangway.io.Gate;
import io.gangway.io.Threads;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Waits for the requests of the {@link LockTable}, and explains those that fail. Thread-safe. */
final class LockWaits {
    /** How long the holder of the turn may keep others out while it waits itself. */
    private static final long TURN_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** The time that one call has left for all its waits for keys. It starts with the first. */
    static final class Patience {
        private boolean started;
        private boolean forTurn;
        private long deadline;
    }

    private final Views views;
    private final LockTable locks;
    private final Conflicts conflicts;
    private final Environment environment;
    private final Waits waits;
    private final long timeoutNanos;

    LockWaits(
            Views views,
            LockTable locks,
            Conflicts conflicts,
            Environment environment,
            Waits waits,
            long timeoutNanos) {
        this.views = views;
        this.locks = locks;
        this.conflicts = conflicts;
        this.environment = environment;
        this.waits = waits;
        this.timeoutNanos = timeoutNanos;
    }

    /** Returns when the owner should look again: it has what it waited for, or was rolled back. */
    void await(Request request, Patience patience) {
        Thread thread = Thread.currentThread();
        request.onEnd(() -> LockSupport.unpark(thread));
        long began = waits.begin(WaitEvent.KEY_LOCK);
        boolean interrupted = false;
        try {
            long turnUntil = environment.clock().nanos() + Math.min(TURN_PATIENCE_NANOS, timeoutNanos / 4);
            for (long left; (left = remainingNanos(request, patience)) > 0; ) {
                // The turn is no lock that the user asked for, so an interrupt does not end the wait for it.
                interrupted |= Thread.interrupted();
                if (interrupted && !request.isForTurn()) {
                    throw giveUp(request, "An interrupt ended the wait for ", "", false);
                }
                long turnLeft = turnUntil - environment.clock().nanos();
                if (turnLeft <= 0) {
                    releaseTurn(request);
                }
                park(request, turnLeft > 0 ? Math.min(left, turnLeft) : left);
            }
            checkOutcome(request);
        } finally {
            Threads.restore(interrupted);
            waits.end(WaitEvent.KEY_LOCK, began);
        }
    }

    private void park(Request request, long nanos) {
        if (!environment.threaded()) {
            environment.clock().sleep(nanos);
        } else if (request.outcome() == Request.Outcome.PENDING) {
            LockSupport.parkNanos(request, nanos);
        }
    }

    private void releaseTurn(Request request) {
        views.lock();
        try {
            locks.yieldTurn(request);
        } finally {
            views.unlock();
        }
    }

    /** Returns how much longer a request may be waited for, or zero if it has ended or timed out. */
    long remainingNanos(Request request, Patience patience) {
        if (request.outcome() != Request.Outcome.PENDING) {
            return 0;
        }
        long now = environment.clock().nanos();
        // A call that starts by waiting for the turn still has its whole time for keys.
        boolean fresh = !patience.started || (patience.forTurn && !request.isForTurn());
        if (fresh || (now - patience.deadline >= 0 && isAdvancing(request))) {
            patience.forTurn = fresh ? request.isForTurn() : patience.forTurn;
            patience.started = true;
            patience.deadline = now + timeoutNanos;
        }
        return Math.max(0, patience.deadline - now);
    }

    /** Returns when a wait that has begun runs out, unless it is renewed. */
    static long deadlineOf(Patience patience) {
        return patience.deadline;
    }

    private boolean isAdvancing(Request request) {
        views.lock();
        try {
            return locks.isAdvancing(request);
        } finally {
            views.unlock();
        }
    }

    /** Throws unless a wait that is over has ended well. */
    void checkOutcome(Request request) {
        switch (request.outcome()) {
            case GRANTED, CANCELLED -> {}
            case DEADLOCK -> throw giveUp(request, "A deadlock was broken at ", "", true);
            case KIN -> throw giveUp(request, "Another branch of the same global transaction holds ", "", false);
            case PENDING ->
                throw giveUp(
                        request,
                        "Timed out waiting for ",
                        " after " + timeoutNanos / 1_000_000 + " ms (lockTimeout)",
                        false);
            case CLOSED -> throw Gate.closed();
        }
    }

    private ConflictException giveUp(Request request, String before, String after, boolean retryable) {
        views.lock();
        try {
            locks.cancel(request, Request.Outcome.CANCELLED);
            String blocker = locks.preparedBlocker(request.key());
            String claimed =
                    blocker == null ? "" : ", which prepared transaction " + blocker + " holds until it is resolved";
            return conflicts.at(request.owner(), request.key(), before, after + claimed, retryable);
        } finally {
            views.unlock();
        }
    }
}
