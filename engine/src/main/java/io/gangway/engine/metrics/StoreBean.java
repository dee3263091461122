package io.gangway.engine.metrics;

import io.gangway.StoreMXBean;
import io.gangway.StoreMXBean.WaitInfo;
import io.gangway.engine.spi.Monitor;
import io.gangway.engine.spi.Operations;
import io.gangway.engine.state.TableInfo;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store's figures and operations for JMX. Thread-safe. */
record StoreBean(Monitor monitor, Latencies latencies, Operations operations) implements StoreMXBean {
    private record Wait(String getEvent, long getCount, long getNanos, long getWaiting) implements WaitInfo {}

    @Override
    public String getDirectory() {
        return monitor.directory().toString();
    }

    @Override
    public String getSyncMethod() {
        return monitor.syncMethod().name();
    }

    @Override
    public boolean isUsingCacheHints() {
        return monitor.usesCacheHints();
    }

    @Override
    public boolean isFailed() {
        return monitor.failed();
    }

    @Override
    public boolean isDiskFull() {
        return monitor.diskFull();
    }

    @Override
    public long getCommits() {
        return monitor.commits();
    }

    @Override
    public long getCommitNanos() {
        return latencies.commitNanos();
    }

    @Override
    public long getConflicts() {
        return monitor.conflicts();
    }

    @Override
    public long getLogFlushes() {
        return monitor.logFlushes();
    }

    @Override
    public long getLogFlushNanos() {
        return latencies.flushNanos();
    }

    @Override
    public long getLoggedBytes() {
        return monitor.loggedBytes();
    }

    @Override
    public long getLogFileBytes() {
        return monitor.logFileBytes();
    }

    @Override
    public long getCacheHits() {
        return monitor.cacheHits();
    }

    @Override
    public long getCacheMisses() {
        return monitor.cacheMisses();
    }

    @Override
    public long getCacheBytes() {
        return monitor.cacheBytes();
    }

    @Override
    public double getBufferFill() {
        return monitor.bufferFill();
    }

    @Override
    public long getCheckpoints() {
        return monitor.checkpoints();
    }

    @Override
    public double getCheckpointProgress() {
        return monitor.checkpointProgress();
    }

    @Override
    public long getPageBytesWritten() {
        return monitor.pageBytesWritten();
    }

    @Override
    public long getLiveBytes() {
        return monitor.liveBytes();
    }

    @Override
    public long getFileBytes() {
        return monitor.pageFileBytes();
    }

    @Override
    public int getRuns() {
        return monitor.runs();
    }

    @Override
    public int getRunDepth() {
        return monitor.runDepth();
    }

    @Override
    public long getRunBytes() {
        return monitor.runBytes();
    }

    @Override
    public long getFilterHits() {
        return monitor.filterHits();
    }

    @Override
    public long getFilterSkips() {
        return monitor.filterSkips();
    }

    @Override
    public long getFilterFalsePositives() {
        return monitor.filterFalsePositives();
    }

    @Override
    public long getOldestSnapshotMillis() {
        return monitor.oldestSnapshotAge().toMillis();
    }

    @Override
    public long getExpiredKeys() {
        return monitor.expiredKeys();
    }

    @Override
    public long getRemovalBacklogMillis() {
        return monitor.removalBacklog().toMillis();
    }

    @Override
    public int getWatches() {
        return monitor.watches();
    }

    @Override
    public int getPrepared() {
        return monitor.prepared();
    }

    @Override
    public long getOldestPreparedMillis() {
        return monitor.oldestPreparedAge().toMillis();
    }

    @Override
    public List<WaitInfo> getWaits() {
        return Stream.of(WaitEvent.values()).map(this::waitInfo).toList();
    }

    private WaitInfo waitInfo(WaitEvent event) {
        Waits waits = monitor.waits();
        return new Wait(Waits.nameOf(event), waits.count(event), waits.nanos(event), waits.waiting(event));
    }

    @Override
    public long getPosition() {
        return monitor.position();
    }

    @Override
    public @Nullable String getArchive() {
        return monitor.protection().archive();
    }

    @Override
    public long getArchivedPosition() {
        return monitor.protection().archivedPosition();
    }

    @Override
    public long getArchiveLagMillis() {
        return monitor.protection().archiveLag().toMillis();
    }

    @Override
    public @Nullable String getArchiveFailure() {
        return monitor.protection().archiveFailure();
    }

    @Override
    public long getBackupAgeMillis() {
        return Optional.ofNullable(monitor.protection().backupAge())
                .map(Duration::toMillis)
                .orElse(-1L);
    }

    @Override
    public int getFormatVersion() {
        return operations.getFormatVersion();
    }

    @Override
    public @Nullable String getStoreId() {
        return operations.getStoreId();
    }

    @Override
    public @Nullable BackupInfo getOrigin() {
        return operations.getOrigin();
    }

    @Override
    public long getMaintainedBytes() {
        return operations.getMaintainedBytes();
    }

    @Override
    public List<TableInfo> tables() {
        return operations.tables();
    }

    @Override
    public @Nullable TableInfo table(String name) {
        return operations.table(name);
    }

    @Override
    public BackupInfo backup(String directory) {
        return operations.backup(directory);
    }

    @Override
    public void verify() {
        operations.verify();
    }

    @Override
    public void compact() {
        operations.compact();
    }

    @Override
    public byte[][] read(String table, byte[] from, byte @Nullable [] before, boolean reverse, int limit) {
        return operations.read(table, from, before, reverse, limit);
    }
}
