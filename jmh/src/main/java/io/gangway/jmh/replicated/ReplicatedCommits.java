package io.gangway.jmh.replicated;

import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Option;

/** Commits of one key on three nodes, from threads on the leader, or on a follower. */
public final class ReplicatedCommits extends Scenario {
    private static final String RATE = "commits/s";
    private static final String MEDIAN = "median ms";

    @Option(names = "--engines", split = ",", description = "Of gangway, gangway-follower, je and je-ungrouped.")
    private List<String> engines = List.of("gangway", "gangway-follower", "je", "je-ungrouped");

    @Option(names = "--threads", split = ",", description = "The thread counts.")
    private List<Integer> threadCounts = List.of(1, 64);

    @Option(names = "--warmup", description = "The seconds before the measurement, in which three JVMs compile.")
    private int warmupSeconds = 30;

    @Option(names = "--seconds", description = "The seconds that are measured.")
    private int seconds = 8;

    @Override
    protected List<Row> rows() {
        return threadCounts.stream()
                .flatMap(threads -> engines.stream().map(engine -> new Row(threads + " threads", engine)))
                .toList();
    }

    @Override
    protected List<String> compared() {
        return List.of(RATE, MEDIAN);
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        try (Trio trio = new Trio(row.subject(), directory)) {
            int writer = (trio.start().leader() + (row.subject().endsWith("follower") ? 1 : 0)) % Trio.SIZE;
            trio.ask(writer, "put " + row.group().split(" ", 2)[0]);
            TimeUnit.SECONDS.sleep(warmupSeconds);
            trio.report(writer);
            long start = System.nanoTime();
            TimeUnit.SECONDS.sleep(seconds);
            Trio.Report report = trio.report(writer);
            figures.put(RATE, report.commits() / secondsSince(start));
            figures.put(MEDIAN, report.medianMillis());
            figures.put("p99 ms", report.p99Millis());
        }
    }
}
