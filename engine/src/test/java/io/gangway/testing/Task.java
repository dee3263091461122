package io.gangway.testing;

import io.gangway.engine.lock.Request;
import io.gangway.io.Concurrently;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** Work on a thread of its own. Every wait has a limit so generous that only a hang reaches it. */
public final class Task<T> {
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final Thread thread;

    private Task(Callable<T> work) {
        thread = new Thread(() -> {
            try {
                result.complete(work.call());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    public static <T> Task<T> call(Callable<T> work) {
        return new Task<>(work);
    }

    public static Task<Void> run(Runnable work) {
        return new Task<>(() -> {
            work.run();
            return null;
        });
    }

    /** Starts threads that are each given their number. */
    public static List<Task<Void>> start(int threads, IntConsumer work) {
        List<Task<Void>> tasks = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int number = i;
            tasks.add(run(() -> work.accept(number)));
        }
        return tasks;
    }

    public static void inParallel(int threads, IntConsumer work) {
        start(threads, work).forEach(Task::join);
    }

    /** Returns once the work has been parked for a while, and fails if it ends instead. */
    public Task<T> blocked() {
        int[] looks = {0};
        return until(() -> {
            Thread.State state = thread.getState();
            looks[0] = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING ? looks[0] + 1 : 0;
            return looks[0] == 50;
        });
    }

    /** Returns once the work waits in the lock table, and fails if it ends instead. */
    public Task<T> queued() {
        return until(() -> LockSupport.getBlocker(thread) instanceof Request);
    }

    private Task<T> until(BooleanSupplier waits) {
        Concurrently.awaitThat(() -> {
            if (result.isDone()) {
                throw new AssertionError("Expected to wait, but returned " + join());
            }
            return waits.getAsBoolean();
        });
        return this;
    }

    public boolean isDone() {
        return result.isDone();
    }

    public void interrupt() {
        thread.interrupt();
    }

    /** Returns the work's result, or throws what it threw. */
    public T join() {
        try {
            T value = result.get(PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
            thread.join();
            return value;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new AssertionError(e.getCause());
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError("The task hangs at " + Arrays.toString(thread.getStackTrace()), e);
        }
    }
}
