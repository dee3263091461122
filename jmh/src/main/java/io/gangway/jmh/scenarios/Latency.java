package io.gangway.jmh.scenarios;

import io.gangway.Options;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Session;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.latency.LatencyChart;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.latency.Timeline;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import picocli.CommandLine.Option;

/** Uniform updates at a fixed rate: Gangway through its checkpoints, Gangway with none, and peers. */
public final class Latency extends Scenario {
    private static final String CONTROL = "no-checkpoint";

    @Option(names = "--engines", split = ",", description = "The engines, and " + CONTROL + " for the control.")
    private List<String> engines = List.of("gangway", CONTROL, "rocksdb");

    @Option(names = "--keys", description = "The keys in the store.")
    private long keys = 2_000_000;

    @Option(names = "--rate", description = "Updates a second.")
    private double rate = 10_000;

    @Option(names = "--threads", description = "The most updates under way at once.")
    private int threads = 128;

    @Option(names = "--buffer", description = "Every engine's write buffer, in MiB.")
    private int bufferMiB = Settings.DEFAULT.bufferMiB();

    @Option(names = "--warmup", description = "Seconds of warm-up.")
    private double warmup = 5;

    @Option(names = "--checkpoints", description = "Gangway runs until this many have ended, and peers for as long.")
    private int checkpoints = 3;

    @Option(names = "--seconds", description = "The shortest run, and the length of the control.")
    private double seconds = 30;

    @Option(names = "--gangway-seconds", hidden = true)
    private double gangwaySeconds;

    public Latency() {
        jvm.defaultToCloudDisk();
    }

    @Override
    protected List<String> compared() {
        return List.of(Timeline.P99, Timeline.P999);
    }

    @Override
    protected List<Row> rows() {
        return engines.stream().map(engine -> new Row("", engine)).toList();
    }

    private static Engine engine(Row row) {
        return row.subject().equals(CONTROL) ? Engine.GANGWAY : Engine.named(row.subject());
    }

    @Override
    protected Path template(Row row) throws Exception {
        return workspace().template(engine(row), new Dataset(keys));
    }

    @Override
    protected void measured(Row row, Map<String, Double> figures) {
        if (row.subject().equals(Engine.GANGWAY.toString())) {
            gangwaySeconds = figures.getOrDefault(Timeline.SECONDS, 0.0);
        }
    }

    @Override
    protected List<String> extraArguments(Row row) {
        return List.of("--gangway-seconds=" + gangwaySeconds);
    }

    /** Returns options under which no checkpoint falls due, for as long as the heap lasts. */
    static Options.Builder withoutCheckpoints() {
        return GangwayDatabase.options(Settings.DEFAULT)
                .writeBufferBytes(Runtime.getRuntime().maxMemory() / 2)
                .maxLogBytes(32L << 30)
                .checkpointInterval(Duration.ofDays(1));
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        boolean control = row.subject().equals(CONTROL);
        Dataset data = new Dataset(keys);
        Database database = control
                ? GangwayDatabase.open(directory, withoutCheckpoints())
                : engine(row)
                        .open(directory, new Settings(Settings.DEFAULT.cacheMiB(), bufferMiB, Settings.Goal.LATENCY));
        database.primeLog();
        Load load = new Load(threads, rate, () -> {
            Session session = database.session();
            return () -> session.put(data.randomKey(), data.randomValue());
        });
        Timeline timeline;
        if (database instanceof GangwayDatabase gangway) {
            Predicate<Timeline> done = run -> run.seconds() >= seconds && (control || run.checkpoints() >= checkpoints);
            timeline = Timeline.record(load, gangway.monitor(), warmup, done);
            if (control) {
                gangway.requireNoCheckpoint();
            }
            timeline.reportLatency(figures);
            timeline.reportCheckpoints(figures);
            timeline.reportLog(figures);
        } else {
            timeline = Timeline.record(load, null, warmup, run -> run.seconds() >= Math.max(seconds, gangwaySeconds));
            timeline.reportLatency(figures);
            database.close();
        }
        save(
                "-" + row.subject() + ".svg",
                LatencyChart.draw(row.subject() + ": " + Math.round(rate) + " updates/s", timeline));
    }
}
