package io.gangway.engine.commit;

import io.gangway.ConflictException;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.lock.Request;
import io.gangway.engine.state.CommitLock;
import io.gangway.engine.state.StoreState;
import io.gangway.io.Environment;
import io.gangway.io.Gate;
import io.gangway.io.Threads;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Waits for the requests of the {@link LockTable}, and explains those that fail. Thread-safe. */
public final class LockWaits {
    /** How long the holder of the turn may keep others out while it waits itself. */
    private static final long MAX_WAIT_WITH_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final CommitLock lock;
    private final LockTable locks;
    private final Conflicts conflicts;
    private final Environment environment;
    private final Waits waits;
    private final long timeoutNanos;
    private final @Nullable Cluster cluster;

    public LockWaits(
            StoreState state,
            Conflicts conflicts,
            Environment environment,
            Waits waits,
            long timeoutNanos,
            @Nullable Cluster cluster) {
        this.cluster = cluster;
        this.lock = state.lock;
        this.locks = state.locks();
        this.conflicts = conflicts;
        this.environment = environment;
        this.waits = waits;
        this.timeoutNanos = timeoutNanos;
    }

    /** Returns when the owner should look again: it has what it waited for, or was rolled back. */
    public void await(Request request, LockDeadline deadline) {
        Thread thread = Thread.currentThread();
        request.onEnd(() -> LockSupport.unpark(thread));
        long began = waits.begin(WaitEvent.KEY_LOCK);
        boolean interrupted = false;
        try {
            long turnUntil = environment.clock().nanos() + Math.min(MAX_WAIT_WITH_TURN_NANOS, timeoutNanos / 4);
            for (long left; (left = remainingNanos(request, deadline)) > 0; ) {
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
            checkOutcome(request, deadline);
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
        lock.lock();
        try {
            locks.yieldTurn(request);
        } finally {
            lock.unlock();
        }
    }

    /** Returns how much longer a request may be waited for, or zero if it has ended or timed out. */
    long remainingNanos(Request request, LockDeadline deadline) {
        if (request.outcome() != Request.Outcome.PENDING) {
            return 0;
        }
        long now = environment.clock().nanos();
        if (!deadline.isFor(request)) {
            deadline.start(request, now, timeoutNanos);
            request.owner().noteWait(now);
        } else if (now - deadline.nanos() >= 0 && isAdvancing(request)) {
            deadline.extend(now + timeoutNanos);
        }
        return Math.max(0, Math.min(deadline.nanos() - now, request.owner().waitLeftNanos(now)));
    }

    private boolean isAdvancing(Request request) {
        lock.lock();
        try {
            return locks.isAdvancing(request);
        } finally {
            lock.unlock();
        }
    }

    /** Throws unless a wait that is over has ended well. */
    void checkOutcome(Request request, LockDeadline deadline) {
        deadline.stop(environment.clock().nanos());
        RuntimeException outage =
                cluster != null && request.outcome() == Request.Outcome.PENDING ? cluster.outage() : null;
        if (outage != null) {
            // The holder is waiting for a majority, so this is no conflict.
            outage.addSuppressed(giveUp(request, "Timed out waiting for ", "", false));
            throw outage;
        }
        switch (request.outcome()) {
            case GRANTED, CANCELLED -> {}
            case DEADLOCK -> throw giveUp(request, "A deadlock was broken at ", "", true);
            case ENCLOSED_DEADLOCK -> throw giveUp(request, "A deadlock was broken at ", "", false);
            case ENCLOSED -> throw conflicts.enclosed(request.key(), "has locked");
            case SIBLING -> throw giveUp(request, "Another branch of the same global transaction holds ", "", false);
            case PENDING ->
                throw giveUp(
                        request,
                        "Timed out waiting for ",
                        request.owner().waitLeftNanos(environment.clock().nanos()) <= 0
                                ? " at the end of the transaction's timeout"
                                : " after " + timeoutNanos / 1_000_000 + " ms (lockTimeout)",
                        false);
            case CLOSED -> throw Gate.closed();
        }
    }

    private ConflictException giveUp(Request request, String before, String after, boolean retryable) {
        lock.lock();
        try {
            String blocker = request.outcome() == Request.Outcome.PENDING ? locks.describeBlocker(request) : "";
            locks.cancel(request, Request.Outcome.CANCELLED);
            return conflicts.at(request.owner(), request.key(), before, after + blocker, retryable);
        } finally {
            lock.unlock();
        }
    }

    /** Ends every wait, now and from now on. */
    public void close() {
        lock.lock();
        try {
            locks.close();
        } finally {
            lock.unlock();
        }
    }
}
