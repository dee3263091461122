package io.gangway.jmh.scenarios;

import io.gangway.engine.spi.Monitor;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Session;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import picocli.CommandLine.Option;
import site.ycsb.generator.ScrambledZipfianGenerator;

/**
 * One thread updates a store far larger than the write buffer, 1,000 keys to a durable commit. It warms up with half as
 * many updates as there are keys, measures as many as there are keys, and then reads at once.
 */
public final class BulkUpdates extends EngineScenario {
    private static final String RATE = "updates/s";
    private static final String BYTES = "bytes written each";
    private static final String GETS = "gets/s";
    private static final String SCANS = "scans/s";
    private static final int SCAN_LENGTH = 100;

    @Option(names = "--zipf", description = "Choose keys as YCSB's scrambled Zipfian does, and not uniformly.")
    private boolean zipf;

    @Option(names = "--buffer", description = "The write buffer, in MiB.")
    private int bufferMiB = Settings.DEFAULT.bufferMiB();

    @Option(names = "--read-seconds", description = "Seconds of gets, and of scans, after the updates.")
    private double readSeconds = 10;

    /** One read of a random key. */
    private interface Read {
        void from(byte[] key) throws Exception;
    }

    public BulkUpdates() {
        keys = 10_000_000;
        jvm.defaultToCloudDisk();
    }

    @Override
    protected List<String> compared() {
        return List.of(RATE, BYTES, GETS, SCANS);
    }

    @Override
    protected Path template(Row row) throws Exception {
        return workspace().template(Engine.named(row.subject()), new Dataset(keys));
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Dataset data = new Dataset(keys);
        Settings settings = new Settings(Settings.DEFAULT.cacheMiB(), bufferMiB, Settings.Goal.THROUGHPUT);
        // It is left open, because its last checkpoint is no part of the figures.
        Database database = Engine.named(row.subject()).open(directory, settings);
        Session session = database.session();
        Monitor monitor = database instanceof GangwayDatabase gangway ? gangway.monitor() : null;
        LongSupplier numbers = zipf ? new ScrambledZipfianGenerator(keys)::nextValue : data::randomNumber;
        update(session, data, numbers, keys / 2);

        long start = System.nanoTime();
        long written = ProcessCounters.writtenBytes();
        long pageBytes = monitor == null ? 0 : monitor.pageBytesWritten();
        long pageWrites = monitor == null ? 0 : monitor.pageWrites();
        update(session, data, numbers, keys);
        figures.put(RATE, keys / secondsSince(start));
        figures.put(BYTES, (ProcessCounters.writtenBytes() - written) / (double) keys);
        if (monitor != null) {
            figures.put(
                    "KiB in a page write",
                    (monitor.pageBytesWritten() - pageBytes) / 1024.0 / (monitor.pageWrites() - pageWrites));
            figures.put("files / data", (monitor.pageFileBytes() + monitor.logFileBytes()) / (double) data.bytes());
            figures.put("runs over a key", (double) monitor.runDepth());
        }
        Memory.report(figures);

        figures.put(GETS, rateOf(data, key -> Objects.requireNonNull(session.get(key))));
        figures.put(SCANS, rateOf(data, key -> session.scan(key, SCAN_LENGTH, (found, value) -> {})));
    }

    private static void update(Session session, Dataset data, LongSupplier numbers, long count) throws Exception {
        for (long done = 0; done < count; done += Dataset.BATCH) {
            List<Map.Entry<byte[], byte[]>> batch = new ArrayList<>(Dataset.BATCH);
            for (int i = 0; i < Dataset.BATCH; i++) {
                batch.add(Map.entry(Dataset.key(numbers.getAsLong()), data.randomValue()));
            }
            session.putAll(batch);
        }
    }

    private double rateOf(Dataset data, Read read) throws Exception {
        long start = System.nanoTime();
        long reads = 0;
        for (; secondsSince(start) < readSeconds; reads++) {
            read.from(data.randomKey());
        }
        return reads / secondsSince(start);
    }
}
