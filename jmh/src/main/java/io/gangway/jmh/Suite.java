package io.gangway.jmh;

import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.measure.Throughput;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs every comparison, and holds the results against the targets. */
@Command(mixinStandardHelpOptions = true, showDefaultValues = true)
final class Suite implements Callable<Targets> {
    private static final String ALL = "gangway,rocksdb,je,lmdb,h2,xodus,sqlite";
    private static final int FIRST_WITH_VIRTUAL_THREADS = 21;

    private final boolean quick;
    private final Supplier<CommandLine> parser;
    private final Targets targets = new Targets();
    private final Results headline = new Results(List.of());
    private final StringBuilder tables = new StringBuilder();

    @Option(names = "--rounds", description = "How often each trial runs.")
    private int rounds;

    @Option(names = "--dir", description = "Where the stores go, on the disk to measure.")
    private Path directory = Workspace.fromProperty().root();

    @Option(names = "--out", description = "Where the tables and the charts go.")
    private Path out = Workspace.CODE.resolveSibling("results");

    @Option(names = "--virtual-jdk", description = "A JDK with virtual threads, if this one has none.")
    private @Nullable Path virtualJdk =
            Runtime.version().feature() >= FIRST_WITH_VIRTUAL_THREADS ? Path.of(System.getProperty("java.home")) : null;

    Suite(boolean quick, Supplier<CommandLine> parser) {
        this.parser = parser;
        this.quick = quick;
        this.rounds = quick ? 1 : 3;
    }

    @Override
    public Targets call() throws IOException {
        commits();
        reads();
        targets.load(run("load", "load --engines " + choose(ALL, "gangway,rocksdb") + keys()));
        targets.ycsb(run("ycsb", "ycsb" + choose("", " --records 20000") + times(6, 3)));
        targets.reopen(run("reopen", "reopen" + choose("", " --commits 50000") + keys()));
        if (!quick) {
            expectedLosses();
        }
        String summary =
                targets.markdown() + (quick ? "\nQuick mode: small stores, short warm-ups, and fewer peers.\n" : "");
        System.out.println(summary);
        Files.writeString(out.resolve("summary.md"), summary + tables);
        Files.writeString(
                out.resolve("headline.svg"), BarChart.draw("Gangway and the best peer", headline, Throughput.RATE));
        return targets;
    }

    private void commits() {
        String writers = " --engines " + choose(ALL, "gangway,rocksdb");
        String threads = ",bare --threads " + choose("1,16,64,256", "1,16,64");
        Results commits = jmh("commits", "commits" + writers + threads, 10, 5);
        targets.commits(commits);
        feature("durable commits", commits, "64 threads");
        targets.concurrent("commitAsync", jmh("async", "async --threads 1", 15, 5), commits);
        if (virtualJdk != null) {
            String words = "commits --engines gangway --threads 1000 --virtual" + keys() + times(15, 5);
            targets.concurrent("virtual threads", run("virtual", words, "--jdk=" + virtualJdk), commits);
        } else {
            targets.notMeasured("virtual threads: pass --virtual-jdk");
        }
        for (int micros : List.of(1000, 8333)) {
            String words = "commits" + writers + " --disk " + micros + " --threads " + choose("5,16,64", "16");
            Results slow = jmh("commits-" + micros, words, 1, 2);
            targets.slowDisk(micros, slow);
            if (micros == 1000) {
                feature("durable commits, 1 ms disk", slow, "16 threads");
            }
        }
        Results transfers = jmh("transfers", "transfers" + writers, 3, 3);
        targets.lead("transfers, 1 ms disk", transfers, 3);
        feature("transfers among 128 accounts, 1 ms disk", transfers, "64 threads");
        String preparers = " --engines gangway,rocksdb,je" + choose(",h2,gangway:commit", "");
        Results twoPhase = jmh("two-phase", "two-phase --threads 64" + preparers, 20, 5);
        targets.lead("two-phase commits", twoPhase, 2);
        feature("two-phase commits", twoPhase, "64 threads");
    }

    private void reads() {
        String readers = " --gc --engines " + choose(ALL, "gangway,lmdb");
        Results gets = jmh("gets", "gets" + readers + choose("", " --threads 1"), 2, 2);
        String full = "gets --gc --engines gangway -p bufferPercent=95" + choose("", " --threads 1");
        targets.gets(gets, jmh("gets-full-buffer", full, 2, 2));
        feature("cached gets", gets, "1 thread");
        Results scans = jmh("scans", "scans" + readers + choose("", ",h2"), 4, 3);
        targets.lead("scans of 100", scans, 1.2);
        feature("cached scans of 100", scans, "1 thread");
    }

    /** These have no target, and long trials, so they run once. */
    private void expectedLosses() {
        rounds = 1;
        String beyondCache = " --engines gangway,rocksdb --keys 5800000 -p cacheMiB=64";
        run("updates-beyond-cache", "commits --threads 64 --warmup 10 --seconds 30" + beyondCache);
        run("gets-beyond-cache", "gets --threads 2" + beyondCache);
        String largeValues = " --engines gangway,rocksdb,je,lmdb --keys 20000 --value-bytes 10240";
        run("commits-10k", "commits --threads 1,64" + largeValues);
        run("gets-10k", "gets --threads 1" + largeValues);
        run("beside-huge", "beside-huge");
    }

    /** Puts Gangway and the best peer of one case in the headline chart. */
    private void feature(String work, Results results, String group) {
        for (Row row : List.of(new Row(group, "gangway"), results.bestPeer(group, Throughput.RATE))) {
            for (double sample : results.sorted(row, Throughput.RATE)) {
                headline.add(new Row(work + ", " + group, row.subject()), Map.of(Throughput.RATE, sample));
            }
        }
    }

    private String choose(String full, String brief) {
        return quick ? brief : full;
    }

    private String keys() {
        return choose("", " --keys 200000");
    }

    private String times(int warmup, int seconds) {
        return choose(
                " --warmup " + warmup + " --seconds " + seconds, " --warmup " + Math.min(2, warmup) + " --seconds 1");
    }

    private Results jmh(String name, String words, int warmup, int seconds) {
        return run(name, words + keys() + times(warmup, seconds));
    }

    private Results run(String name, String words, String... more) {
        List<String> arguments = new ArrayList<>(List.of(words.split(" ", -1)));
        arguments.addAll(List.of(more));
        arguments.addAll(List.of("--name=" + name, "--rounds=" + rounds, "--dir=" + directory, "--out=" + out));
        CommandLine line = parser.get();
        if (line.execute(arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("jmh/run " + words + " failed");
        }
        Results results =
                line.getParseResult().subcommand().commandSpec().commandLine().getExecutionResult();
        tables.append("\n## " + name + "\n\n`jmh/run " + words + "`\n\n" + results.markdown());
        return results;
    }
}
