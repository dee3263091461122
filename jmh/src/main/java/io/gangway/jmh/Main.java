package io.gangway.jmh;

import io.gangway.jmh.benchmarks.QueueBenchmark;
import io.gangway.jmh.measure.Comparison;
import io.gangway.jmh.measure.PacingTable;
import io.gangway.jmh.measure.Sweep;
import io.gangway.jmh.measure.UpdateLatency;
import io.gangway.jmh.measure.Ycsb;
import io.gangway.jmh.replicated.ClusterEvents;
import io.gangway.jmh.replicated.ReplicatedCommits;
import io.gangway.jmh.scenarios.BulkUpdates;
import io.gangway.jmh.scenarios.Consumers;
import io.gangway.jmh.scenarios.LargeStore;
import io.gangway.jmh.scenarios.Lifetimes;
import io.gangway.jmh.scenarios.Loading;
import io.gangway.jmh.scenarios.Recovery;
import io.gangway.jmh.scenarios.Reopen;
import io.gangway.jmh.scenarios.Restoring;
import io.gangway.jmh.scenarios.Scale;
import io.gangway.jmh.scenarios.SmallServices;
import io.gangway.jmh.scenarios.Space;
import io.gangway.wal.SyncMethod;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** The program behind {@code jmh/run}: a subcommand for each measurement. */
public final class Main {
    private static final String MAIN_PEERS = "gangway,rocksdb,je";

    private final CommandLine root = new CommandLine(
            CommandSpec.wrapWithoutInspection(this).name("jmh/run").mixinStandardHelpOptions(true));

    private Main() {
        add(
                "log",
                "The log alone, by sync method.",
                new Sweep("appendAndSync", "syncMethod", SyncMethod.values(), 1, 64));
        add("commits", "Durable commits.", new Comparison("commit", MAIN_PEERS, 1, 64));
        add("async", "Commits through commitAsync.", new Comparison("commitAsync", "gangway", 1, 2));
        add(
                "two-phase",
                "Prepared commits, beside plain ones.",
                new Comparison("twoPhase", "gangway,gangway:commit,rocksdb,je", 1, 64));
        add(
                "hot-key",
                "Increments of one key.",
                new Comparison("increment", "gangway,gangway-locking", 64).onDisk(1000));
        add("transfers", "Transfers among 128 accounts.", new Comparison("transfer", MAIN_PEERS, 64).onDisk(1000));
        add(
                "queue",
                "Taking a queue's head after many deletes.",
                new Sweep("take", "history", QueueBenchmark.History.values(), 1));
        add("gets", "Point reads.", new Comparison("get", "gangway,lmdb", 1, 2));
        add("scans", "Scans of 100 entries.", new Comparison("scan", "gangway,lmdb,h2", 1));
        add("metered-commits", "What meters cost a commit.", new Comparison("commit", "gangway-metered,gangway", 64));
        add("metered-gets", "What meters cost a read.", new Comparison("get", "gangway-metered,gangway", 1));
        add(
                "watched-commits",
                "What watches elsewhere cost a commit.",
                new Comparison("commit", "gangway-watched,gangway", 64));
        add(
                "archived-commits",
                "What an archive costs a commit.",
                new Comparison("commit", "gangway-archived,gangway", 64));
        add("restore", "Restore time and memory by the archive's length.", new Restoring());
        add("watched-gets", "What watches cost a read.", new Comparison("get", "gangway-watched,gangway", 1));
        add("consumers", "Competing consumers of a queue.", new Consumers());
        add("lifetimes", "Disk and memory under puts that expire.", new Lifetimes());
        add("small-services", "Estimates, sequences and temporary stores.", new SmallServices());
        add("latency", "Update latency through checkpoints.", UpdateLatency.throughCheckpoints());
        add("pacing", "Order-entry latency under each pacing.", new PacingTable());
        add("overload", "More writes than the disk can take.", UpdateLatency.underOverload());
        add("bulk-updates", "Uniform updates of a large store on a cloud volume.", new BulkUpdates());
        add("space", "File sizes through overwrites and compaction.", new Space());
        add("large", "A 2 GB store in a small heap.", new LargeStore());
        add("scale", "5 and 50 million keys in the same memory.", new Scale());
        add("recovery", "Recovery time and memory by log length.", new Recovery());
        add("load", "Loading keys in random order.", new Loading());
        add("ycsb", "YCSB's workloads A to F.", new Ycsb());
        add("reopen", "Opening after a kill, beside peers.", new Reopen());
        add("beside-huge", "Small commits' latency beside huge ones.", UpdateLatency.besideHuge());
        add("cluster", "Commits on three nodes, beside the replication of JE.", new ReplicatedCommits());
        add("cluster-events", "A failover, a hot key, and a node that catches up.", new ClusterEvents());
        add("all", "Every comparison with every peer, and the targets.", new Suite(false, Main::commandLine));
        add("quick", "A short version of all.", new Suite(true, Main::commandLine));
    }

    private void add(String name, String description, Object command) {
        CommandLine line = new CommandLine(command);
        line.getCommandSpec().usageMessage().description(description);
        root.addSubcommand(name, line);
    }

    /** Returns a parser for one run. */
    static CommandLine commandLine() {
        return new Main()
                .root
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    if (!(failure instanceof IllegalArgumentException)) {
                        throw failure;
                    }
                    line.getErr().println(failure.getMessage());
                    return CommandLine.ExitCode.USAGE;
                });
    }

    /** Exits without closing anything, which trials rely on to skip a last checkpoint, or to leave a log to replay. */
    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }
}
