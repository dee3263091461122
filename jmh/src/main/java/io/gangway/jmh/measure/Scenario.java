package io.gangway.jmh.measure;

import io.gangway.jmh.data.Directories;
import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.report.Results;
import io.gangway.jmh.report.Results.Row;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * A measurement whose trials are plain code. Each runs in a child JVM, which gets the same command line and its row,
 * so that it has its own heap, compiler and disk.
 */
public abstract class Scenario extends Measurement {
    @Option(names = "--trial", arity = "3", hidden = true)
    private List<String> trial = new ArrayList<>();

    protected Scenario() {
        rounds = 1;
    }

    protected abstract List<Row> rows();

    /** Returns the store that a row starts from a copy of, or null for an empty directory. Runs in the parent. */
    protected @Nullable Path template(Row row) throws Exception {
        return null;
    }

    /** Measures a row, and adds its figures to a map. Runs in the child, which ends abruptly afterwards. */
    protected abstract void run(Row row, Path directory, Map<String, Double> figures) throws Exception;

    @Override
    protected List<Trial> trials() {
        return rows().stream().map(row -> new Trial(row, () -> runOnCopy(row))).toList();
    }

    private Map<String, Double> runOnCopy(Row row) throws Exception {
        Path template = template(row);
        Path directory =
                template == null ? workspace().newDirectory() : workspace().copyOf(template);
        try {
            return fork(row, directory, List.of());
        } finally {
            Directories.delete(directory);
        }
    }

    /** Runs a row in a child JVM, with flags that override the usual ones. */
    protected Map<String, Double> fork(Row row, Path directory, List<String> flags) throws Exception {
        List<String> command =
                new ArrayList<>(List.of(jvm.executable(workspace()).toString()));
        command.addAll(jvm.flags(workspace()));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass()));
        command.addAll(arguments());

        command.addAll(List.of("--trial", row.group(), row.subject(), directory.toString()));
        Path log = workspace().root().resolve("trial.log");
        int status = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        if (status != 0) {
            throw new IllegalStateException("The trial of " + row.subject() + " failed:\n" + Files.readString(log));
        }
        Map<String, Double> figures = new LinkedHashMap<>();
        for (String line : Files.readAllLines(figuresFile(workspace()))) {
            String[] parts = line.split(" ", 2);
            figures.put(parts[1], Double.valueOf(parts[0]));
        }
        return figures;
    }

    private static Path figuresFile(Workspace workspace) {
        return workspace.root().resolve("trial.figures");
    }

    @Override
    public Results call() throws Exception {
        if (trial.isEmpty()) {
            return super.call();
        }
        Map<String, Double> figures = new LinkedHashMap<>();
        run(new Row(trial.get(0), trial.get(1)), Path.of(trial.get(2)), figures);
        Files.write(
                figuresFile(workspace()),
                figures.entrySet().stream()
                        .map(figure -> figure.getValue() + " " + figure.getKey())
                        .toList());
        return new Results(List.of());
    }

    /** Returns the seconds since a reading of {@link System#nanoTime}. */
    protected static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }
}
