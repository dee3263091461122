package io.gangway.io;

import java.io.Closeable;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Up to a fixed number of threads, which end when idle and are gone after {@link #close}. Thread-safe. */
public final class ThreadPool implements Executor, Closeable {
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final boolean threaded;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor pool;

    public ThreadPool(Environment environment, String name, int maxThreads) {
        threaded = environment.threaded();
        pool = new ThreadPoolExecutor(0, maxThreads, 5, TimeUnit.SECONDS, new SynchronousQueue<>(), work -> {
            threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
            Thread thread = Threads.daemon(name, work);
            threads.add(thread);
            return thread;
        });
    }

    /** Hands a task to a thread, and returns false if none is to be had. */
    boolean offer(Runnable task) {
        try {
            if (threaded) {
                pool.execute(task);
            }
            return threaded;
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            // The error is also how the JVM says that the system allows it no more threads.
            return false;
        }
    }

    /** Runs a task in a thread of the pool, or else in the caller's. */
    @Override
    public void execute(Runnable task) {
        if (!offer(task)) {
            task.run();
        }
    }

    /** Waits only briefly for tasks under way: one may be a user's callback that is waiting for the caller. */
    @Override
    public void close() {
        pool.shutdown();
        long start = System.nanoTime();
        for (Thread thread : threads) {
            Threads.join(thread, CLOSE_NANOS - (System.nanoTime() - start));
        }
    }
}
