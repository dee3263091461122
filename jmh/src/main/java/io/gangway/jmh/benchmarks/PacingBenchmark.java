package io.gangway.jmh.benchmarks;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.checkpoint.Pacing;
import io.gangway.engine.admin.Admin;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.latency.Neighbour;
import io.gangway.jmh.latency.Timeline;
import io.gangway.jmh.orderentry.OrderEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The order-entry mix at a fixed rate, under a pacing, on a disk that may be shared. Checkpoints start by time, so
 * every pacing has the same deadline.
 */
@SuppressWarnings("NullAway.Init")
public class PacingBenchmark extends LatencyBenchmark {
    private static final int WAREHOUSES = 4;

    /** Who else uses the disk. */
    public enum Sharing {
        /** Nobody. */
        ALONE,
        /** A {@link Neighbour}. */
        NEIGHBOUR,
        /** Other stores: each warehouse has its own, and all checkpoint at once. */
        STORES;

        int stores() {
            return this == STORES ? WAREHOUSES : 1;
        }

        OrderEntry.Scale scale() {
            return OrderEntry.Scale.standard(WAREHOUSES / stores());
        }

        /** Returns the loaded store that each one is a copy of. */
        public Path template(Workspace workspace) throws Exception {
            return workspace.template(Engine.GANGWAY, "orders-" + scale().warehouses(), directory -> {
                try (Store store = Store.open(directory)) {
                    new OrderEntry(store, scale()).populate();
                }
            });
        }
    }

    /** One of adaptive, adaptive-THRESHOLD_MS-RATIO, fixed-MS and none. So fixed-0 is slices alone. */
    @Param({"adaptive", "fixed-0", "fixed-5"})
    public String pacing;

    @Param
    public Sharing sharing;

    /** What the neighbour writes before each sync. */
    @Param("1024")
    public int neighbourKiB;

    /** Transactions a second, in all stores together. */
    @Param("1000")
    public double rate;

    /** The most transactions under way at once. */
    @Param("64")
    public int threads;

    @Param("8")
    public int intervalSeconds;

    @Param("15")
    public double warmupSeconds;

    @Param("17")
    public double seconds;

    private final List<Store> stores = new ArrayList<>();
    private final List<OrderEntry> workloads = new ArrayList<>();
    private Path root;

    /** What the neighbour saw of its syncs; zero without one. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class NeighbourLatencies {
        public double neighbourMeanMillis;
        public double neighbourP99Millis;
    }

    private static Pacing pacing(String name) {
        String[] parts = name.split("-", -1);
        return switch (parts[0] + "/" + parts.length) {
            case "none/1" -> Pacing.none();
            case "fixed/2" -> Pacing.fixed(Duration.ofMillis(Long.parseLong(parts[1])));
            case "adaptive/1" -> Pacing.adaptive();
            case "adaptive/3" ->
                Pacing.adaptive(Duration.ofMillis(Long.parseLong(parts[1])), Double.parseDouble(parts[2]));
            default -> throw new IllegalArgumentException("No pacing is named '" + name + "'");
        };
    }

    @Setup
    public void open() throws Exception {
        Options options = Options.builder()
                .checkpointPacing(pacing(pacing))
                .checkpointInterval(Duration.ofSeconds(intervalSeconds))
                .build();
        Workspace workspace = Workspace.fromProperty();
        Path template = sharing.template(workspace);
        root = workspace.newDirectory();
        for (int i = 0; i < sharing.stores(); i++) {
            Store store = Store.open(new Workspace(root).copyOf(template), options);
            stores.add(store);
            workloads.add(new OrderEntry(store, sharing.scale()));
        }
    }

    @Benchmark
    public void pacing(Latencies latencies, Checkpoints checkpoints, NeighbourLatencies neighbours) throws Exception {
        try (Neighbour neighbour = sharing == Sharing.NEIGHBOUR
                ? new Neighbour(root.resolve("neighbour"), neighbourKiB << 10, warmupSeconds)
                : null) {
            Load load = new Load(threads, rate, () -> this::runOne);
            Timeline timeline = Timeline.record(
                    load, Admin.of(stores.get(0)).monitor(), warmupSeconds, run -> run.seconds() >= seconds);
            latencies.report(timeline, "pacing-" + sharing.name().toLowerCase(Locale.ROOT) + "-" + pacing);
            checkpoints.report(timeline);
            if (neighbour != null) {
                Histogram micros = neighbour.take();
                neighbours.neighbourMeanMillis = micros.getMean() / 1000;
                neighbours.neighbourP99Millis = micros.getValueAtPercentile(99) / 1000.0;
            }
        }
    }

    private void runOne() {
        workloads.get(ThreadLocalRandom.current().nextInt(workloads.size())).runOne();
    }

    @TearDown
    public void close() throws IOException {
        workloads.forEach(OrderEntry::check);
        stores.forEach(Store::close);
        Directories.delete(root);
    }
}
