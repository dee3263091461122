package io.gangway.jmh.scenarios;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.measure.Scenario;
import io.gangway.jmh.report.Results;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;

/** A scenario with a row for each engine. */
abstract class EngineScenario extends Scenario {
    @Option(names = "--engines", split = ",", description = "The engines.")
    private List<String> engines = List.of("gangway", "rocksdb");

    @Option(names = "--keys", description = "The keys in the store.")
    long keys = 1_000_000;

    @Override
    protected List<Row> rows() {
        return engines.stream()
                .map(name -> new Row("", Engine.named(name).toString()))
                .toList();
    }

    /** Beside the two that a target names, each engine runs once. */
    @Override
    protected boolean repeats(Row row, Results results) {
        return !row.isPeer() || row.subject().equals("rocksdb");
    }

    /** Uses an engine briefly, so that loading its classes and native library is not timed. */
    void loadCode(Engine engine) throws Exception {
        Path directory = workspace().newDirectory();
        try (Database database = engine.open(directory, Settings.DEFAULT)) {
            new Dataset(1).write(database.session(), Dataset.Order.SORTED, 0);
        }
        Directories.delete(directory);
    }
}
