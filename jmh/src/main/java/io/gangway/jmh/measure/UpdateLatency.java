package io.gangway.jmh.measure;

import io.gangway.jmh.benchmarks.CheckpointBenchmark;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.report.Results.Row;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** One method of {@link CheckpointBenchmark} on several engines. */
public final class UpdateLatency extends Latency {
    private final String method;

    @Option(names = "--engines", split = ",", description = "The engines.")
    private List<String> engines = List.of("gangway", "rocksdb");

    @Option(names = "--keys", description = "The keys in the store.")
    private long keys = 2_000_000;

    private UpdateLatency(String method, double rate, double warmup, double seconds) {
        super(rate, warmup, seconds);
        this.method = method;
    }

    public static UpdateLatency throughCheckpoints() {
        return new UpdateLatency("latency", 10_000, 5, 110);
    }

    public static UpdateLatency underOverload() {
        UpdateLatency measurement = new UpdateLatency("overload", 0, 0, 30);
        measurement.threads = 16;
        measurement.engines = List.of("gangway");
        measurement.jvm.heap = "512m";
        return measurement;
    }

    public static UpdateLatency besideHuge() {
        UpdateLatency measurement = new UpdateLatency("besideHuge", 1000, 4, 16);
        measurement.threads = 16;
        measurement.keys = 1_000_000;
        measurement.jvm.flushMicros = -1;
        return measurement;
    }

    @Override
    protected List<Trial> trials() {
        return engines.stream().map(Engine::named).map(this::trial).toList();
    }

    private Trial trial(Engine engine) {
        Row row = new Row("", engine.toString());
        return new Trial(row, () -> {
            // It is loaded here, so that the load runs on the real disk and does not train the trial's compiler.
            workspace().template(engine, new Dataset(keys));
            return run(method, row, Map.of("engine", "" + engine, "keys", "" + keys));
        });
    }
}
