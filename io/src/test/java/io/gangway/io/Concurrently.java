package io.gangway.io;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Threads for tests. The time limit only turns a hang into a failure. */
public final class Concurrently {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** The work of one thread. */
    public interface Task {
        void run() throws Exception;
    }

    /** The work of one of several threads. */
    public interface NumberedTask {
        void run(int number) throws Exception;
    }

    private Concurrently() {}

    /** Starts a thread, and returns its outcome. */
    public static CompletableFuture<Void> start(Task task) {
        CompletableFuture<Void> outcome = new CompletableFuture<>();
        Thread thread = new Thread(() -> {
            try {
                task.run();
                outcome.complete(null);
            } catch (Exception | Error e) {
                outcome.completeExceptionally(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return outcome.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    /** Starts several threads, and returns their joint outcome. */
    public static CompletableFuture<Void> start(int threads, NumberedTask task) {
        List<CompletableFuture<Void>> outcomes = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int number = i;
            outcomes.add(start(() -> task.run(number)));
        }
        return CompletableFuture.allOf(outcomes.toArray(new CompletableFuture<?>[0]));
    }

    public static void awaitThat(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("The condition never came true");
            }
            Threads.park(200_000);
        }
    }

    /** Runs a task in a thread that is interrupted all the time. */
    public static void underInterrupts(Task task) {
        CompletableFuture<Thread> victim = new CompletableFuture<>();
        CompletableFuture<Void> outcome = start(() -> {
            victim.complete(Thread.currentThread());
            Thread.currentThread().interrupt();
            task.run();
        });
        while (!outcome.isDone()) {
            victim.join().interrupt();
            Threads.park(20_000);
        }
        outcome.join();
    }
}
