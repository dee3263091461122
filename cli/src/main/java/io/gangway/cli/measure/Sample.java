package io.gangway.cli.measure;

import io.gangway.StoreMXBean;
import io.gangway.StoreMXBean.WaitInfo;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A store's running totals at one moment. Two of them give rates. */
public record Sample(
        long nanos,
        long commits,
        long commitNanos,
        long conflicts,
        long flushes,
        long flushNanos,
        long loggedBytes,
        long hits,
        long misses,
        List<WaitInfo> waits) {
    private record Waited(String event, long count, long nanos, long waiting) {}

    public static Sample of(StoreMXBean store) {
        return new Sample(
                System.nanoTime(),
                store.getCommits(),
                store.getCommitNanos(),
                store.getConflicts(),
                store.getLogFlushes(),
                store.getLogFlushNanos(),
                store.getLoggedBytes(),
                store.getCacheHits(),
                store.getCacheMisses(),
                store.getWaits());
    }

    public double secondsSince(Sample earlier) {
        return (nanos - earlier.nanos) / 1e9;
    }

    public double commitsPerFlush(Sample earlier) {
        return Units.ratio(commits - earlier.commits, flushes - earlier.flushes);
    }

    public double flushMillis(Sample earlier) {
        return Units.ratio((flushNanos - earlier.flushNanos) / 1e6, flushes - earlier.flushes);
    }

    /** Adds to a report what happened since an earlier sample. */
    public Fields describe(Sample earlier, Fields report) {
        double seconds = secondsSince(earlier);
        long looks = hits - earlier.hits + misses - earlier.misses;
        return report.with("commitsPerSecond", Units.ratio(commits - earlier.commits, seconds))
                .with(
                        "meanCommitMillis",
                        Units.ratio((commitNanos - earlier.commitNanos) / 1e6, commits - earlier.commits))
                .with("commitsPerFlush", commitsPerFlush(earlier))
                .with("meanFlushMillis", flushMillis(earlier))
                .with("logBytesPerSecond", Math.round(Math.max(0, loggedBytes - earlier.loggedBytes) / seconds))
                .with("conflictsPerSecond", Units.ratio(conflicts - earlier.conflicts, seconds))
                .with("cacheHitPercent", looks == 0 ? null : Units.ratio(100.0 * (hits - earlier.hits), looks))
                .with("waits", rankedWaits(earlier));
    }

    private List<Fields> rankedWaits(Sample earlier) {
        long elapsed = nanos - earlier.nanos;
        List<Waited> all = new ArrayList<>();
        for (int i = 0; i < waits.size(); i++) {
            WaitInfo now = waits.get(i);
            WaitInfo then = earlier.waits.get(i);
            long count = now.getCount() - then.getCount();
            // A wait's time is booked when it ends, so one that spans both samples would not show.
            long spanning = Math.max(0, then.getWaiting() - count) * elapsed;
            if (count > 0 || now.getWaiting() > 0) {
                all.add(new Waited(
                        now.getEvent(), count, now.getNanos() - then.getNanos() + spanning, now.getWaiting()));
            }
        }
        long total = all.stream().mapToLong(Waited::nanos).sum();
        return all.stream()
                .sorted(Comparator.comparingLong(Waited::nanos).reversed())
                .map(wait -> new Fields()
                        .with("event", wait.event)
                        .with("percent", Units.ratio(100.0 * wait.nanos, total))
                        .with("threads", Units.ratio(wait.nanos, elapsed))
                        .with("count", wait.count)
                        .with("meanMillis", wait.count == 0 ? null : Units.ratio(wait.nanos / 1e6, wait.count))
                        .with("waitingNow", wait.waiting))
                .toList();
    }
}
