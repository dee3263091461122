package io.gangway.jmh.benchmarks;

import io.gangway.checkpoint.policy.Report;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.latency.LatencyChart;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.latency.Timeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A benchmark whose one operation is a whole run of requests at a fixed rate, and whose results are counters.
 *
 * <p>JMH's own sampling times a call from its start, so a stall would count once, and not against every request that
 * it delays. Hence a {@link Load} issues the requests. JMH adds counters up, so use one fork and one iteration.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
public abstract class LatencyBenchmark extends Defaults {
    /** The system property that names the file for the chart, in place of one in the results' directory. */
    public static final String CHART_PROPERTY = "gangway.benchmarks.chart";

    /** What the clients saw. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Latencies {
        public double requestsPerSecond;
        public double meanMillis;
        public double p90Millis;
        public double p99Millis;
        public double p999Millis;
        public double maxMillis;

        /** The most time that the garbage collector took in one window of the timeline. */
        public double maxGcMillis;

        void report(Timeline timeline, String title) throws IOException {
            requestsPerSecond = timeline.requests() / timeline.seconds();
            meanMillis = timeline.meanMillis();
            p90Millis = timeline.millisAt(90);
            p99Millis = timeline.millisAt(99);
            p999Millis = timeline.millisAt(99.9);
            maxMillis = timeline.millisAt(100);
            maxGcMillis = (double) timeline.mostCollectionMillis();
            Path chart = Path.of(System.getProperty(
                    CHART_PROPERTY,
                    Workspace.CODE.resolveSibling("results/" + title + ".svg").toString()));
            Files.createDirectories(chart.toAbsolutePath().getParent());
            Files.writeString(chart, LatencyChart.draw(title, timeline));
        }
    }

    /** The checkpoints that ended during the run: their number, and their means. All are zero for a peer. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Checkpoints {
        public double checkpoints;
        public double checkpointSeconds;
        public double checkpointMiB;
        public double longestSyncMillis;

        void report(Timeline timeline) {
            checkpoints = timeline.checkpoints();
            checkpointSeconds = timeline.mean(Report::durationNanos) / 1e9;
            checkpointMiB = timeline.mean(Report::bytes) / ProcessCounters.MIB;
            longestSyncMillis = timeline.mean(Report::longestSyncNanos) / 1e6;
        }
    }
}
