package io.gangway.engine.commit;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.lock.Request;
import io.gangway.io.Environment;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sees asynchronous commits through their lock waits, on one thread however many there are. Thread-safe.
 *
 * <p>A commit is first tried in its caller's thread. Only if it is blocked does it pass to the background thread, which
 * tries it again whenever its wait ends, and fails it when its time runs out.
 */
public final class BlockedCommits implements Closeable {
    /** An asynchronous commit, which waits by noting what it waits for. */
    private final class Pending implements Waiter {
        final Commit commit;
        final Consumer<@Nullable RuntimeException> callback;

        /** What it waits for, or null while it is tried, and once it has ended. */
        @Nullable
        Request request;

        /** The deadline that it had when it took its place in {@link #waiting}. */
        long queuedDeadline;

        /** Tells it from others with the same deadline, and is 0 until it first waits. */
        long serial;

        Pending(Commit commit, Consumer<@Nullable RuntimeException> callback) {
            this.commit = commit;
            this.callback = callback;
        }

        @Override
        public boolean awaitLock(Commit blocked, Request blocker) {
            request = blocker;

            return false;
        }

        @Override
        public void awaitFlush(long lsn) {
            if (commit.stage == Commit.Stage.HANDED_OVER) {
                callback.accept(null);
            } else {
                committer.whenSettled(lsn, callback);
            }
        }

        /** Returns how much longer it may wait, or zero if it should be looked at now. */
        long remainingNanos() {
            return request == null ? 0 : lockWaits.remainingNanos(request, commit.deadline);
        }
    }

    private final Committer committer;
    private final LockWaits lockWaits;
    private final Executor callbacks;
    private final Worker worker;
    private final Queue<Pending> ready = new ConcurrentLinkedQueue<>();
    private final ReentrantLock stepping = new ReentrantLock();

    /** In the order of their deadlines, which are compared by difference since the clock may wrap. */
    @GuardedBy("stepping")
    private final NavigableSet<Pending> waiting = new TreeSet<>((a, b) -> a.queuedDeadline == b.queuedDeadline
            ? Long.compare(a.serial, b.serial)
            : Long.signum(a.queuedDeadline - b.queuedDeadline));

    @GuardedBy("stepping")
    private long serials;

    private volatile boolean closed;

    public BlockedCommits(Environment environment, Committer committer, LockWaits lockWaits, Executor callbacks) {
        this.committer = committer;
        this.lockWaits = lockWaits;
        this.callbacks = callbacks;
        this.worker = new Worker(environment, "blocked-commits", this::step);
    }

    /**
     * Starts a commit. A callback thread is told null once it is durable and visible, or else the failure. For a {@link
     * Commit#clearance}, the callback hears of success at once, in whichever thread made the last attempt.
     */
    public void commit(Commit commit, Consumer<@Nullable RuntimeException> callback) {
        Pending pending = new Pending(commit, callback);
        attempt(pending);
        if (pending.request != null) {
            signal(pending);
            if (closed && !stepping.isHeldByCurrentThread()) {
                step();
            }
        }
    }

    private void attempt(Pending pending) {
        Request ended = pending.request;
        pending.request = null;
        try {
            if (ended != null) {
                lockWaits.checkOutcome(ended, pending.commit.deadline);
            }
            committer.commit(pending.commit, pending);
        } catch (RuntimeException e) {
            fail(pending, e);
        } catch (Error e) {
            // On the first attempt the caller gets the error. Later only the callback can tell what has happened.
            if (ended != null) {
                reportAfter(e, pending);
            }
            throw e;
        }
    }

    private void reportAfter(Error error, Pending pending) {
        if (pending.commit.stage == Commit.Stage.APPLIED) {
            pending.awaitFlush(pending.commit.lsn);
        } else {
            fail(pending, new IllegalStateException("The commit failed, and was rolled back", error));
        }
    }

    private void fail(Pending pending, RuntimeException cause) {
        pending.commit.transaction.fail(cause);
        callbacks.execute(() -> pending.callback.accept(cause));
    }

    private void signal(Pending pending) {
        ready.add(pending);
        worker.wake();
    }

    /** One step of the background work; returns the nanoseconds until the next. */
    public long step() {
        stepping.lock();
        try {
            for (Pending pending = ready.poll(); pending != null; pending = ready.poll()) {
                advance(pending);
            }
            while (!waiting.isEmpty()) {
                Pending oldest = waiting.first();
                long left = oldest.remainingNanos();
                if (left == 0) {
                    advance(oldest);
                } else if (!keepInOrder(oldest)) {
                    return left;
                }
            }
            return Worker.IDLE;
        } finally {
            stepping.unlock();
        }
    }

    @GuardedBy("stepping")
    private void advance(Pending pending) {
        while (pending.request != null && pending.remainingNanos() == 0) {
            attempt(pending);
        }
        Request request = pending.request;
        if (request == null) {
            waiting.remove(pending);
        } else {
            keepInOrder(pending);
            request.onEnd(() -> signal(pending));
        }
    }

    /** Gives a commit the place of its deadline, and says whether that is new. */
    @GuardedBy("stepping")
    private boolean keepInOrder(Pending pending) {
        long deadline = pending.commit.deadline.nanos();
        if (pending.serial == 0) {
            pending.serial = ++serials;
        } else if (deadline != pending.queuedDeadline) {
            waiting.remove(pending);
        }
        pending.queuedDeadline = deadline;
        return waiting.add(pending);
    }

    /** Ends every lock wait, and fails the commits that were still waiting. No commit may be able to start any more. */
    @Override
    public void close() {
        try {
            lockWaits.close();
        } finally {
            closed = true;
            worker.close();
            step();
        }
    }
}
