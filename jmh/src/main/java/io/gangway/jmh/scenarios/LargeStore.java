package io.gangway.jmh.scenarios;

import io.gangway.Cursor;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Loads a store far larger than the heap, reopens it, and compares every entry. */
public final class LargeStore extends Scenario {
    private static final int GETS = 100_000;

    @Option(names = "--megabytes", description = "The size of the keys and values.")
    private long megabytes = 2048;

    @Option(names = "--value-bytes", description = "The size of a value.")
    private int valueBytes = Dataset.VALUE_BYTES;

    @Option(names = "--cache", description = "The cache, in MiB.")
    private long cacheMiB = 64;

    @Option(names = "--order", description = "The order of the load: ${COMPLETION-CANDIDATES}.")
    private Dataset.Order order = Dataset.Order.SORTED;

    public LargeStore() {
        jvm.heap = "256m";
    }

    @Override
    protected List<String> compared() {
        return List.of("load s");
    }

    @Override
    protected List<Row> rows() {
        return List.of(new Row("", "-Xmx" + jvm.heap));
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Dataset data = new Dataset(megabytes * 1_000_000 / (Dataset.KEY_BYTES + valueBytes), valueBytes);
        Options.Builder options = Options.builder().cacheBytes(cacheMiB << 20);
        figures.put("keys", (double) data.keys());
        long start = System.nanoTime();
        try (GangwayDatabase gangway = GangwayDatabase.open(directory, options)) {
            data.write(gangway, order, 0);
        }
        figures.put("load s", secondsSince(start));
        figures.put("files / data", Directories.bytes(directory) / (double) data.bytes());
        try (GangwayDatabase gangway = GangwayDatabase.open(directory, options)) {
            start = System.nanoTime();
            compareAll(gangway, data);
            figures.put("read back s", secondsSince(start));
            start = System.nanoTime();
            for (int i = 0; i < GETS; i++) {
                long number = data.randomNumber();
                data.check(number, 0, gangway.get(Dataset.key(number)));
            }
            figures.put("gets/s", GETS / secondsSince(start));
            Memory.report(figures);
        }
    }

    private static void compareAll(GangwayDatabase gangway, Dataset data) {
        long number = 0;
        try (Cursor<byte[], byte[]> cursor = gangway.store().scan(gangway.table(), Range.all())) {
            for (; cursor.next(); number++) {
                data.check(number, 0, Arrays.equals(cursor.key(), Dataset.key(number)) ? cursor.value() : null);
            }
        }
        if (number != data.keys()) {
            throw new IllegalStateException("Read " + number + " entries of " + data.keys());
        }
    }
}
