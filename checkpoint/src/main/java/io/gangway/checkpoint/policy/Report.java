package io.gangway.checkpoint.policy;

import java.util.Locale;

/** What one checkpoint, compaction or backup did. */
public record Report(
        Cause cause, long pages, long bytes, long syncs, long longestSyncNanos, long sleptNanos, long durationNanos) {
    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "cause %s, %d pages, %d bytes, %d syncs (longest %.1f ms), slept %.0f ms of %.0f ms",
                cause.name().toLowerCase(Locale.ROOT),
                pages,
                bytes,
                syncs,
                longestSyncNanos / 1e6,
                sleptNanos / 1e6,
                durationNanos / 1e6);
    }
}
