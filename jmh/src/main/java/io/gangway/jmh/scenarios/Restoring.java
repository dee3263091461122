package io.gangway.jmh.scenarios;

import io.gangway.Durability;
import io.gangway.Options;
import io.gangway.Restore;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Rolls a backup forward through archives of different lengths, in the same heap, and weighs a lone committer's
 * archive.
 */
public final class Restoring extends Scenario {
    private static final String WRITER = "writer";
    private static final String LONE = "lone commits";
    private static final String PER_GB = "s per GB";
    private static final int BATCH = 100;
    private static final int LONE_COMMITS = 20_000;

    @Option(names = "--archive", split = ",", description = "The archives' lengths, in MB.")
    private List<Long> lengths = List.of(1000L, 10_000L);

    @Option(names = "--keys", description = "The keys in the backup, which the archive updates uniformly.")
    private long keys = 1_000_000;

    public Restoring() {
        jvm.heap = "256m";
    }

    @Override
    protected List<String> compared() {
        return List.of(PER_GB, Memory.PEAK);
    }

    @Override
    protected List<Row> rows() {
        return Stream.concat(
                        lengths.stream().map(length -> new Row("MB of archive", length.toString())),
                        Stream.of(new Row(LONE, String.valueOf(LONE_COMMITS))))
                .toList();
    }

    @Override
    protected @Nullable Path template(Row row) throws Exception {
        if (row.group().equals(LONE)) {
            return null;
        }
        Path loaded = workspace().template(Engine.GANGWAY, new Dataset(keys));
        return workspace().template(Engine.GANGWAY, "archived-" + keys + "-" + row.subject(), directory -> {
            Directories.copy(loaded, directory.resolve("store"));
            fork(new Row(WRITER, row.subject()), directory, List.of("-Xmx2g"));
            Directories.delete(directory.resolve("store"));
        });
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        long amount = Long.parseLong(row.subject());
        Path archive = directory.resolve("archive");
        if (row.group().equals(WRITER)) {
            write(directory, amount * 1_000_000 / recordBytes(BATCH), BATCH, Durability.DEFERRED);
        } else if (row.group().equals(LONE)) {
            write(directory, amount, 1, Durability.SYNC);
            figures.put("archive / records", Directories.bytes(archive) / (double) (amount * recordBytes(1)));
        } else {
            long start = System.nanoTime();
            long position = Restore.of(directory.resolve("backup"), archive)
                    .into(directory.resolve("restored"))
                    .position();
            double seconds = secondsSince(start);
            if (position < amount * 1_000_000 / recordBytes(BATCH)) {
                throw new IllegalStateException("The restore ended early, at " + position);
            }
            figures.put("restore s", seconds);
            figures.put(PER_GB, seconds * 1e9 / Directories.bytes(archive));
            figures.put(Memory.PEAK, ProcessCounters.peakResidentMiB());
        }
    }

    /** A record has 9 bytes for its time, and 11 for each put beyond its key and value. */
    private static long recordBytes(int puts) {
        return 9 + puts * (11L + Dataset.KEY_BYTES + Dataset.VALUE_BYTES);
    }

    private void write(Path directory, long commits, int puts, Durability durability) {
        Dataset data = new Dataset(keys);
        try (Store store = Store.open(
                directory.resolve("store"),
                Options.builder().archive(directory.resolve("archive")).build())) {
            Table<byte[], byte[]> table = store.table("data");
            store.backup(directory.resolve("backup"));
            for (long i = 0; i < commits; i++) {
                store.update(
                        durability,
                        tx -> data.randomBatch(puts).forEach(entry -> tx.put(table, entry.getKey(), entry.getValue())));
            }
        }
    }
}
