package io.gangway.jmh.latency;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * Threads that issue requests until closed. At a fixed rate, request n is due n periods after the start, and is timed
 * from then, so a stall is charged to every request that it delays. At rate 0 each thread goes as fast as it can.
 *
 * <p>One thread controls it.
 */
public final class Load implements AutoCloseable {
    /** One request. */
    public interface Request {
        void run() throws Exception;
    }

    private final Recorder recorder = new Recorder(3);
    private final AtomicLong tickets = new AtomicLong();
    private final List<FutureTask<Void>> clients = new ArrayList<>();
    private final double periodNanos;
    private final long start;

    /** Only requests that are due from this time on are recorded. Times are from the start. */
    private volatile long beginNanos;

    /** Only requests that are due before this time are issued. */
    private volatile long endNanos = Long.MAX_VALUE;

    /** Starts the threads, with a request from a factory for each. */
    public Load(int threads, double perSecond, Callable<Request> requests) throws Exception {
        for (int i = 0; i < threads; i++) {
            Request request = requests.call();
            clients.add(task(() -> issue(request)));
        }
        periodNanos = perSecond == 0 ? 0 : 1e9 / perSecond;
        start = System.nanoTime();
        clients.forEach(client -> new Thread(client, "client").start());
    }

    /** Runs the same work once on each of several threads, untimed, and waits for them. */
    public static void runAll(int threads, Request work) throws ExecutionException, InterruptedException {
        List<FutureTask<Void>> tasks =
                Stream.generate(() -> task(work)).limit(threads).toList();
        tasks.forEach(task -> new Thread(task, "client").start());
        for (FutureTask<Void> task : tasks) {
            task.get();
        }
    }

    private static FutureTask<Void> task(Request work) {
        return new FutureTask<>(() -> {
            work.run();
            return null;
        });
    }

    private void issue(Request request) throws Exception {
        while (true) {
            long due = periodNanos == 0 ? elapsedNanos() : (long) (tickets.getAndIncrement() * periodNanos);
            for (long early; due < endNanos && (early = due - elapsedNanos()) > 0; ) {
                LockSupport.parkNanos(early);
            }
            if (due >= endNanos) {
                return;
            }
            request.run();
            if (due >= beginNanos) {
                recorder.recordValue((elapsedNanos() - due) / 1000);
            }
        }
    }

    /** Waits, then forgets the requests so far, and any backlog that code built up before it was compiled. */
    void warmUp(double seconds) throws ExecutionException, InterruptedException {
        if (seconds > 0) {
            Thread.sleep(Math.round(seconds * 1000));
            beginNanos = elapsedNanos();
            if (periodNanos > 0) {
                tickets.accumulateAndGet((long) (beginNanos / periodNanos), Math::max);
            }
            take();
        }
    }

    private long elapsedNanos() {
        return System.nanoTime() - start;
    }

    /** Returns the latencies, in microseconds, of the requests that ended since the last call. Throws if one failed. */
    public Histogram take() throws ExecutionException, InterruptedException {
        for (FutureTask<Void> client : clients) {
            if (client.isDone()) {
                client.get();
            }
        }
        return recorder.getIntervalHistogram();
    }

    /** Waits for every request that is already due, so that a backlog cannot go unrecorded. */
    @Override
    public void close() throws ExecutionException, InterruptedException {
        endNanos = Math.min(endNanos, elapsedNanos());
        for (FutureTask<Void> client : clients) {
            client.get();
        }
    }
}
