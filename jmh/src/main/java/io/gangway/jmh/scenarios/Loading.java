package io.gangway.jmh.scenarios;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One thread loads an empty store in random order, 1,000 keys to a durable commit. */
public final class Loading extends EngineScenario {
    public static final String SECONDS = "load s";
    public static final String SIZE = "files / data";

    private static final String TOTAL = "with close s";

    public Loading() {
        rounds = 3;
    }

    @Override
    protected List<String> compared() {
        return List.of(SECONDS, TOTAL);
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Engine engine = Engine.named(row.subject());
        Dataset data = new Dataset(keys);
        loadCode(engine);
        long began = System.nanoTime();
        long start = began;
        try (Database database = engine.open(directory, Settings.DEFAULT)) {
            data.write(database.session(), Dataset.Order.RANDOM, 0);
            figures.put(SECONDS, secondsSince(start));
            start = System.nanoTime();
        }
        figures.put("close s", secondsSince(start));
        figures.put(TOTAL, secondsSince(began));
        figures.put(SIZE, Directories.bytes(directory) / (double) data.bytes());
    }
}
