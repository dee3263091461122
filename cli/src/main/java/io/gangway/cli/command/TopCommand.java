package io.gangway.cli.command;

import io.gangway.StoreMXBean;
import io.gangway.cli.measure.Jvm;
import io.gangway.cli.measure.Sample;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Terminal;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "top", description = "Show the live rates and the ranked waits of a running JVM's stores.")
final class TopCommand extends Action {
    @Parameters(index = "0", paramLabel = "PID", description = "A JVM of this user, as jps lists it.")
    long pid;

    @Option(names = "--store", paramLabel = "DIR", description = "Only this store.")
    @Nullable
    Path store;

    @Option(names = "--interval", paramLabel = "TIME", description = "Between reports; default 1s.")
    Duration interval = Duration.ofSeconds(1);

    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            description = "Reports; by default endless on a terminal, else 1.")
    @Nullable
    Long count;

    @Mixin
    Format format = new Format();

    @Override
    int run(Terminal terminal) throws IOException, InterruptedException {
        long reports = count != null ? count : terminal.outIsScreen ? Long.MAX_VALUE : 1;
        requireRange("--count", reports, 1, Long.MAX_VALUE);
        try (Jvm jvm = Jvm.attach(pid)) {
            List<StoreMXBean> stores = jvm.find("Store", StoreMXBean.class, store);
            if (stores.isEmpty()) {
                throw new IllegalStateException(
                        "JVM " + pid + " has no " + (store == null ? "" : "such ") + "store open");
            }
            List<Sample> earlier = stores.stream().map(Sample::of).toList();
            for (long shown = 0; shown < reports; shown++) {
                TimeUnit.NANOSECONDS.sleep(interval.toNanos());
                List<Sample> later = stores.stream().map(Sample::of).toList();
                if (terminal.outIsScreen && !format.json) {
                    terminal.clear();
                }
                for (int i = 0; i < stores.size(); i++) {
                    print(terminal, stores.get(i), earlier.get(i), later.get(i));
                }
                earlier = later;
            }
            return 0;
        } catch (UndeclaredThrowableException e) {
            throw new IllegalStateException("JVM " + pid + " has closed the store, or has ended", e);
        }
    }

    private void print(Terminal terminal, StoreMXBean bean, Sample earlier, Sample later) throws IOException {
        double progress = bean.getCheckpointProgress();
        format.print(
                terminal,
                later.describe(earlier, new Fields().with("store", bean.getDirectory()))
                        .with("bufferPercent", Math.round(100 * bean.getBufferFill()))
                        .with("checkpointPercent", Double.isNaN(progress) ? null : Math.round(100 * progress))
                        .with("liveBytes", bean.getLiveBytes())
                        .with("pageFileBytes", bean.getFileBytes())
                        .with("oldestSnapshotMillis", bean.getOldestSnapshotMillis())
                        .with("prepared", bean.getPrepared())
                        .with("oldestPreparedMillis", bean.getOldestPreparedMillis())
                        .with("failed", bean.isFailed()));
        if (!format.json) {
            terminal.line("");
        }
        terminal.out.flush();
    }
}
