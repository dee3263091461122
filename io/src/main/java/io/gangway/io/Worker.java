package io.gangway.io;

import java.io.Closeable;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * A thread that repeats one step of background work. Thread-safe.
 *
 * <p>The thread starts at the first {@link #wake}, and never in an environment without threads. A wake is never lost:
 * a whole step begins after it.
 */
public final class Worker implements Closeable {
    /** What a step returns when only a wake can give it more to do. */
    public static final long IDLE = Long.MAX_VALUE;

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Thread thread;
    private final LongSupplier step;
    private final AtomicBoolean startable;
    private volatile boolean woken;
    private volatile boolean closed;

    /** Takes a step that returns the nanoseconds until it is next due. */
    public Worker(Environment environment, String name, LongSupplier step) {
        this.step = step;
        this.thread = Threads.daemon(name, this::run);
        this.startable = new AtomicBoolean(environment.threaded());
    }

    public void wake() {
        if (!woken) {
            woken = true;
            if (startable.get() && startable.getAndSet(false)) {
                start();
            }
            LockSupport.unpark(thread);
        }
    }

    private void start() {
        try {
            thread.start();
        } catch (OutOfMemoryError e) {
            startable.set(true);
            woken = false;
            throw e;
        }
    }

    private void run() {
        while (!closed) {
            woken = false;
            long pause = RETRY_NANOS;
            try {
                pause = step.getAsLong();
            } catch (RuntimeException | Error e) {
                report(e);
            }
            // Waiting for a lock inside the step may have consumed a wake's unpark, so the flags are checked too.
            if (!woken && !closed) {
                Thread.interrupted();
                LockSupport.parkNanos(this, pause);
            }
        }
    }

    private void report(Throwable failure) {
        try {
            System.getLogger(Worker.class.getName()).log(Level.ERROR, thread.getName() + " will try again", failure);
        } catch (OutOfMemoryError e) {
            // The thread must outlive a full heap, or its waiters would hang.
        }
    }

    /** Waits for the step under way, and ends the thread. */
    @Override
    public void close() {
        close(Long.MAX_VALUE);
    }

    /** As {@link #close()}, but after so long it leaves the step under way to end by itself. */
    public void close(long patienceNanos) {
        startable.set(false);
        closed = true;
        LockSupport.unpark(thread);
        Threads.join(thread, patienceNanos);
    }
}
