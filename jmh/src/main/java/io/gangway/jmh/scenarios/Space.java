package io.gangway.jmh.scenarios;

import io.gangway.Snapshot;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import picocli.CommandLine.Option;

/** The size of the page files, as a multiple of the keys and values in them, through overwrites and compaction. */
public final class Space extends Scenario {
    private static final String PEAK = "peak files / data";

    /** Whether a snapshot stays open through the overwrites. */
    enum Held {
        NOTHING,
        SNAPSHOT
    }

    @Option(names = "--held", split = ",", description = "From ${COMPLETION-CANDIDATES}.")
    private List<Held> held = List.of(Held.values());

    @Option(names = "--keys", description = "The keys in the store.")
    private long keys = 1_000_000;

    @Option(names = "--passes", description = "How often every key is overwritten.")
    private int passes = 20;

    @Option(names = "--order", description = "The order of each pass: ${COMPLETION-CANDIDATES}.")
    private Dataset.Order order = Dataset.Order.RANDOM;

    @Override
    protected List<String> compared() {
        return List.of(PEAK);
    }

    @Override
    protected List<Row> rows() {
        return held.stream().map(what -> new Row("holding", what.name())).toList();
    }

    @Override
    protected Path template(Row row) throws Exception {
        return workspace().template(Engine.GANGWAY, new Dataset(keys));
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Dataset data = new Dataset(keys);
        try (GangwayDatabase gangway = GangwayDatabase.open(directory, GangwayDatabase.options(Settings.DEFAULT))) {
            figures.put("data MiB", data.bytes() / ProcessCounters.MIB);
            figures.put("loaded files / data", gangway.monitor().pageFileBytes() / (double) data.bytes());
            if (Held.valueOf(row.subject()) == Held.SNAPSHOT) {
                try (Snapshot snapshot = gangway.store().snapshot()) {
                    overwrite(gangway, data, figures);
                    LongStream.range(0, keys)
                            .forEach(i -> data.check(i, 0, snapshot.get(gangway.table(), Dataset.key(i))));
                }
            } else {
                overwrite(gangway, data, figures);
            }
            deleteNineInTen(gangway);
            long start = System.nanoTime();
            gangway.store().compact();
            figures.put("compact s", secondsSince(start));
            long left = new Dataset((keys + 9) / 10).bytes();
            figures.put("compacted files / data left", gangway.monitor().pageFileBytes() / (double) left);
            for (long number = 0; number < keys; number += 10) {
                data.check(number, passes, gangway.get(Dataset.key(number)));
            }
        }
    }

    private void overwrite(GangwayDatabase gangway, Dataset data, Map<String, Double> figures) throws Exception {
        long peak = 0;
        for (int pass = 1; pass <= passes; pass++) {
            data.write(gangway, order, pass);
            peak = Math.max(peak, gangway.monitor().pageFileBytes());
        }
        gangway.store().checkpoint();
        long files = gangway.monitor().pageFileBytes();
        figures.put(PEAK, Math.max(peak, files) / (double) data.bytes());
        figures.put("final files / data", files / (double) data.bytes());
        figures.put(
                "final files / live pages",
                files / (double) gangway.store().stats().liveBytes());
    }

    /** Leaves something in every leaf, which is the hardest case for compaction. */
    private void deleteNineInTen(GangwayDatabase gangway) {
        for (long start = 0; start < keys; start += Dataset.BATCH) {
            long from = start;
            gangway.store()
                    .update(tx -> LongStream.range(from, Math.min(keys, from + Dataset.BATCH))
                            .filter(number -> number % 10 != 0)
                            .forEach(number -> tx.delete(gangway.table(), Dataset.key(number))));
        }
    }
}
