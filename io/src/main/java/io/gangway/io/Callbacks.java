package io.gangway.io;

import java.io.Closeable;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs users' callbacks away from the threads that do Gangway's work. Thread-safe.
 *
 * <p>One thread runs them, in order, which is fastest. If a callback blocks, a watcher sees the queue stand still and
 * adds a thread, so one callback may wait for another.
 */
public final class Callbacks implements Executor, Closeable {
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int MAX_THREADS = 256;

    private static final ThreadLocal<Boolean> RUNNING = new ThreadLocal<>();

    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final AtomicInteger runners = new AtomicInteger();
    private final boolean threaded;
    private final ThreadPool pool;
    private final Worker watcher;
    private volatile boolean watching;
    private volatile boolean closed;
    private @Nullable Runnable lastHead;

    public Callbacks(Environment environment) {
        threaded = environment.threaded();
        pool = new ThreadPool(environment, "callbacks", MAX_THREADS);
        watcher = new Worker(environment, "callback-watcher", this::watch);
    }

    @Override
    public void execute(Runnable callback) {
        queue.add(callback);
        if (!threaded || closed) {
            drain();
            return;
        }
        if (runners.get() == 0) {
            addRunner();
        }
        if (!watching) {
            watching = true;
            watcher.wake();
        }
    }

    private void addRunner() {
        runners.incrementAndGet();
        if (!pool.offer(this::run)) {
            runners.decrementAndGet();
        }
    }

    /** Says whether this thread runs the callbacks of any store. It must not wait for others to be run. */
    public static boolean isCallbackThread() {
        return RUNNING.get() != null;
    }

    private void run() {
        try {
            RUNNING.set(true);
            drain();
        } finally {
            RUNNING.remove();
            runners.decrementAndGet();
        }
        // A callback that was queued after the drain, but before the decrement, has started no runner of its own.
        if (!queue.isEmpty() && runners.get() == 0) {
            addRunner();
        }
    }

    private void drain() {
        for (Runnable callback = queue.poll(); callback != null; callback = queue.poll()) {
            callback.run();
        }
    }

    private long watch() {
        Runnable head = queue.peek();
        if (head == null && lastHead == null) {
            watching = false;
            return queue.isEmpty() ? Worker.IDLE : STALL_NANOS;
        }
        if (head != null && head == lastHead) {
            addRunner();
        }
        lastHead = head;
        return STALL_NANOS;
    }

    /** Sees that every callback is at least started. Later ones run in their caller's thread. */
    @Override
    public void close() {
        for (int i = 0; i < MAX_THREADS && !queue.isEmpty(); i++) {
            addRunner();
            Threads.park(STALL_NANOS);
        }
        closed = true;
        watcher.close();
        drain();
        pool.close();
    }
}
