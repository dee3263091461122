package io.gangway.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Moves one kind of slow call off virtual threads, for one file. Thread-safe.
 *
 * <p>The JDK does not tell its scheduler when an asynchronous channel blocks, so the call would keep its carrier from
 * every other virtual thread. Handing it to a platform thread costs two wake-ups, many times a read from the kernel's
 * cache. So calls stay in place until one is slow, and the next ones are then handed over.
 */
final class Offload implements Closeable {
    /** A call that may block. */
    interface Call<T> {
        T run() throws IOException;
    }

    private static final long SLOW_NANOS = TimeUnit.MICROSECONDS.toNanos(250);
    private static final int CALLS_AFTER_A_SLOW_ONE = 32;
    private static final int MAX_CALLS = 64;

    private static final Semaphore FREE = new Semaphore(MAX_CALLS);
    private static final ReentrantLock LOCK = new ReentrantLock();

    /** The pool of all files. It is closed with the last file that used it, so no thread outlives the last store. */
    @GuardedBy("LOCK")
    private static @Nullable ThreadPool shared;

    @GuardedBy("LOCK")
    private static int users;

    private volatile @Nullable ThreadPool pool;
    private volatile boolean closed;

    /** How many of the next calls go to the pool. Updates may race, which only changes the count a little. */
    private volatile int callsToHandOver;

    Offload(boolean expectsSlow) {
        callsToHandOver = expectsSlow ? 1 : 0;
    }

    <T> T run(Call<T> call) throws IOException {
        if (!Threads.isVirtual()) {
            return call.run();
        }
        ThreadPool threads = callsToHandOver > 0 ? pool() : null;
        if (threads == null) {
            return timed(call);
        }
        FutureTask<T> task = new FutureTask<>(() -> timed(call));
        FREE.acquireUninterruptibly();
        try {
            threads.execute(task);
            return Threads.await(task);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } finally {
            FREE.release();
        }
    }

    private <T> T timed(Call<T> call) throws IOException {
        long began = System.nanoTime();
        T result = call.run();
        int next = System.nanoTime() - began > SLOW_NANOS ? CALLS_AFTER_A_SLOW_ONE : Math.max(0, callsToHandOver - 1);
        if (next != callsToHandOver) {
            callsToHandOver = next;
        }
        return result;
    }

    private @Nullable ThreadPool pool() {
        if (pool == null) {
            LOCK.lock();
            try {
                if (pool == null && !closed) {
                    // The pool has more threads than calls, since one that has just finished may not be ready yet.
                    shared = users++ == 0 ? new ThreadPool(Environment.SYSTEM, "io", 2 * MAX_CALLS) : shared;
                    pool = shared;
                }
            } finally {
                LOCK.unlock();
            }
        }
        return pool;
    }

    @Override
    public void close() {
        ThreadPool unused = null;
        LOCK.lock();
        try {
            if (!closed && pool != null && --users == 0) {
                unused = shared;
                shared = null;
            }
            closed = true;
        } finally {
            LOCK.unlock();
        }
        if (unused != null) {
            unused.close();
        }
    }
}
