package io.gangway.jmh.measure;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.report.Results;
import io.gangway.jmh.report.Results.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** One JMH benchmark on several engines, at several thread counts. */
public final class Comparison extends Throughput {
    /** JE's code takes much longer than the others' to reach its full speed. */
    private static final int JE_WARMUP_FACTOR = 3;

    private static final double JE_WARM_SECONDS = 15;

    /** A native engine has little to compile. */
    private static final double NATIVE_WARM_SECONDS = 3;

    private final String method;

    @Option(
            names = "--engines",
            split = ",",
            description = "The engines. ENGINE:METHOD runs another benchmark method on that one.")
    private List<String> engines;

    @Option(names = "--threads", split = ",", description = "The thread counts.")
    private List<Integer> threadCounts;

    @Option(names = "--keys", description = "The keys in the store.")
    private long keys = 1_000_000;

    @Option(names = "--value-bytes", description = "The size of a value.")
    private int valueBytes = Dataset.VALUE_BYTES;

    public Comparison(String method, String engines, Integer... threadCounts) {
        this.method = method;
        this.engines = List.of(engines.split(",", -1));
        this.threadCounts = List.of(threadCounts);
    }

    /** Changes the default to a simulated disk. */
    public Comparison onDisk(long flushMicros) {
        jvm.flushMicros = flushMicros;
        return this;
    }

    @Override
    protected List<Trial> trials() {
        Dataset data = new Dataset(keys, valueBytes);
        List<Trial> trials = new ArrayList<>();
        for (int threads : threadCounts) {
            for (String subject : engines) {
                String[] parts = subject.split(":", 2);
                Engine engine = Engine.named(parts[0]);
                if (engine != Engine.BARE || threads == 1) {
                    String chosen = parts.length == 2 ? parts[1] : method;
                    trials.add(new Trial(new Row(threads(threads), subject), () -> run(chosen, engine, data, threads)));
                }
            }
        }
        return trials;
    }

    /** A peer at less than half the best peer's rate cannot change a ratio, and runs only once. */
    @Override
    protected boolean repeats(Row row, Results results) {
        return !row.isPeer()
                || 2 * results.median(row, RATE) >= results.median(results.bestPeer(row.group(), RATE), RATE);
    }

    private double warmupOf(Engine engine) {
        if (engine == Engine.JE) {
            return Math.max(warmup, Math.min(JE_WARM_SECONDS, JE_WARMUP_FACTOR * warmup));
        }
        return engine.isNative() ? Math.min(NATIVE_WARM_SECONDS, warmup) : warmup;
    }

    private Map<String, Double> run(String chosen, Engine engine, Dataset data, int threads) throws Exception {
        // Loaded here, so that the load runs on the real disk and does not train the trial's compiler.
        workspace().template(engine, data);
        return fork(
                chosen,
                threads,
                warmupOf(engine),
                Map.of("engine", engine.toString(), "keys", "" + keys, "valueBytes", "" + valueBytes));
    }
}
