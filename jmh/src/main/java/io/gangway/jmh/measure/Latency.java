package io.gangway.jmh.measure;

import io.gangway.jmh.benchmarks.LatencyBenchmark;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import picocli.CommandLine.Option;

/** A measurement whose trials are runs of a {@link LatencyBenchmark}, by default on the cloud volume. */
public abstract class Latency extends Forks {
    public static final String P99 = "p99Millis";
    public static final String P999 = "p999Millis";

    @Option(names = "--threads", description = "The most requests under way at once.")
    int threads = 64;

    @Option(names = "--rate", description = "Requests a second.")
    double rate;

    @Option(names = "--warmup", description = "Seconds of warm-up.")
    double warmup;

    @Option(names = "--seconds", description = "Seconds of measurement.")
    double seconds;

    Latency(double rate, double warmup, double seconds) {
        this.rate = rate;
        this.warmup = warmup;
        this.seconds = seconds;
        rounds = 1;
        jvm.defaultToCloudDisk();
    }

    @Override
    protected List<String> compared() {
        return List.of(P99, P999);
    }

    /** Runs one fork, and returns those of its counters that apply to it. */
    Map<String, Double> run(String method, Row row, Map<String, String> parameters) throws Exception {
        Map<String, String> all = new LinkedHashMap<>(parameters);
        all.putAll(Map.of(
                "threads", "" + threads, "rate", "" + rate, "warmupSeconds", "" + warmup, "seconds", "" + seconds));
        Path chart = resultFile((row.group().isEmpty() ? "" : "-" + row.group()) + "-" + row.subject() + ".svg");
        RunResult run =
                fork(method, new OptionsBuilder(), all, List.of("-D" + LatencyBenchmark.CHART_PROPERTY + "=" + chart));
        Map<String, Double> figures = new LinkedHashMap<>();
        for (String name : run.getSecondaryResults().keySet()) {
            double score = run.getSecondaryResults().get(name).getScore();
            if (score != 0) {
                figures.put(name, score);
            }
        }
        return figures;
    }
}
