package io.gangway.jmh.measure;

import io.gangway.jmh.benchmarks.DiskProfiler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import picocli.CommandLine.Option;

/** A measurement whose trials count the operations of JMH benchmarks. */
public abstract class Throughput extends Forks {
    /** The name of the main figure. */
    public static final String RATE = "ops/s";

    private static final Map<String, String> COLUMNS =
            Map.of("gc.alloc.rate.norm", "bytes allocated each", "gc.time", "GC ms");

    @Option(names = "--warmup", description = "Seconds of warm-up.")
    protected double warmup = 3;

    @Option(names = "--seconds", description = "Seconds of measurement.")
    protected double seconds = 5;

    @Option(names = "--gc", description = "Also report allocation and garbage collection.")
    private boolean gc;

    @Option(names = "--virtual", description = "Use virtual threads; needs --jdk with version 21 or later.")
    private boolean virtual;

    @Override
    protected List<String> compared() {
        return List.of(RATE);
    }

    static String threads(int count) {
        return count + (count == 1 ? " thread" : " threads");
    }

    /** Runs one fork of the benchmark method with a name. */
    Map<String, Double> fork(String method, int threads, double warmupSeconds, Map<String, String> parameters)
            throws Exception {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .threads(threads)
                .warmupIterations(warmupSeconds > 0 ? 1 : 0)
                .warmupTime(TimeValue.milliseconds(Math.round(warmupSeconds * 1000)))
                .measurementIterations(1)
                .measurementTime(TimeValue.milliseconds(Math.round(seconds * 1000)))
                .addProfiler(DiskProfiler.class);
        if (gc) {
            options.addProfiler("gc");
        }
        return figures(fork(method, options, parameters, virtual ? List.of("-Djmh.executor=VIRTUAL") : List.of()));
    }

    /**
     * Returns an iteration's operations a second. JMH adds up each thread's rate over that thread's own time, so one
     * that an unfair lock starves until the end, and that then makes one quick operation, counts for thousands.
     */
    static double rate(IterationResult iteration, int threads, double seconds) {
        return threads == 1
                ? iteration.getPrimaryResult().getScore()
                : iteration.getMetadata().getMeasuredOps() / seconds;
    }

    private Map<String, Double> figures(RunResult run) {
        Map<String, Double> figures = new LinkedHashMap<>();
        IterationResult only =
                run.getAggregatedResult().getIterationResults().iterator().next();
        figures.put(RATE, rate(only, run.getParams().getThreads(), seconds));
        for (String name : List.of(
                DiskProfiler.PER_FLUSH,
                DiskProfiler.WRITTEN,
                DiskProfiler.CHECKPOINTS,
                "gc.alloc.rate.norm",
                "gc.time")) {
            Result<?> result = run.getSecondaryResults().get(name);
            if (result != null) {
                figures.put(COLUMNS.getOrDefault(name, name), result.getScore());
            }
        }
        return figures;
    }
}
