package io.gangway.jmh.scenarios;

import io.gangway.Store;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The same work, in the same memory, on stores of very different sizes. */
public final class Scale extends Scenario {
    private static final int OPENS = 5;

    @Option(names = "--keys", split = ",", description = "The stores' sizes.")
    private List<Long> sizes = List.of(5_000_000L, 50_000_000L);

    @Option(names = "--threads", description = "The threads that commit uniform updates, one at a time.")
    private int threads = 64;

    @Option(names = "--checkpoints", description = "The checkpoint cycles to measure, after one of warm-up.")
    private int checkpoints = 2;

    @Option(names = "--buffer", description = "The write buffer, in MiB.")
    private int bufferMiB = Settings.DEFAULT.bufferMiB();

    public Scale() {
        jvm.heap = "512m";
    }

    @Override
    protected List<String> compared() {
        return List.of(Memory.PEAK);
    }

    @Override
    protected List<Row> rows() {
        return sizes.stream().map(keys -> new Row("keys", keys.toString())).toList();
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Dataset data = new Dataset(Long.parseLong(row.subject()));
        var options =
                GangwayDatabase.options(new Settings(Settings.DEFAULT.cacheMiB(), bufferMiB, Settings.Goal.THROUGHPUT));
        long start = System.nanoTime();
        try (GangwayDatabase gangway = GangwayDatabase.open(directory, options)) {
            data.write(gangway, Dataset.Order.SORTED, 0);
            gangway.store().checkpoint();
            figures.put("load s", secondsSince(start));
            update(gangway, data, figures);
            Memory.report(figures);
        }
        double[] millis = new double[OPENS];
        for (int i = 0; i < OPENS; i++) {
            start = System.nanoTime();
            Store store = Store.open(directory, options.build());
            millis[i] = 1000 * secondsSince(start);
            store.close();
        }
        Arrays.sort(millis);
        figures.put("clean open ms", millis[OPENS / 2]);
    }

    /** Measures from the end of one checkpoint to the end of another, so that each update's pages are paid for. */
    private void update(GangwayDatabase gangway, Dataset data, Map<String, Double> figures) throws Exception {
        try (Load load = new Load(threads, 0, () -> () -> gangway.put(data.randomKey(), data.randomValue()))) {
            awaitCheckpoints(gangway.store(), load, 1);
            long start = System.nanoTime();
            long pageBytes = gangway.monitor().pageBytesWritten();
            double updates = (double) awaitCheckpoints(gangway.store(), load, checkpoints);
            figures.put("updates/s", updates / secondsSince(start));
            figures.put("page bytes / update", (gangway.monitor().pageBytesWritten() - pageBytes) / updates);
        }
    }

    /** Returns the number of updates meanwhile. */
    private static long awaitCheckpoints(Store store, Load load, int count) throws Exception {
        long target = store.stats().checkpoints() + count;
        long updates = 0;
        while (store.stats().checkpoints() < target) {
            Thread.sleep(50);
            updates += load.take().getTotalCount();
        }
        return updates;
    }
}
