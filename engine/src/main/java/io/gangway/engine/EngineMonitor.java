package io.gangway.engine;

import io.gangway.checkpoint.policy.Report;
import io.gangway.engine.checkpoint.Checkpointer;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.tx.Prepared;
import io.gangway.engine.tx.Transactions;
import io.gangway.engine.view.Retention;
import io.gangway.engine.view.Views;
import io.gangway.io.Waits;
import io.gangway.wal.SyncMethod;
import io.gangway.wal.core.FlushTimes;
import io.gangway.wal.core.Log;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the figures off an engine's parts. */
record EngineMonitor(
        Settings settings,
        Waits waits,
        Log log,
        PageStore pages,
        Views views,
        Retention retention,
        Checkpointer checkpointer,
        Transactions transactions)
        implements Monitor {
    @Override
    public Path directory() {
        return settings.directory();
    }

    @Override
    public @Nullable MeterRegistry meterRegistry() {
        return settings.meterRegistry();
    }

    @Override
    public long commits() {
        return transactions.counters().commits();
    }

    @Override
    public long conflicts() {
        return transactions.conflicts();
    }

    @Override
    public long logFlushes() {
        return log.flushes().count();
    }

    @Override
    public long loggedBytes() {
        return log.loggedBytes();
    }

    @Override
    public long logFileBytes() {
        return log.fileBytes();
    }

    @Override
    public SyncMethod syncMethod() {
        return log.syncMethod();
    }

    @Override
    public boolean usesCacheHints() {
        return settings.disk().hasCacheHints();
    }

    @Override
    public long cacheHits() {
        return pages.reader().hits();
    }

    @Override
    public long cacheMisses() {
        return pages.reader().misses();
    }

    @Override
    public long cacheBytes() {
        return pages.cacheBytes();
    }

    @Override
    public double bufferFill() {
        return views.activeBytes() / (double) settings.writeBufferBytes();
    }

    @Override
    public long checkpoints() {
        return checkpointer.reports().checkpoints();
    }

    @Override
    public double checkpointProgress() {
        return checkpointer.budget().progress();
    }

    @Override
    public @Nullable Report lastCheckpoint() {
        return checkpointer.reports().last();
    }

    @Override
    public long pageBytesWritten() {
        return checkpointer.pageBytesWritten();
    }

    @Override
    public long liveBytes() {
        return pages.liveBytes();
    }

    @Override
    public long pageFileBytes() {
        return pages.fileBytes();
    }

    @Override
    public Duration oldestSnapshotAge() {
        return Duration.ofNanos(
                Math.max(0, retention.oldestAgeNanos(settings.clock().nanos())));
    }

    @Override
    public List<Instant> preparedTimes() {
        return Stream.of(Prepared.Space.values())
                .flatMap(space -> transactions.prepared().list(space).stream())
                .map(Prepared::preparedAt)
                .toList();
    }

    @Override
    public boolean failed() {
        return log.failure().cause() != null;
    }

    @Override
    public void onCommit(LongConsumer listener) {
        transactions.counters().listen(listener);
    }

    @Override
    public void onFlush(FlushTimes.Listener listener) {
        log.flushes().listen(listener);
    }

    @Override
    public void onCheckpoint(Consumer<Report> listener) {
        checkpointer.reports().listen(listener);
    }
}
