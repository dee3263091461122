package io.gangway.engine.page;

/** How much a block is in demand. A rewritten page inherits it, so a checkpoint does not empty the cache. */
public enum Heat {
    UNCACHED,
    PROBATION,
    PROTECTED;

    public Heat max(Heat other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
