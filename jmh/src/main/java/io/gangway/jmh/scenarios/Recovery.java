package io.gangway.jmh.scenarios;

import io.gangway.Options;
import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.data.ProcessCounters;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/**
 * Recovery of logs of different lengths. A writer with room for the whole log in its buffer dies without a checkpoint,
 * and a small JVM with the default options opens what it left.
 */
public final class Recovery extends Scenario {
    private static final String WRITER = "writer";
    private static final String PER_GIB = "s per GiB";
    private static final int BATCH = 100;

    @Option(names = "--log", split = ",", description = "The logs' lengths, in MiB.")
    private List<Long> lengths = List.of(100L, 1024L);

    @Option(names = "--keys", description = "The keys in the store, which the log updates uniformly.")
    private long keys = 1_000_000;

    public Recovery() {
        jvm.heap = "256m";
    }

    @Override
    protected List<String> compared() {
        return List.of(PER_GIB, Memory.PEAK);
    }

    @Override
    protected List<Row> rows() {
        return lengths.stream()
                .map(length -> new Row("MiB of log", length.toString()))
                .toList();
    }

    @Override
    protected Path template(Row row) throws Exception {
        Path loaded = workspace().template(Engine.GANGWAY, new Dataset(keys));
        return workspace().template(Engine.GANGWAY, "crashed-" + keys + "-" + row.subject(), directory -> {
            Directories.copy(loaded, directory);
            long heapMiB = 512 + 4 * Long.parseLong(row.subject());
            fork(new Row(WRITER, row.subject()), directory, List.of("-Xmx" + heapMiB + "m"));
        });
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) {
        long logBytes = Long.parseLong(row.subject()) << 20;
        Dataset data = new Dataset(keys);
        if (row.group().equals(WRITER)) {
            write(directory, data, logBytes);
            return;
        }
        long start = System.nanoTime();
        GangwayDatabase gangway = GangwayDatabase.open(directory, Options.builder());
        double seconds = secondsSince(start);
        data.check(keys, 0, gangway.get(Dataset.key(keys)));
        figures.put("recovery s", seconds);
        figures.put(PER_GIB, seconds * 1024 * ProcessCounters.MIB / logBytes);
        Memory.report(figures);
    }

    /** The last commit adds a key, which recovery must find. */
    private void write(Path directory, Dataset data, long logBytes) {
        Options.Builder withoutCheckpoints = GangwayDatabase.options(Settings.DEFAULT)
                .writeBufferBytes(Runtime.getRuntime().maxMemory() / 2)
                .maxLogBytes(32L << 30)
                .checkpointInterval(Duration.ofDays(1));
        GangwayDatabase gangway = GangwayDatabase.open(directory, withoutCheckpoints);
        long end = gangway.monitor().loggedBytes() + logBytes;
        while (gangway.monitor().loggedBytes() < end) {
            gangway.putAll(data.randomBatch(BATCH));
        }
        gangway.put(Dataset.key(keys), data.value(keys, 0));
        gangway.requireNoCheckpoint();
    }
}
