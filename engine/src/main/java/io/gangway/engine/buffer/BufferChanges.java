package io.gangway.engine.buffer;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Changes.Change;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of a frozen write buffer: each key's newest version, and deleted ranges cut around those keys. One
 * thread.
 */
final class BufferChanges implements Changes {
    private static final int PREFETCHED = 32;

    private final Versions versions;
    private final Nodes nodes;
    private final int[] sorted;
    private final ClearedRanges cleared;
    private final int first;
    private int position;
    private @Nullable KeyRange range;

    @SuppressWarnings("UnusedVariable") // keeps the JIT from dropping the loads
    private int touched;

    BufferChanges(Versions versions, Nodes nodes, int[] sorted, ClearedRanges cleared, byte[] from) {
        this.versions = versions;
        this.nodes = nodes;
        this.sorted = sorted;
        this.cleared = cleared;
        this.first = ceiling(from, 0);
        this.position = first;
        this.range = cleared.from(from);
    }

    @Override
    public @Nullable Change next() {
        byte[] key = nextLiveKey();
        if (range != null && (key == null || Keys.compare(range.lower(), key) < 0)) {
            byte[] end = key == null ? range.upper() : Keys.min(range.upper(), key);
            Change clear = new Change(range.lower(), end, null);
            range = cleared.from(end);
            return clear;
        }
        if (key == null) {
            return null;
        }
        if (range != null && Keys.compare(range.lower(), key) == 0) {
            range = cleared.from(Keys.successor(key));
        }
        int version = nodes.newest(sorted[position]);
        step();
        return new Change(
                key,
                null,
                versions.isDelete(version) ? null : versions.value(version),
                false,
                versions.deadline(version));
    }

    /** Moves past keys that a later range delete covers. */
    private byte @Nullable [] nextLiveKey() {
        for (; position < sorted.length; step()) {
            int node = sorted[position];
            byte[] key = nodes.key(node);
            if (versions.lsnOf(nodes.newest(node)) >= cleared.lsnAt(key)) {
                return key;
            }
        }
        return null;
    }

    private void step() {
        if (++position % PREFETCHED == 0) {
            prefetch(Math.min(sorted.length, position + PREFETCHED));
        }
    }

    /**
     * Loads the next nodes and values into the CPU's cache. They lie in commit order and not in key order, so each is a
     * cache miss, and these tight loops let the misses overlap.
     */
    private void prefetch(int end) {
        for (int i = position; i < end; i++) {
            touched += nodes.length(sorted[i]);
        }
        for (int i = position; i < end; i++) {
            touched += versions.touchValue(nodes.newest(sorted[i]));
        }
    }

    @Override
    public byte @Nullable [] peek(byte[] bound) {
        int found = ceiling(bound, Math.max(0, position - 1));
        return found == sorted.length ? null : nodes.key(sorted[found]);
    }

    /** Returns the position of the first key at or after a bound. It gallops, because that is usually near. */
    private int ceiling(byte[] bound, int from) {
        int low = from;
        int high = from;
        for (int stride = 1; high < sorted.length && nodes.compare(sorted[high], bound) < 0; stride *= 2) {
            low = high + 1;
            high = (int) Math.min(sorted.length, (long) high + stride);
        }
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (nodes.compare(sorted[middle], bound) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    @Override
    public long keysDone() {
        return (long) position - first;
    }
}
