package io.gangway.jmh.scenarios;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Session;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.latency.Load;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Option;

/** The time from opening a store, whose process died without closing it, to the first read. */
public final class Reopen extends EngineScenario {
    public static final String MILLIS = "reopen ms";

    private static final String WRITER = "writer";
    private static final int THREADS = 64;

    @Option(names = "--commits", description = "The commits to replay. They must fit in the write buffer.")
    private long commits = 250_000;

    public Reopen() {
        rounds = 3;
    }

    @Override
    protected List<String> compared() {
        return List.of(MILLIS);
    }

    @Override
    protected Path template(Row row) throws Exception {
        Engine engine = Engine.named(row.subject());
        Path loaded = workspace().template(engine, new Dataset(keys));
        return workspace().template(engine, "killed-" + keys + "-" + commits, directory -> {
            Directories.copy(loaded, directory);
            fork(new Row(WRITER, row.subject()), directory, List.of());
        });
    }

    @Override
    protected void run(Row row, Path directory, Map<String, Double> figures) throws Exception {
        Engine engine = Engine.named(row.subject());
        Dataset data = new Dataset(keys);
        if (row.group().equals(WRITER)) {
            write(engine.open(directory, Settings.DEFAULT), data);
            return;
        }
        loadCode(engine);
        long start = System.nanoTime();
        try (Database database = engine.open(directory, Settings.DEFAULT)) {
            data.check(keys, 0, database.session().get(Dataset.key(keys)));
            figures.put(MILLIS, 1000 * secondsSince(start));
        }
    }

    /** The last commit adds a key, which recovery must find. */
    private void write(Database database, Dataset data) throws Exception {
        AtomicLong left = new AtomicLong(commits - 1);
        Load.runAll(THREADS, () -> {
            Session session = database.session();
            while (left.getAndDecrement() > 0) {
                session.put(data.randomKey(), data.randomValue());
            }
        });
        database.session().put(Dataset.key(keys), data.value(keys, 0));
        if (database instanceof GangwayDatabase gangway) {
            gangway.requireNoCheckpoint();
        }
    }
}
