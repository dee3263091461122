package io.gangway.checkpoint;

import io.gangway.checkpoint.policy.SyncPolicy;
import java.time.Duration;

/**
 * How a checkpoint syncs, and how long it sleeps after a sync. Every pacing spreads its writes over the same time, and
 * none sleeps when it is behind, or while a close or a requested checkpoint waits. Compaction and backup sleep after
 * their syncs in the same way. Immutable.
 */
public sealed interface Pacing permits SyncPolicy {
    /**
     * Returns the default: small slices, each synced, and after a sync that took over twice as long as recent ones, a
     * sleep as long as that sync. A checkpoint also sleeps on for as long as the log's flushes stay slow, which shows
     * that others are using the disk. Once it has met them, it works ahead of its schedule between their bursts.
     */
    static Pacing adaptive() {
        return SyncPolicy.RELATIVE;
    }

    /**
     * As {@link #adaptive()}, but a sync is slow if it takes longer than a threshold, and the sleep is its time
     * multiplied by a ratio. The log's flushes do not lengthen it.
     *
     * @throws IllegalArgumentException if either is negative, or the ratio is not finite
     */
    static Pacing adaptive(Duration threshold, double ratio) {
        return SyncPolicy.above(threshold, ratio);
    }

    /**
     * Returns a pacing with small slices, which sleeps equally long after every sync.
     *
     * @throws IllegalArgumentException if the sleep is negative
     */
    static Pacing fixed(Duration sleep) {
        return SyncPolicy.always(sleep);
    }

    /** Returns a pacing that syncs each file once, at the end, and never sleeps after it. */
    static Pacing none() {
        return SyncPolicy.AT_END;
    }
}
