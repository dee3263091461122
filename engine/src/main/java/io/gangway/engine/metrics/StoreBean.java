package io.gangway.engine.metrics;

import io.gangway.StoreMXBean;
import io.gangway.StoreMXBean.WaitInfo;
import io.gangway.engine.spi.Monitor;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.util.List;
import java.util.stream.Stream;

/** A store's figures for JMX. Thread-safe. */
record StoreBean(Monitor monitor, Latencies latencies) implements StoreMXBean {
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
}
