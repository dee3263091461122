package io.gangway.jmh.engines;

/**
 * What every engine is given. One that has no write buffer adds that memory to its cache.
 *
 * @param transactional whether the work needs locks or two-phase commit, which RocksJava is faster without
 */
public record Settings(int cacheMiB, int bufferMiB, boolean transactional) {
    /** Gangway's default sizes. */
    public static final Settings DEFAULT = new Settings(256, 64, false);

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
