package io.gangway.jmh.scenarios;

import io.gangway.Store;
import io.gangway.Table;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.spi.Monitor;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Option;

/**
 * Puts new random keys with a lifetime, at a fixed rate, and samples the files and the live heap every five seconds.
 */
public final class Lifetimes extends Scenario {
    private static final int COMMITS_PER_SECOND = 100;
    private static final int SAMPLE_SECONDS = 5;

    @Option(names = "--rate", description = "Puts a second, in a hundred durable commits.")
    private int rate = 10_000;

    @Option(names = "--lifetime", description = "In seconds.")
    private int lifetimeSeconds = 10;

    @Option(names = "--minutes", description = "How long it runs. Each minute's peaks are reported.")
    private int minutes = 5;

    @Override
    protected List<Row> rows() {
        return List.of(new Row("", "gangway"));
    }

    @Override
    protected List<String> compared() {
        return List.of("puts/s");
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        try (Store store = Store.open(directory)) {
            Table<byte[], byte[]> table = store.table("data");
            Monitor monitor = Admin.of(store).monitor();
            Dataset data = new Dataset(Long.MAX_VALUE / 256);
            long start = System.nanoTime();
            long commits = minutes * 60L * COMMITS_PER_SECOND;
            for (long commit = 1; commit <= commits; commit++) {
                TimeUnit.NANOSECONDS.sleep(
                        start + TimeUnit.SECONDS.toNanos(commit) / COMMITS_PER_SECOND - System.nanoTime());
                store.update(tx -> data.randomBatch(rate / COMMITS_PER_SECOND)
                        .forEach(entry ->
                                tx.put(table, entry.getKey(), entry.getValue(), Duration.ofSeconds(lifetimeSeconds))));
                if (commit % (SAMPLE_SECONDS * COMMITS_PER_SECOND) == 0) {
                    sample(monitor, "minute " + ((commit - 1) / (60 * COMMITS_PER_SECOND) + 1), figures);
                }
            }
            figures.put("puts/s", commits * (rate / COMMITS_PER_SECOND) / secondsSince(start));
            figures.put("keys removed", (double) monitor.expiredKeys());
        }
    }

    private static void sample(Monitor monitor, String when, Map<String, Double> figures) {
        figures.merge(
                "files MiB, " + when,
                (monitor.pageFileBytes() + monitor.logFileBytes()) / ProcessCounters.MIB,
                Math::max);
        figures.merge("heap MiB, " + when, ProcessCounters.liveHeapMiB(), Math::max);
        figures.merge("backlog s", monitor.removalBacklog().toMillis() / 1e3, Math::max);
    }
}
