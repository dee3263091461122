package io.gangway.jmh.scenarios;

import io.gangway.Codecs;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.engine.admin.Admin;
import io.gangway.io.Threads;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/**
 * Consumers empty a queue, with one job in each durable commit. They then idle, and are woken for single jobs. It fails
 * unless each job was taken exactly once.
 */
public final class Consumers extends Scenario {
    private static final int TENTHS = 10;
    private static final int WAKE_UPS = 1000;
    private static final long IDLE_SECONDS = 5;

    @Option(names = "--jobs", description = "The jobs in the queue.")
    private int jobs = 1_000_000;

    @Option(names = "--threads", description = "The consumers.")
    private int threads = 16;

    /** The queue, and what its consumers have done. */
    private final class Work {
        final Store store;
        final Table<Integer, byte[]> table;
        final AtomicIntegerArray timesTaken = new AtomicIntegerArray(jobs + WAKE_UPS);
        final AtomicLongArray foundNanos = new AtomicLongArray(jobs + WAKE_UPS);
        final Semaphore done = new Semaphore(0);

        Work(Store store) {
            this.store = store;
            this.table = store.table("jobs", Codecs.INT, Codecs.BYTES);
        }

        /** Ends with an exception when the store closes. */
        void consume() {
            while (true) {
                CompletableFuture<Void> change = store.watch(table, Range.all());
                int job = store.compute(this::take);
                if (job < 0) {
                    change.join();
                } else {
                    change.cancel(false);
                    timesTaken.incrementAndGet(job);
                    done.release();
                }
            }
        }

        private int take(WriteAccess tx) {
            Map.Entry<Integer, byte[]> job = tx.firstForUpdate(table, Range.all());
            if (job == null) {
                return -1;
            }
            foundNanos.set(job.getKey(), System.nanoTime());
            tx.delete(table, job.getKey());
            return job.getKey();
        }

        void await(int count) throws InterruptedException {
            if (!done.tryAcquire(count, 10, TimeUnit.MINUTES)) {
                throw new IllegalStateException("The consumers have stopped");
            }
        }
    }

    @Override
    protected List<Row> rows() {
        return List.of(new Row("", "gangway"));
    }

    @Override
    protected List<String> compared() {
        return List.of("jobs/s in tenth " + TENTHS);
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        // It is left open, since the process ends with the trial.
        Work work = new Work(Store.open(directory));
        byte[] message = new Dataset(1).randomValue();
        for (int first = 0; first < jobs; first += Dataset.BATCH) {
            int from = first;
            work.store.update(tx -> IntStream.range(from, Math.min(jobs, from + Dataset.BATCH))
                    .forEach(job -> tx.put(work.table, job, message)));
        }
        List<Thread> consumers = Stream.generate(() -> Threads.daemon("consumer", work::consume))
                .limit(threads)
                .toList();
        consumers.forEach(Thread::start);
        for (int tenth = 1; tenth <= TENTHS; tenth++) {
            long start = System.nanoTime();
            int count = (int) ((long) jobs * tenth / TENTHS - (long) jobs * (tenth - 1) / TENTHS);
            work.await(count);
            if (tenth == 2 || tenth == TENTHS / 2 || tenth == TENTHS) {
                figures.put("jobs/s in tenth " + tenth, count / secondsSince(start));
            }
        }
        figures.put("conflicts %", 100.0 * Admin.of(work.store).monitor().conflicts() / jobs);

        TimeUnit.SECONDS.sleep(1);
        long busy = cpuNanos(consumers);
        TimeUnit.SECONDS.sleep(IDLE_SECONDS);
        figures.put("idle CPU µs/s", (cpuNanos(consumers) - busy) / 1e3 / IDLE_SECONDS);

        wake(work, message, figures);
        if (IntStream.range(0, jobs + WAKE_UPS).anyMatch(job -> work.timesTaken.get(job) != 1)) {
            throw new IllegalStateException("A job was not taken exactly once");
        }
    }

    /** The time counts from the call that commits a job, so it includes that commit's flush. */
    private void wake(Work work, byte[] message, Map<String, Double> figures) throws InterruptedException {
        long[] sinceCall = new long[WAKE_UPS];
        long[] sinceReturn = new long[WAKE_UPS];
        for (int i = 0; i < WAKE_UPS; i++) {
            TimeUnit.MILLISECONDS.sleep(5);
            long called = System.nanoTime();
            work.store.put(work.table, jobs + i, message);
            long returned = System.nanoTime();
            work.await(1);
            sinceCall[i] = work.foundNanos.get(jobs + i) - called;
            sinceReturn[i] = work.foundNanos.get(jobs + i) - returned;
        }
        figures.put("µs from the put's call to a consumer", medianMicros(sinceCall));
        figures.put("µs from its return", medianMicros(sinceReturn));
    }

    private static double medianMicros(long[] nanos) {
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1e3;
    }

    private static long cpuNanos(List<Thread> threads) {
        return threads.stream()
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
    }
}
