package io.gangway.jmh.benchmarks;

import io.gangway.jmh.data.ProcessCounters;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * Adds operations per flush, bytes written per operation, and checkpoints to JMH's results. Under
 * {@code tools/slow-disk} every flush of the process counts; otherwise only those that the engine reports.
 */
public final class DiskProfiler implements InternalProfiler {
    public static final String PER_FLUSH = "per flush";
    public static final String WRITTEN = "bytes written each";
    public static final String CHECKPOINTS = "checkpoints";

    private record Counts(OptionalLong flushes, OptionalLong checkpoints, long writtenBytes) {}

    private static final Counts NONE = new Counts(OptionalLong.empty(), OptionalLong.empty(), 0);

    /** Static, because JMH creates the profiler and the benchmark apart. */
    private static volatile Supplier<Counts> source = () -> NONE;

    private Counts before = NONE;

    static void watch(Supplier<OptionalLong> flushes, Supplier<OptionalLong> checkpoints) {
        Supplier<OptionalLong> counted = ProcessCounters.flushes().isPresent() ? ProcessCounters::flushes : flushes;
        source = () -> new Counts(counted.get(), checkpoints.get(), ProcessCounters.writtenBytes());
    }

    /** Keeps the present counts, because the last iteration ends only after the engine has closed. */
    static void stopWatching() {
        Counts last = source.get();
        source = () -> last;
    }

    @Override
    public String getDescription() {
        return "Flushes, bytes written and checkpoints";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        before = source.get();
    }

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        List<ScalarResult> results = new ArrayList<>();
        // The first iteration includes the set-up.
        if (before == NONE) {
            return results;
        }
        Counts after = source.get();
        double operations = (double) result.getMetadata().getAllOps();
        long flushes = after.flushes.orElse(0) - before.flushes.orElse(0);
        if (flushes > 0) {
            results.add(new ScalarResult(PER_FLUSH, operations / flushes, "ops", AggregationPolicy.AVG));
        }
        double written = (after.writtenBytes - before.writtenBytes) / operations;
        results.add(new ScalarResult(WRITTEN, written, "B/op", AggregationPolicy.AVG));
        if (after.checkpoints.isPresent()) {
            double ended = (double) (after.checkpoints.getAsLong() - before.checkpoints.orElse(0));
            results.add(new ScalarResult(CHECKPOINTS, ended, "counts", AggregationPolicy.SUM));
        }
        return results;
    }
}
