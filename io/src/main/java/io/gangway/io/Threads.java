package io.gangway.io;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Background threads, and waits that go on through an interrupt and leave the interrupt flag set. */
public final class Threads {
    private static final MethodHandle IS_VIRTUAL = findIsVirtual();

    private Threads() {}

    /** Returns an unstarted daemon thread that keeps nothing of its creator's context alive. */
    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(null, work, "gangway-" + name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(Threads.class.getClassLoader());
        return thread;
    }

    /** Parks for at most this long, even if the thread is interrupted. */
    public static void park(long nanos) {
        boolean interrupted = Thread.interrupted();
        LockSupport.parkNanos(nanos);
        restore(interrupted);
    }

    public static <T> T await(Future<T> future) throws ExecutionException {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return future.get();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            restore(interrupted);
        }
    }

    /** Waits for a thread to end, but no longer than this, and not at all for the current thread. */
    static void join(Thread thread, long nanos) {
        boolean interrupted = false;
        long start = System.nanoTime();
        while (thread != Thread.currentThread() && thread.isAlive() && System.nanoTime() - start < nanos) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, nanos - (System.nanoTime() - start));
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        restore(interrupted);
    }

    /** Sets the interrupt flag again, if a wait had to clear it. */
    public static void restore(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Says whether the current thread is a virtual one. */
    public static boolean isVirtual() {
        try {
            return (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static MethodHandle findIsVirtual() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException beforeJava19) {
            return MethodHandles.dropArguments(MethodHandles.constant(boolean.class, false), 0, Thread.class);
        }
    }
}
