package io.gangway.engine.metrics;

import static io.micrometer.core.instrument.binder.BaseUnits.BYTES;

import io.gangway.engine.spi.Monitor;
import io.gangway.io.WaitEvent;
import io.gangway.io.metrics.Meters;
import io.gangway.wal.metrics.LogMonitoring;
import java.util.EnumSet;
import java.util.function.LongConsumer;

/** The names and meanings of a store's meters. */
final class StoreMeters {
    private StoreMeters() {}

    static Latencies register(Monitor monitor, Meters meters) {
        meters.waits(monitor.waits(), EnumSet.allOf(WaitEvent.class));
        meters.counter("gangway.conflicts", "Conflicts, deadlocks and lock timeouts", null, monitor::conflicts);
        meters.gauge("gangway.failed", "1 if a failure has stopped all writing", null, () -> monitor.failed() ? 1 : 0);

        meters.gauge("gangway.disk.full", "1 while the disk has no room", null, () -> monitor.diskFull() ? 1 : 0);
        // The first call starts the counting.
        monitor.cacheHits();
        String gets = "Looks into the page cache";
        meters.counter("gangway.cache.gets", gets, null, monitor::cacheHits, "result", "hit");
        meters.counter("gangway.cache.gets", gets, null, monitor::cacheMisses, "result", "miss");
        meters.gauge("gangway.cache.size", "Direct memory of the page cache", BYTES, monitor::cacheBytes);
        meters.gauge("gangway.buffer.fill", "How full the write buffer is; 1 is due", null, monitor::bufferFill);

        meters.counter("gangway.checkpoints", "Completed checkpoints", null, monitor::checkpoints);
        meters.gauge("gangway.checkpoint.progress", "From 0 to 1, or NaN if idle", null, monitor::checkpointProgress);
        meters.counter("gangway.pages.written", "Bytes written to page files", BYTES, monitor::pageBytesWritten);
        meters.gauge("gangway.pages.live", "Size of the pages in use", BYTES, monitor::liveBytes);
        meters.gauge("gangway.pages.size", "Size of the page files", BYTES, monitor::pageFileBytes);

        meters.counter("gangway.pages.writes", "Write requests to page files", null, monitor::pageWrites);
        meters.gauge("gangway.runs", "Sorted runs that the sweep has yet to merge", null, monitor::runs);
        meters.gauge("gangway.runs.depth", "The most runs over one key", null, monitor::runDepth);
        meters.gauge("gangway.runs.pending", "Size of the runs", BYTES, monitor::runBytes);
        String probes = "Questions to the filters of runs";
        meters.counter("gangway.runs.filter.probes", probes, null, monitor::filterHits, "result", "hit");
        meters.counter("gangway.runs.filter.probes", probes, null, monitor::filterSkips, "result", "absent");
        meters.counter(
                "gangway.runs.filter.probes", probes, null, monitor::filterFalsePositives, "result", "false_positive");
        meters.counter("gangway.expiry.removed", "Expired keys that were removed", null, monitor::expiredKeys);
        meters.age("gangway.expiry.backlog", "The most overdue key that awaits removal", monitor::removalBacklog);
        meters.gauge("gangway.watches", "Open watches", null, monitor::watches);
        meters.age("gangway.snapshot.age", "The oldest snapshot, cursor or transaction", monitor::oldestSnapshotAge);
        meters.gauge("gangway.prepared", "Prepared transactions, XA's too", null, monitor::prepared);
        meters.age("gangway.prepared.age", "The oldest prepared transaction", monitor::oldestPreparedAge);

        registerProtection(monitor, meters);

        LongConsumer commits = meters.timer("gangway.commits", "Commits that wrote something");
        return new Latencies(
                monitor, commits, LogMonitoring.register(meters, monitor::loggedBytes, monitor::logFileBytes));
    }

    private static void registerProtection(Monitor monitor, Meters meters) {
        meters.gauge("gangway.position", "The position of the last visible commit", null, monitor::position);
        meters.gauge(
                "gangway.archive.position",
                "The last commit that is archived",
                null,
                () -> monitor.protection().archivedPosition());
        meters.age(
                "gangway.archive.lag",
                "The longest that a commit has awaited the archive",
                () -> monitor.protection().archiveLag());
        meters.gauge(
                "gangway.archive.failed",
                "1 while the archive cannot be written",
                null,
                () -> monitor.protection().archiveFailure() == null ? 0 : 1);
        meters.age(
                "gangway.backup.age",
                "Since the last backup began, or NaN",
                () -> monitor.protection().backupAge());
    }
}
