package io.gangway.cli.command;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.cli.cleanup.Cleanup;
import io.gangway.cli.measure.Jvm;
import io.gangway.cli.measure.Trial;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "probe",
        description = {
            "Measure each sync method on a disk, and recommend one.",
            "Works in stores of its own beneath DIR, and deletes them afterwards."
        })
final class ProbeCommand extends ReportAction {
    /** Flash takes longer than this to program a page, so a faster flush stopped in some memory. */
    private static final double SUSPECT_MILLIS = 0.1;

    /** Short trials are noisy, so a rival must beat the default clearly. */
    private static final double MARGIN = 1.15;

    /** One method's figures; {@code actual} differs after a fallback. */
    record Measured(
            SyncMethod method, String actual, double flushMillis, double alone, double together, double perFlush) {
        double score() {
            return Math.sqrt(alone * together) * (method == SyncMethod.FDATASYNC ? MARGIN : 1);
        }
    }

    @Parameters(index = "0", paramLabel = "DIR", description = "A directory on the disk to measure.")
    Path directory = Path.of("");

    @Option(
            names = {"-c", "--clients"},
            paramLabel = "N",
            description = "Threads that commit together; default 32.")
    int clients = 32;

    @Option(
            names = {"-d", "--duration"},
            paramLabel = "TIME",
            description = "Of each of the 8 trials; default 1s.")
    Duration duration = Duration.ofSeconds(1);

    private String fileSystem = "";

    @Override
    Fields report(Terminal terminal) throws Exception {
        requireRange("--clients", clients, 1, Trial.MAX_CLIENTS);
        // Otherwise the first method would pay for the compiler.
        Progress.during(terminal, "Warming up", () -> measure(SyncMethod.FDATASYNC));
        List<Measured> all = new ArrayList<>();
        for (SyncMethod method : SyncMethod.values()) {
            all.add(Progress.during(terminal, "Measuring " + method, () -> measure(method)));
        }
        return new Fields()
                .with("fileSystem", fileSystem)
                .with("clients", clients)
                .with("recommended", recommend(all).name())
                .with("methods", all.stream().map(ProbeCommand::row).toList())
                .with("warnings", warnings(fileSystem, all));
    }

    private Measured measure(SyncMethod method) throws IOException, InterruptedException {
        try (Cleanup cleanup = new Cleanup()) {
            Store store = cleanup.scratchStore(
                    directory, Options.builder().syncMethod(method).build());
            fileSystem = Files.getFileStore(directory).type();
            Table<Integer, Long> table = store.table("probe", Codecs.INT, Codecs.LONG);
            Runnable commit = () -> store.put(table, ThreadLocalRandom.current().nextInt(1 << 16), 0L);
            Trial alone = Trial.run(store, 1, duration, commit);
            Trial together = Trial.run(store, clients, duration, commit);
            return new Measured(
                    method,
                    Jvm.beanOf(store).getSyncMethod(),
                    alone.after().flushMillis(alone.before()),
                    alone.perSecond(),
                    together.perSecond(),
                    together.after().commitsPerFlush(together.before()));
        }
    }

    static SyncMethod recommend(List<Measured> all) {
        return all.stream()
                .filter(measured -> measured.actual.equals(measured.method.name()))
                .max(Comparator.comparingDouble(Measured::score))
                .orElseThrow()
                .method;
    }

    static List<String> warnings(String fileSystem, List<Measured> all) {
        List<String> warnings = new ArrayList<>();
        if (Set.of("tmpfs", "ramfs").contains(fileSystem)) {
            warnings.add("This file system is memory: its syncs are not real, and nothing on it survives a restart");
        }
        List<SyncMethod> suspect = all.stream()
                .filter(measured -> measured.flushMillis < SUSPECT_MILLIS)
                .map(Measured::method)
                .toList();
        if (!suspect.isEmpty()) {
            warnings.add(
                    "Syncs under " + SUSPECT_MILLIS + " ms " + suspect + " are too fast to be real, unless the disk's"
                            + " cache has power-loss protection; a power cut may lose commits");
        }
        all.stream()
                .filter(measured -> !measured.actual.equals(measured.method.name()))
                .forEach(measured ->
                        warnings.add(measured.method + " does not work here, and fell back to " + measured.actual));
        return warnings;
    }

    private static Fields row(Measured measured) {
        return new Fields()
                .with("method", measured.method.name())
                .with("flushMillis", measured.flushMillis)
                .with("alonePerSecond", Math.round(measured.alone))
                .with("togetherPerSecond", Math.round(measured.together))
                .with("commitsPerFlush", measured.perFlush);
    }
}
