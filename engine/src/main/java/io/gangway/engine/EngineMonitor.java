package io.gangway.engine;

import io.gangway.checkpoint.core.Checkpointer;
import io.gangway.checkpoint.policy.Report;
import io.gangway.engine.archive.Archive;
import io.gangway.engine.common.Settings;
import io.gangway.engine.expiry.Remover;
import io.gangway.engine.merge.RootPublisher;
import io.gangway.engine.page.FilterCounts;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.run.Runs;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.spi.Protection;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.tx.Transactions;
import io.gangway.io.Failure;
import io.gangway.io.Waits;
import io.gangway.wal.SyncMethod;
import io.gangway.wal.core.FlushTimes;
import io.gangway.wal.core.Log;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the figures off an engine's parts. */
record EngineMonitor(
        Settings settings,
        Waits waits,
        Failure failure,
        Log log,
        PageStore pages,
        StoreState state,
        RootPublisher roots,
        Checkpointer checkpointer,
        Transactions transactions,
        Remover remover,
        Archive archive)
        implements Monitor {
    @Override
    public Path directory() {
        return settings.name();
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
        return state.fillingBytes() / (double) state.account().bufferLimit();
    }

    @Override
    public long checkpoints() {
        return checkpointer.reports().checkpoints();
    }

    @Override
    public double checkpointProgress() {
        return checkpointer.progress().orElse(Double.NaN);
    }

    @Override
    public @Nullable Report lastCheckpoint() {
        return checkpointer.reports().last();
    }

    @Override
    public long pageBytesWritten() {
        return roots.bytesWritten();
    }

    @Override
    public long pageWrites() {
        return pages.writes();
    }

    @Override
    public int runs() {
        return pages.current().manifest().runs().size();
    }

    @Override
    public int runDepth() {
        return new Runs(pages.reader(), pages.current().manifest()).depth();
    }

    @Override
    public long runBytes() {
        return pages.current().manifest().runBytes();
    }

    @Override
    public long filterHits() {
        return pages.reader().filterCounts().sum(FilterCounts.Result.HIT);
    }

    @Override
    public long filterSkips() {
        return pages.reader().filterCounts().sum(FilterCounts.Result.ABSENT);
    }

    @Override
    public long filterFalsePositives() {
        return pages.reader().filterCounts().sum(FilterCounts.Result.FALSE_POSITIVE);
    }

    @Override
    public long expiredKeys() {
        return remover.removed();
    }

    @Override
    public Duration removalBacklog() {
        return remover.backlog();
    }

    @Override
    public int watches() {
        return state.watches().openCount();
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
        return Duration.ofNanos(state.views().oldestPinAgeNanos());
    }

    @Override
    public int prepared() {
        return state.prepared().inDoubt().size();
    }

    @Override
    public Duration oldestPreparedAge() {
        return state.prepared().oldestAge();
    }

    @Override
    public boolean failed() {
        return failure.cause() != null;
    }

    @Override
    public boolean diskFull() {
        return log.isDiskFull() || checkpointer.lacksSpace();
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

    @Override
    public long position() {
        return state.marks().visible();
    }

    @Override
    public Protection protection() {
        long backupMicros = pages.safekeeping().backupMicros();
        return new Protection(
                pages.safekeeping().archive(),
                archive.position(),
                archive.lag(),
                archive.failure(),
                backupMicros == 0
                        ? null
                        : Duration.of(Math.max(0, state.marks().nowMicros() - backupMicros), ChronoUnit.MICROS));
    }
}
