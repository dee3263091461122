package io.gangway.engine.view;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Notices the cursors, snapshots and transactions that users have forgotten to close, once the collector has found them
 * unreachable. Thread-safe.
 *
 * <p>A method of a watched object must keep it reachable to its end, with {@link Reference#reachabilityFence}.
 * Otherwise the object could be taken for forgotten during its last call.
 */
public final class Leaks {
    /** Watches one object for as long as the watch itself is reachable, which the object's pin sees to. */
    abstract static class Watch<T> extends WeakReference<T> {
        Watch(T watched, ReferenceQueue<Object> queue) {
            super(watched, queue);
        }

        /** Releases what the forgotten object held, and says whether that was anything. */
        abstract boolean reclaim();
    }

    private final ReferenceQueue<Object> readers = new ReferenceQueue<>();

    /**
     * Transactions have a queue of their own, since ending a transaction takes the commit lock, for which a reader must
     * never wait.
     */
    private final ReferenceQueue<Object> transactions = new ReferenceQueue<>();

    private final AtomicReference<@Nullable Runnable> warning = new AtomicReference<>();

    /** Sets what to run at the first leak. */
    public void onFirst(Runnable action) {
        warning.set(action);
    }

    ReferenceQueue<Object> queueFor(Pin.Use use) {
        return use == Pin.Use.TRANSACTION ? transactions : readers;
    }

    ReferenceQueue<Object> queueForCursors() {
        return readers;
    }

    /**
     * Reclaims up to two forgotten handles of a kind. Whoever opens one calls this, so handles cannot be forgotten
     * faster than they are reclaimed.
     */
    void reclaimSome(Pin.Use use) {
        if (reclaimOne(queueFor(use))) {
            reclaimOne(queueFor(use));
        }
    }

    /** Reclaims all that the collector has found. */
    public void reclaimAll() {
        boolean found = true;
        while (found) {
            found = reclaimOne(readers) || reclaimOne(transactions);
        }
    }

    private boolean reclaimOne(ReferenceQueue<Object> queue) {
        Watch<?> watch = (Watch<?>) queue.poll();
        Runnable first = watch != null && watch.reclaim() ? warning.getAndSet(null) : null;
        if (first != null) {
            first.run();
        }
        return watch != null;
    }
}
