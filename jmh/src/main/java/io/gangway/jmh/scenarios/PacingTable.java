package io.gangway.jmh.scenarios;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.checkpoint.Pacing;
import io.gangway.engine.admin.Admin;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.latency.LatencyChart;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.latency.Timeline;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.orderentry.OrderEntry;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The order-entry mix at a fixed rate, under each pacing. Checkpoints start by time, so all have the same deadline. */
public final class PacingTable extends Scenario {
    private static final String FILES = " MiB files";

    @Option(
            names = "--pacings",
            split = ",",
            description = "From adaptive, adaptive-THRESHOLD_MS-RATIO, fixed-MS and none. fixed-0 is slicing alone.")
    private List<String> pacings = List.of("adaptive", "fixed-10", "fixed-0", "none");

    @Option(names = "--page-files", split = ",", description = "The page files' sizes, in MiB.")
    private List<Integer> pageFiles = List.of(256, 16);

    @Option(names = "--warehouses", description = "The scale; a warehouse is about 80 MB.")
    private int warehouses = 4;

    @Option(names = "--rate", description = "Transactions a second; 0 is as many as the threads can do.")
    private double rate = 1000;

    @Option(names = "--threads", description = "The most transactions under way at once.")
    private int threads = 32;

    @Option(names = "--interval", description = "Seconds between checkpoints.")
    private int interval = 8;

    @Option(names = "--warmup", description = "Seconds of warm-up.")
    private double warmup = 7;

    @Option(names = "--checkpoints", description = "A trial runs until this many have ended.")
    private int checkpoints = 3;

    public PacingTable() {
        jvm.defaultToCloudDisk();
    }

    @Override
    protected List<String> compared() {
        return List.of(Timeline.P99);
    }

    @Override
    protected List<Row> rows() {
        pacings.forEach(PacingTable::pacing);
        return pageFiles.stream()
                .flatMap(size -> pacings.stream().map(pacing -> new Row(size + FILES, pacing)))
                .toList();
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

    private static long fileMiB(Row row) {
        return Long.parseLong(row.group().replace(FILES, ""));
    }

    @Override
    protected Path template(Row row) throws Exception {
        return workspace().template(Engine.GANGWAY, "orders-" + warehouses + "-" + fileMiB(row), directory -> {
            Admin.create(directory, fileMiB(row) << 20);
            try (Store store = Store.open(directory)) {
                new OrderEntry(store, OrderEntry.Scale.standard(warehouses)).populate();
            }
        });
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Options options = Options.builder()
                .checkpointPacing(pacing(row.subject()))
                .checkpointInterval(Duration.ofSeconds(interval))
                .build();
        Store store = Store.open(directory, options);
        OrderEntry workload = new OrderEntry(store, OrderEntry.Scale.standard(warehouses));
        Load load = new Load(threads, rate, () -> workload::runOne);
        Timeline timeline =
                Timeline.record(load, Admin.of(store).monitor(), warmup, run -> run.checkpoints() >= checkpoints);
        workload.check();
        timeline.reportLatency(figures);
        timeline.reportCheckpoints(figures);
        String title = "Order entry: " + row.subject() + ", " + row.group();
        save("-" + row.subject() + "-" + fileMiB(row) + ".svg", LatencyChart.draw(title, timeline));
    }
}
