package io.gangway.jmh.benchmarks;

import io.gangway.engine.spi.Monitor;
import io.gangway.io.WaitEvent;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Session;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.latency.Timeline;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The latency of uniform updates, while an engine does its background writes. */
@SuppressWarnings("NullAway.Init")
public class CheckpointBenchmark extends LatencyBenchmark {
    private static final int OVERLOAD_BATCH = 100;
    private static final int HUGE_BATCH = 250_000;
    private static final double HUGE_EVERY_SECONDS = 4;

    @Param({"gangway", "rocksdb"})
    public String engine;

    @Param("2000000")
    public long keys;

    /** Commits a second. */
    @Param("10000")
    public double rate;

    /** The most commits under way at once. */
    @Param("64")
    public int threads;

    @Param("5")
    public double warmupSeconds;

    @Param("110")
    public double seconds;

    private Dataset data;
    private Path directory;
    private Database database;

    /** What an overloaded store needs in order to keep up. The first two are zero for a peer. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Strain {
        public double heldBackPercent;
        public double peakLogMiB;
        public double liveHeapMiB;
    }

    /** The median time of a huge commit. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Huge {
        public double hugeCommitMillis;
    }

    @Setup
    public void copy() throws Exception {
        Workspace workspace = Workspace.fromProperty();
        data = new Dataset(keys);
        directory = workspace.copyOf(workspace.template(Engine.named(engine), data));
    }

    private @Nullable Monitor open(Settings.Goal goal) throws Exception {
        database = Engine.named(engine).open(directory, Settings.DEFAULT.aimingAt(goal));
        database.primeLog();
        return database instanceof GangwayDatabase gangway ? gangway.monitor() : null;
    }

    private Load singleUpdates() throws Exception {
        return new Load(threads, rate, () -> {
            Session session = database.session();
            return () -> session.put(data.randomKey(), data.randomValue());
        });
    }

    private Load batches(int writers, double perSecond, int size) throws Exception {
        return new Load(writers, perSecond, () -> {
            Session session = database.session();
            return () -> session.putAll(data.randomBatch(size));
        });
    }

    /** Commits of one update, at the rate. */
    @Benchmark
    public void latency(Latencies latencies, Checkpoints checkpoints) throws Exception {
        Monitor monitor = open(Settings.Goal.LATENCY);
        Timeline timeline = Timeline.record(singleUpdates(), monitor, warmupSeconds, run -> run.seconds() >= seconds);
        latencies.report(timeline, "latency-" + engine);
        checkpoints.report(timeline);
    }

    /** Commits of 100 updates, without a pause and whatever the rate, each timed from its call. */
    @Benchmark
    public void overload(Latencies latencies, Checkpoints checkpoints, Strain strain) throws Exception {
        Monitor monitor = open(Settings.Goal.THROUGHPUT);
        Timeline timeline = Timeline.record(batches(threads, 0, OVERLOAD_BATCH), monitor, warmupSeconds, run -> {
            if (monitor != null) {
                strain.peakLogMiB = Math.max(strain.peakLogMiB, monitor.logFileBytes() / ProcessCounters.MIB);
            }
            return run.seconds() >= seconds;
        });
        latencies.report(timeline, "overload-" + engine);
        checkpoints.report(timeline);
        if (monitor != null) {
            double heldSeconds = monitor.waits().nanos(WaitEvent.BACK_PRESSURE) / 1e9;
            strain.heldBackPercent = 100 * heldSeconds / threads / (warmupSeconds + timeline.seconds());
        }
        strain.liveHeapMiB = ProcessCounters.liveHeapMiB();
    }

    /** Commits of one update, at the rate, while another thread commits 250,000 every 4 s. */
    @Benchmark
    public void besideHuge(Latencies latencies, Huge huge) throws Exception {
        Monitor monitor = open(Settings.Goal.THROUGHPUT);
        try (Load bulk = batches(1, 1 / HUGE_EVERY_SECONDS, HUGE_BATCH)) {
            Timeline timeline =
                    Timeline.record(singleUpdates(), monitor, warmupSeconds, run -> run.seconds() >= seconds);
            latencies.report(timeline, "beside-huge-" + engine);
            huge.hugeCommitMillis = bulk.take().getValueAtPercentile(50) / 1000.0;
        }
    }

    @TearDown
    public void close() throws Exception {
        database.close();
        Directories.delete(directory);
    }
}
