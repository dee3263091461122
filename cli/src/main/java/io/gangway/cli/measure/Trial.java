package io.gangway.cli.measure;

import io.gangway.Store;
import io.gangway.StoreMXBean;
import io.gangway.cli.text.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.HdrHistogram.Histogram;

/** The result of a trial in which clients repeat one operation on a store, without a pause. */
public record Trial(Histogram nanos, Sample before, Sample after) {
    public static final int MAX_CLIENTS = 4096;

    private static final int DIGITS = 2;

    public static Trial run(Store store, int clients, Duration duration, Runnable operation)
            throws IOException, InterruptedException {
        StoreMXBean bean = Jvm.beanOf(store);
        ExecutorService threads = Executors.newFixedThreadPool(clients);
        try {
            Sample before = Sample.of(bean);
            Callable<Histogram> client = () -> repeat(operation, before.nanos(), duration.toNanos());
            Histogram all = new Histogram(DIGITS);
            for (Future<Histogram> one : threads.invokeAll(Collections.nCopies(clients, client))) {
                all.add(one.get());
            }
            return new Trial(all, before, Sample.of(bean));
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } finally {
            threads.shutdown();
        }
    }

    private static Histogram repeat(Runnable operation, long start, long durationNanos) {
        Histogram nanos = new Histogram(DIGITS);
        long now = System.nanoTime();
        do {
            long began = now;
            operation.run();
            now = System.nanoTime();
            nanos.recordValue(now - began);
        } while (now - start < durationNanos);
        return nanos;
    }

    public double perSecond() {
        return Units.ratio(nanos.getTotalCount(), after.secondsSince(before));
    }

    public double millisAt(double percentile) {
        return Units.ratio(nanos.getValueAtPercentile(percentile), 1e6);
    }
}
