package io.gangway.jmh.measure;

import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.report.BarChart;
import io.gangway.jmh.report.Results;
import io.gangway.jmh.report.Results.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * A command that runs each of its trials once a round, so that drift in the machine falls on all alike, and reports
 * the medians.
 */
@Command(mixinStandardHelpOptions = true, showDefaultValues = true, usageHelpWidth = 110)
public abstract class Measurement implements Callable<Results> {
    @Option(names = "--rounds", description = "How often each trial runs.")
    protected int rounds = 3;

    @Option(names = "--dir", description = "Where the stores go, on the disk to measure.")
    private Path directory = Workspace.fromProperty().root();

    @Option(names = "--out", description = "Where the table and the charts go.")
    private Path out = Workspace.CODE.resolveSibling("results");

    @Option(names = "--name", description = "The name of those files, if not the command's.")
    private @Nullable String name;

    @Mixin
    protected Jvm jvm = new Jvm();

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    /** What gives one row its figures. */
    public record Trial(Row row, Callable<Map<String, Double>> figures) {}

    protected abstract List<Trial> trials();

    /** Returns the figures to give as ratios. The first is also drawn. */
    protected abstract List<String> compared();

    /** Says whether a trial is worth repeating, given the rounds so far. */
    protected boolean repeats(Row row, Results results) {
        return true;
    }

    protected Workspace workspace() {
        return new Workspace(directory.toAbsolutePath());
    }

    /** Returns the command's name and options, as they were typed. */
    protected List<String> arguments() {
        return spec.commandLine().getParseResult().originalArgs();
    }

    /** Returns the class of the program that this is a subcommand of. */
    String mainClass() {
        return spec.root().userObject().getClass().getName();
    }

    /** Writes a result file, whose name ends in a suffix. */
    private void save(String suffix, String text) throws IOException {
        Files.writeString(resultFile(suffix), text);
    }

    Path resultFile(String suffix) throws IOException {
        return Files.createDirectories(out).resolve(title() + suffix).toAbsolutePath();
    }

    private String title() {
        return name == null ? spec.name() : name;
    }

    @Override
    public Results call() throws Exception {
        if (rounds < 1) {
            throw new IllegalArgumentException("--rounds must be at least 1");
        }
        long start = System.nanoTime();
        Results results = new Results(compared());
        List<Trial> trials = trials();
        for (int round = 1; round <= rounds; round++) {
            for (Trial trial : trials) {
                if (round > 1 && !repeats(trial.row, results)) {
                    continue;
                }
                Map<String, Double> figures = trial.figures.call();
                results.add(trial.row, figures);
                List<String> shown = new ArrayList<>();
                figures.forEach((figure, value) -> shown.add(figure + " " + Results.number(value)));
                System.err.println("  round " + round + ", " + (trial.row.group() + " " + trial.row.subject()).strip()
                        + ": " + String.join("; ", shown));
            }
        }
        String report = "`jmh/run " + String.join(" ", arguments()) + "`: " + jvm.describeDisk() + ", " + rounds
                + (rounds == 1 ? " round, " : " rounds, ") + Math.round((System.nanoTime() - start) / 1e9) + " s\n\n"
                + results.markdown();
        System.out.println(report);
        save(".md", report);
        save(".svg", BarChart.draw(title(), results, compared().get(0)));
        return results;
    }
}
