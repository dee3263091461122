package io.gangway.jmh.scenarios;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.Session;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** One thread updates a store far larger than the write buffer, uniformly, 1,000 keys to a durable commit. */
public final class BulkUpdates extends EngineScenario {
    private static final String RATE = "updates/s";

    @Option(names = "--warmup", description = "Seconds of warm-up, which should fill the write buffers.")
    private double warmup = 30;

    @Option(names = "--seconds", description = "Seconds of measurement.")
    private double seconds = 90;

    public BulkUpdates() {
        keys = 10_000_000;
        jvm.defaultToCloudDisk();
    }

    @Override
    protected List<String> compared() {
        return List.of(RATE);
    }

    @Override
    protected Path template(Row row) throws Exception {
        return workspace().template(Engine.named(row.subject()), new Dataset(keys));
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        // It is left open, because its last checkpoint would take long and is no part of the figures.
        Database database = Engine.named(row.subject()).open(directory, Settings.DEFAULT);
        Session session = database.session();
        update(session, warmup);
        long start = System.nanoTime();
        long written = ProcessCounters.writtenBytes();
        double updates = (double) update(session, seconds);
        figures.put(RATE, updates / secondsSince(start));
        figures.put("bytes written each", (ProcessCounters.writtenBytes() - written) / updates);
    }

    /** Returns how many keys were updated. */
    private long update(Session session, double forSeconds) throws Exception {
        Dataset data = new Dataset(keys);
        long updates = 0;
        for (long start = System.nanoTime(); secondsSince(start) < forSeconds; updates += Dataset.BATCH) {
            session.putAll(data.randomBatch(Dataset.BATCH));
        }
        return updates;
    }
}
