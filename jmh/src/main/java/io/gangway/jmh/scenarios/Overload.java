package io.gangway.jmh.scenarios;

import io.gangway.io.WaitEvent;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.latency.LatencyChart;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.latency.Timeline;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Writers that never pause, on a disk that cannot keep up with them. */
public final class Overload extends Scenario {
    @Option(names = "--keys", description = "The keys in the store.")
    private long keys = 2_000_000;

    @Option(names = "--threads", description = "The writers.")
    private int threads = 16;

    @Option(names = "--batch", description = "Uniform updates in a commit.")
    private int batch = 100;

    @Option(names = "--seconds", description = "Seconds of measurement.")
    private double seconds = 30;

    public Overload() {
        jvm.defaultToCloudDisk();
        jvm.heap = "512m";
    }

    @Override
    protected List<String> compared() {
        return List.of(Timeline.MAX);
    }

    @Override
    protected List<Row> rows() {
        return List.of(new Row("", "gangway"));
    }

    @Override
    protected Path template(Row row) throws Exception {
        return workspace().template(Engine.GANGWAY, new Dataset(keys));
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Dataset data = new Dataset(keys);
        GangwayDatabase gangway = GangwayDatabase.open(directory, GangwayDatabase.options(Settings.DEFAULT));
        DoubleSummaryStatistics logMiB = new DoubleSummaryStatistics();
        Load load = new Load(threads, 0, () -> () -> gangway.putAll(data.randomBatch(batch)));
        Timeline timeline = Timeline.record(load, gangway.monitor(), 0, run -> {
            logMiB.accept(gangway.monitor().logFileBytes() / ProcessCounters.MIB);
            return run.seconds() >= seconds;
        });
        timeline.reportLatency(figures);
        timeline.reportCheckpoints(figures);
        double heldSeconds = gangway.monitor().waits().nanos(WaitEvent.BACK_PRESSURE) / 1e9;
        figures.put("% of time held back", 100 * heldSeconds / threads / timeline.seconds());
        figures.put("peak log MiB", logMiB.getMax());
        Memory.report(figures);
        save("-timeline.svg", LatencyChart.draw("Overload: " + threads + " writers of " + batch + " keys", timeline));
    }
}
