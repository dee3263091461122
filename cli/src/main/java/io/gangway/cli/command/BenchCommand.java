package io.gangway.cli.command;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.cli.cleanup.Cleanup;
import io.gangway.cli.measure.Bank;
import io.gangway.cli.measure.Jvm;
import io.gangway.cli.measure.Trial;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import io.gangway.cli.text.Units;
import io.gangway.wal.SyncMethod;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "bench",
        description = {
            "Run a TPC-B-like load, and rank what it waited for.",
            "Works in a store of its own beneath DIR, and deletes that afterwards."
        })
final class BenchCommand extends ReportAction {
    private static final Duration MAX_WARM_UP = Duration.ofSeconds(2);

    @Parameters(index = "0", paramLabel = "DIR", description = "A directory on the disk to measure.")
    Path directory = Path.of("");

    @Option(
            names = {"-c", "--clients"},
            paramLabel = "N",
            description = "Threads; default 8.")
    int clients = 8;

    @Option(
            names = {"-d", "--duration"},
            paramLabel = "TIME",
            description = "Such as 30s or 2m; default 10s.")
    Duration duration = Duration.ofSeconds(10);

    @Option(names = "--accounts", paramLabel = "N", description = "Rows of 100 bytes; default 100000.")
    long accounts = 100_000;

    @Option(names = "--branches", paramLabel = "N", description = "Each transaction locks one; default 100.")
    int branches = 100;

    @Option(names = "--hold", paramLabel = "TIME", description = "Keep the locks this much longer, such as 1ms.")
    Duration hold = Duration.ZERO;

    @Option(names = "--read-only", description = "Only read balances.")
    boolean readOnly;

    @Option(names = "--cache", paramLabel = "SIZE", converter = Units.Size.class, description = "Such as 64M.")
    @Nullable
    Long cacheBytes;

    @Option(names = "--sync-method", paramLabel = "NAME", description = "One of ${COMPLETION-CANDIDATES}.")
    SyncMethod method = SyncMethod.FDATASYNC;

    @Override
    Fields report(Terminal terminal) throws Exception {
        requireRange("--clients", clients, 1, Trial.MAX_CLIENTS);
        requireRange("--accounts", accounts, 1, Long.MAX_VALUE);
        requireRange("--branches", branches, 1, Integer.MAX_VALUE);
        Options.Builder options = Options.builder().syncMethod(method);
        if (cacheBytes != null) {
            options.cacheBytes(cacheBytes);
        }
        try (Cleanup cleanup = new Cleanup()) {
            Store store = cleanup.scratchStore(directory, options.build());
            Bank bank = Progress.during(terminal, "Filling", () -> new Bank(store, accounts, branches));
            Runnable work = readOnly ? bank::readBalance : () -> bank.deposit(hold.toNanos());
            Duration warmUp = Collections.min(List.of(MAX_WARM_UP, duration.dividedBy(5)));
            Progress.during(terminal, "Warming up", () -> Trial.run(store, clients, warmUp, work));
            Trial trial = Progress.during(terminal, "Running", () -> Trial.run(store, clients, duration, work));
            bank.audit();
            return trial.after()
                    .describe(
                            trial.before(),
                            new Fields()
                                    .with("clients", clients)
                                    .with("seconds", Units.ratio(trial.after().secondsSince(trial.before()), 1))
                                    .with("syncMethod", Jvm.beanOf(store).getSyncMethod())
                                    .with("transactionsPerSecond", trial.perSecond())
                                    .with("p50Millis", trial.millisAt(50))
                                    .with("p99Millis", trial.millisAt(99))
                                    .with("p999Millis", trial.millisAt(99.9))
                                    .with("maxMillis", trial.millisAt(100)));
        }
    }
}
