package io.gangway.jmh.latency;

import io.gangway.checkpoint.policy.Report;
import io.gangway.engine.spi.Monitor;
import io.gangway.jmh.data.ProcessCounters;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What a {@link Load} and its store did, window by window. Not thread-safe. */
public final class Timeline {

    private static final int WINDOW_MILLIS = 100;

    /** A window belongs to a checkpoint if one ran during any part of it. */
    record Window(
            double endSeconds,
            long requests,
            double medianMillis,
            double p99Millis,
            double maxMillis,
            boolean checkpoint) {}

    private final List<Window> windows = new ArrayList<>();
    private final List<Report> checkpoints = new ArrayList<>();
    private final Histogram all = new Histogram(3);
    private final long start = System.nanoTime();
    private final @Nullable Monitor store;
    private @Nullable Report lastReport;
    private boolean wasRunning;

    private long collectionMillis = ProcessCounters.collectionMillis();
    private long mostCollectionMillis;

    private Timeline(@Nullable Monitor store) {
        this.store = store;
        if (store != null) {
            lastReport = store.lastCheckpoint();
        }
    }

    /** Lets a load warm up, records it until a condition holds, and closes it. A peer has no store to watch. */
    public static Timeline record(Load load, @Nullable Monitor store, double warmupSeconds, Predicate<Timeline> done)
            throws Exception {
        Timeline timeline;
        try (load) {
            load.warmUp(warmupSeconds);
            timeline = new Timeline(store);
            do {
                Thread.sleep(WINDOW_MILLIS);
                timeline.add(load.take());
            } while (!done.test(timeline));
        }
        timeline.add(load.take());
        return timeline;
    }

    private void add(Histogram micros) {
        all.add(micros);
        long collected = ProcessCounters.collectionMillis();
        mostCollectionMillis = Math.max(mostCollectionMillis, collected - collectionMillis);
        collectionMillis = collected;
        boolean checkpoint = wasRunning;

        if (store != null) {
            wasRunning = !Double.isNaN(store.checkpointProgress());

            Report report = store.lastCheckpoint();
            checkpoint |= wasRunning;
            if (report != null && !report.equals(lastReport)) {
                checkpoint = true;
                checkpoints.add(report);
                lastReport = report;
            }
        }
        windows.add(new Window(
                (System.nanoTime() - start) / 1e9,
                micros.getTotalCount(),
                millis(micros, 50),
                millis(micros, 99),
                millis(micros, 100),
                checkpoint));
    }

    private static double millis(Histogram micros, double percentile) {
        return micros.getValueAtPercentile(percentile) / 1000.0;
    }

    List<Window> windows() {
        return windows;
    }

    public double seconds() {
        return windows.get(windows.size() - 1).endSeconds;
    }

    public long requests() {
        return all.getTotalCount();
    }

    /** Returns how many checkpoints have ended. */
    public int checkpoints() {
        return checkpoints.size();
    }

    public double meanMillis() {
        return all.getMean() / 1000;
    }

    public double millisAt(double percentile) {
        return millis(all, percentile);
    }

    /** Returns the most time that the garbage collector took in one window. */
    public long mostCollectionMillis() {
        return mostCollectionMillis;
    }

    /** Returns a figure's mean over the checkpoints, or zero if there were none. */
    public double mean(ToDoubleFunction<Report> figure) {
        return checkpoints.stream().mapToDouble(figure).average().orElse(0);
    }
}
