package io.gangway.jmh.replicated;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a cluster's users see when the leader dies, when all want one key, and when a node joins a large store. */
public final class ClusterEvents extends Scenario {
    private static final String FAILOVER = "failover";
    private static final String HOT_KEY = "hot-key";
    private static final String CATCH_UP = "catch-up";
    private static final String PAUSE = "longest pause ms";

    @Option(names = "--cases", split = ",", description = "Of failover, hot-key:THREADS_PER_NODE and catch-up.")
    private List<String> cases = List.of(FAILOVER, HOT_KEY + ":1", HOT_KEY + ":16", CATCH_UP);

    @Option(names = "--kills", description = "How often the leader is killed.")
    private int kills = 10;

    @Option(names = "--keys", description = "The values of 1,000 bytes in the store that a node catches up on.")
    private long keys = 2_000_000;

    public ClusterEvents() {
        jvm.heap = "256m";
    }

    @Override
    protected List<Row> rows() {
        return cases.stream().map(name -> new Row(name, "gangway")).toList();
    }

    @Override
    protected List<String> compared() {
        return List.of(PAUSE);
    }

    @Override
    protected @Nullable Path template(Row row) throws Exception {
        return row.group().equals(CATCH_UP) ? workspace().template(Engine.GANGWAY, new Dataset(keys, 1000)) : null;
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Path home = workspace().newDirectory();
        try (Trio trio = new Trio(row.subject(), home)) {
            switch (row.group()) {
                case FAILOVER -> failOver(trio.start(), figures);
                case CATCH_UP -> catchUp(trio.start(directory.toString()), figures);
                default -> contend(trio.start(), row.group().substring(HOT_KEY.length() + 1), figures);
            }
        } finally {
            Directories.delete(home);
        }
    }

    /** A pause is the longer of those that the two survivors' writers see. */
    private void failOver(Trio trio, Map<String, Double> figures) throws Exception {
        for (int node = 0; node < Trio.SIZE; node++) {
            trio.ask(node, "put 2");
        }
        double[] pauses = new double[kills];
        for (int kill = 0; kill < kills; kill++) {
            TimeUnit.SECONDS.sleep(3);
            int leader = trio.leader();
            List<Integer> survivors = List.of((leader + 1) % Trio.SIZE, (leader + 2) % Trio.SIZE);
            for (int node : survivors) {
                trio.report(node);
            }
            trio.kill(leader);
            trio.leader();
            TimeUnit.SECONDS.sleep(1);
            for (int node : survivors) {
                pauses[kill] = Math.max(pauses[kill], trio.report(node).longestPauseMillis());
            }
            trio.start(leader);
            trio.ask(leader, "put 2");
        }
        Arrays.sort(pauses);
        figures.put(PAUSE, pauses[kills - 1]);
        figures.put("median pause ms", pauses[kills / 2]);
    }

    private static void contend(Trio trio, String threads, Map<String, Double> figures) throws Exception {
        for (int node = 0; node < Trio.SIZE; node++) {
            trio.ask(node, "increment " + threads);
        }
        TimeUnit.SECONDS.sleep(10);
        for (int node = 0; node < Trio.SIZE; node++) {
            trio.report(node);
        }
        long start = System.nanoTime();
        TimeUnit.SECONDS.sleep(8);
        List<Trio.Report> reports = List.of(trio.report(0), trio.report(1), trio.report(2));
        LongSummaryStatistics commits =
                reports.stream().mapToLong(Trio.Report::commits).summaryStatistics();
        figures.put(
                PAUSE,
                reports.stream()
                        .mapToDouble(Trio.Report::longestPauseMillis)
                        .max()
                        .orElseThrow());
        figures.put("commits/s", commits.getSum() / secondsSince(start));
        figures.put("least share %", 100.0 * commits.getMin() / commits.getSum());
        figures.put("greatest share %", 100.0 * commits.getMax() / commits.getSum());
    }

    /** A follower is wiped, and is ready again once it has pulled the store and applied what came after. */
    private static void catchUp(Trio trio, Map<String, Double> figures) throws Exception {
        int leader = trio.leader();
        int wiped = (leader + 1) % Trio.SIZE;
        trio.kill(wiped);
        Directories.delete(trio.directoryOf(wiped));
        trio.ask(leader, "put 16");
        TimeUnit.SECONDS.sleep(10);
        trio.report(leader);
        long start = System.nanoTime();
        trio.start(wiped);
        trio.ask(wiped, "leads");
        Trio.Report report = trio.report(leader);
        figures.put(PAUSE, report.longestPauseMillis());
        figures.put("commits/s", report.commits() / secondsSince(start));
        figures.put("seconds", secondsSince(start));
    }
}
