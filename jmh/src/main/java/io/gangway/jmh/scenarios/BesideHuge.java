package io.gangway.jmh.scenarios;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.Session;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.latency.Timeline;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The latency of small commits at a fixed rate, while another thread makes huge ones. */
public final class BesideHuge extends EngineScenario {
    private static final int THREADS = 16;

    @Option(names = "--rate", description = "Small commits a second.")
    private double rate = 1000;

    @Option(names = "--huge", description = "Uniform updates in a huge commit.")
    private int hugeKeys = 250_000;

    @Option(names = "--every", description = "Seconds between huge commits.")
    private double everySeconds = 4;

    @Option(names = "--seconds", description = "Seconds of measurement, after one huge commit of warm-up.")
    private double seconds = 16;

    @Override
    protected List<String> compared() {
        return List.of(Timeline.P99, Timeline.MAX);
    }

    @Override
    protected Path template(Row row) throws Exception {
        return workspace().template(Engine.named(row.subject()), new Dataset(keys));
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Dataset data = new Dataset(keys);
        try (Database database = Engine.named(row.subject()).open(directory, Settings.DEFAULT)) {
            database.primeLog();
            Session bulk = database.session();
            try (Load huge = new Load(1, 1 / everySeconds, () -> () -> bulk.putAll(data.randomBatch(hugeKeys)))) {
                Load small = new Load(THREADS, rate, () -> {
                    Session session = database.session();
                    return () -> session.put(data.randomKey(), data.randomValue());
                });
                Timeline.record(small, null, everySeconds, run -> run.seconds() >= seconds)
                        .reportLatency(figures);
                figures.put("huge commit ms", huge.take().getValueAtPercentile(50) / 1000.0);
            }
        }
    }
}
