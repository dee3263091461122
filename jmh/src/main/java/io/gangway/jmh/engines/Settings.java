package io.gangway.jmh.engines;

/** What every engine is given. One that has no write buffer adds that memory to its cache. */
public record Settings(int cacheMiB, int bufferMiB, Goal goal) {
    /** What a measurement asks of an engine, so that a peer can take its best settings for that. */
    public enum Goal {
        THROUGHPUT,
        /** The work needs locks or two-phase commit, which RocksJava is faster without. */
        TRANSACTIONS,
        /** The work arrives at a fixed rate, so background writes may be slowed down to shorten the tail. */
        LATENCY
    }

    /** Gangway's default sizes. */
    public static final Settings DEFAULT = new Settings(256, 64, Goal.THROUGHPUT);

    public Settings aimingAt(Goal other) {
        return new Settings(cacheMiB, bufferMiB, other);
    }

    public long cacheBytes() {
        return (long) cacheMiB << 20;
    }

    public long bufferBytes() {
        return (long) bufferMiB << 20;
    }

    long memoryBytes() {
        return cacheBytes() + bufferBytes();
    }
}
