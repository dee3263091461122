package io.gangway.engine.tx;

import io.gangway.engine.lock.Request;
import io.gangway.io.Environment;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sees asynchronous commits through their lock waits, on one thread however many there are. Thread-safe. */
final class BlockedCommits implements Closeable {
    private static final class Blocked {
        final Commit commit;
        final Consumer<@Nullable RuntimeException> callback;
        Request request;
        long deadline;
        boolean done;

        Blocked(Commit commit, Request request, Consumer<@Nullable RuntimeException> callback) {
            this.commit = commit;
            this.request = request;
            this.callback = callback;
        }
    }

    private final Committer committer;
    private final LockWaits lockWaits;
    private final Executor callbacks;
    private final Worker worker;
    private final Queue<Blocked> ready = new ConcurrentLinkedQueue<>();
    private final ReentrantLock stepping = new ReentrantLock();

    /** In the order of their deadlines. Guarded by {@link #stepping}. */
    private final Set<Blocked> waiting = new LinkedHashSet<>();

    private volatile boolean closed;

    BlockedCommits(Environment environment, Committer committer, LockWaits lockWaits, Executor callbacks) {
        this.committer = committer;
        this.lockWaits = lockWaits;
        this.callbacks = callbacks;
        this.worker = new Worker(environment, "blocked-commits", this::step);
    }

    /** Starts a commit. A callback thread is told null once it is durable and visible, or else the failure. */
    void commit(Commit commit, Consumer<@Nullable RuntimeException> callback) {
        Request request = tryApply(commit, true, callback);
        if (request != null) {
            signal(new Blocked(commit, request, callback));
        }
    }

    private @Nullable Request tryApply(Commit commit, boolean first, Consumer<@Nullable RuntimeException> callback) {
        try {
            Request request = committer.tryApply(commit, first);
            if (request == null) {
                committer.whenSettled(commit.lsn, callback);
            }
            return request;
        } catch (RuntimeException e) {
            callbacks.execute(() -> callback.accept(e));
            return null;
        }
    }

    private void signal(Blocked blocked) {
        ready.add(blocked);
        worker.wake();
        if (closed && !stepping.isHeldByCurrentThread()) {
            step();
        }
    }

    /** One step of the background work; returns the nanoseconds until the next. */
    long step() {
        stepping.lock();
        try {
            for (Blocked blocked = ready.poll(); blocked != null; blocked = ready.poll()) {
                advance(blocked);
            }
            while (!waiting.isEmpty()) {
                Blocked oldest = waiting.iterator().next();
                long left = lockWaits.remainingNanos(oldest.request, oldest.commit.patience);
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

    private void advance(Blocked blocked) {
        while (!blocked.done && lockWaits.remainingNanos(blocked.request, blocked.commit.patience) == 0) {
            Request next = null;
            try {
                lockWaits.checkOutcome(blocked.request);
                next = tryApply(blocked.commit, false, blocked.callback);
            } catch (RuntimeException e) {
                committer.abandon(blocked.commit, e);
                callbacks.execute(() -> blocked.callback.accept(e));
            }
            blocked.done = next == null;
            blocked.request = next == null ? blocked.request : next;
        }
        if (blocked.done) {
            waiting.remove(blocked);
        } else {
            keepInOrder(blocked);
            blocked.request.onEnd(() -> {
                ready.add(blocked);
                worker.wake();
            });
        }
    }

    /** Puts a commit last if it is new or its deadline was renewed, and says whether it did. */
    private boolean keepInOrder(Blocked blocked) {
        long deadline = LockWaits.deadlineOf(blocked.commit.patience);
        if (deadline != blocked.deadline) {
            blocked.deadline = deadline;
            waiting.remove(blocked);
        }
        return waiting.add(blocked);
    }

    /** Fails the commits that still wait. The lock table must be closed. */
    @Override
    public void close() {
        closed = true;
        worker.close();
        step();
    }
}
