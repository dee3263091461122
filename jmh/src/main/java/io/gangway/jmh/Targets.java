package io.gangway.jmh;

import static io.gangway.jmh.measure.Throughput.RATE;

import io.gangway.jmh.benchmarks.DiskProfiler;
import io.gangway.jmh.report.Results;
import io.gangway.jmh.report.Results.Row;
import io.gangway.jmh.scenarios.Loading;
import io.gangway.jmh.scenarios.Reopen;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The speeds that Gangway aims for, each as a ratio of medians, and whether a run met them. */
final class Targets {
    private static final String GANGWAY = "gangway";
    private static final String BARE = "bare";
    private static final String ROCKSDB = "rocksdb";
    private static final Map<Integer, Double> COMMIT_LEADS = Map.of(1, 1.0, 16, 2.2, 64, 2.5, 256, 2.5);

    private final StringBuilder table =
            new StringBuilder("| Work | Against | Ratio | Target | Met |\n|---|---|--:|--:|---|\n");

    void commits(Results results) {
        for (Row ours : ours(results)) {
            if (threads(ours) == 1) {
                atLeast("commits, " + ours.group(), BARE, ratio(results, ours, BARE, RATE), 0.9);
            }
            lead("commits", results, ours, COMMIT_LEADS.getOrDefault(threads(ours), Double.NaN));
        }
    }

    /** Holds rates with very many commits under way against the best that any peer reached at any thread count. */
    void concurrent(String work, Results results, Results commits) {
        Row best = commits.rows().stream()
                .filter(Row::isPeer)
                .max(Comparator.comparingDouble(row -> commits.median(row, RATE)))
                .orElseThrow();
        for (Row ours : ours(results)) {
            double ratio = results.median(ours, RATE) / commits.median(best, RATE);
            atLeast(work + ", " + ours.group(), best.subject() + " at " + best.group(), ratio, 8);
        }
    }

    void slowDisk(int micros, Results results) {
        String work = "commits, " + Results.number(micros / 1000.0) + " ms disk";
        for (Row ours : ours(results)) {
            lead(work, results, ours, 1.5);
            if (threads(ours) <= 16) {
                double share = results.median(ours, DiskProfiler.PER_FLUSH) / threads(ours);
                atLeast(work + ", " + ours.group(), "all threads in each flush", share, 0.9);
            }
        }
    }

    void gets(Results results, Results fullBuffer) {
        for (Row ours : ours(results)) {
            double lmdb = results.median(new Row(ours.group(), "lmdb"), RATE);
            atLeast("gets, " + ours.group(), "lmdb", results.median(ours, RATE) / lmdb, 1.3);
            atLeast("gets, full buffer, " + ours.group(), "lmdb", fullBuffer.median(ours, RATE) / lmdb, 0.8);
        }
    }

    void load(Results results) {
        Row ours = ours(results).get(0);
        atMost("load time", ROCKSDB, ratio(results, ours, ROCKSDB, Loading.SECONDS), 0.8);
        atMost("size after the load", "the data", results.median(ours, Loading.SIZE), 1.4);
    }

    void ycsb(Results results) {
        lead("YCSB", results, 1);
    }

    void reopen(Results results) {
        atMost("time to reopen", ROCKSDB, ratio(results, ours(results).get(0), ROCKSDB, Reopen.MILLIS), 1);
    }

    /** Holds Gangway against the fastest peer, in each group. */
    void lead(String work, Results results, double target) {
        ours(results).forEach(ours -> lead(work, results, ours, target));
    }

    void notMeasured(String work) {
        table.append(Results.line(List.of(work, "", "", "", "not measured")));
    }

    String markdown() {
        return table.toString();
    }

    private void lead(String work, Results results, Row ours, double target) {
        String best = results.bestPeer(ours.group(), RATE).subject();
        atLeast(work + ", " + ours.group(), best, ratio(results, ours, best, RATE), target);
    }

    private void atLeast(String work, String against, double ratio, double target) {
        add(work, against, ratio, ">= " + Results.number(target), ratio >= target);
    }

    private void atMost(String work, String against, double ratio, double target) {
        add(work, against, ratio, "<= " + Results.number(target), ratio <= target);
    }

    private void add(String work, String against, double ratio, String target, boolean met) {
        table.append(Results.line(List.of(work, against, Results.number(ratio), target, met ? "yes" : "**no**")));
    }

    private static List<Row> ours(Results results) {
        return results.rows().stream()
                .filter(row -> row.subject().equals(GANGWAY))
                .toList();
    }

    private static double ratio(Results results, Row ours, String other, String figure) {
        return results.median(ours, figure) / results.median(new Row(ours.group(), other), figure);
    }

    private static int threads(Row row) {
        return Integer.parseInt(row.group().split(" ", 2)[0]);
    }
}
