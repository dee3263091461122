package io.gangway.engine.buffer;

import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a write buffer got after an LSN, for conflicts and for gaps. Used under the commit lock.
 *
 * <p>A search can walk either the keys that are asked about or the versions that are newer than the LSN. It costs about
 * as much as the shorter of those walks.
 */
final class ChangeFinder {
    /** A footprint this small is looked up without counting the newer versions first. */
    private static final int FEW = 8;

    /** About how many versions can be looked at in the time that it takes to put one key in order. */
    private static final long STEPS_PER_SORTED_KEY = 8;

    /** A range delete, and those before it. */
    private record Clear(KeyRange range, long lsn, @Nullable Clear before) {}

    private final Nodes nodes;
    private final Versions versions;
    private final KeyIndex keys;
    private final KeyOrder order;
    private @Nullable Clear lastClear;
    private long unorderedSteps;

    ChangeFinder(Nodes nodes, Versions versions, KeyIndex keys, KeyOrder order) {
        this.nodes = nodes;
        this.versions = versions;
        this.keys = keys;
        this.order = order;
    }

    void noteClear(KeyRange range, long lsn) {
        lastClear = new Clear(range, lsn, lastClear);
    }

    byte @Nullable [] firstChanged(Footprint footprint, long lsn, ClearedRanges cleared) {
        if (footprint.size() > FEW && hasFewerWrites(lsn, footprint.size())) {
            return firstOfNewer(footprint, lsn);
        }
        for (byte[] key : footprint.keys()) {
            int node = keys.find(key);
            if ((node != Nodes.NONE && versions.isWrittenAfter(node, lsn)) || cleared.lsnAt(key) > lsn) {
                return key;
            }
        }
        for (KeyRange range : footprint.ranges()) {
            byte[] key = cleared.overlapsSince(range, lsn) ? range.lower() : writtenSince(range, lsn, true);
            if (key != null) {
                return key;
            }
        }
        return null;
    }

    private boolean hasFewerWrites(long lsn, long limit) {
        long left = limit;
        for (int v = versions.last(); left > 0 && versions.isAfter(v, lsn); v = versions.before(v)) {
            left--;
        }
        for (Clear clear = lastClear; left > 0 && clear != null && clear.lsn > lsn; clear = clear.before) {
            left--;
        }
        return left > 0;
    }

    private byte @Nullable [] firstOfNewer(Footprint footprint, long lsn) {
        for (int v = versions.last(); versions.isAfter(v, lsn); v = versions.before(v)) {
            byte[] key = nodes.key(versions.nodeOf(v));
            if (!versions.isRemoval(v) && footprint.covers(key)) {
                return key;
            }
        }
        for (Clear clear = lastClear; clear != null && clear.lsn > lsn; clear = clear.before) {
            byte[] key = footprint.firstIn(clear.range);
            if (key != null) {
                return key;
            }
        }
        return null;
    }

    /**
     * Returns a key in a range that was put, or also deleted, after an LSN. It walks the range and the newer versions
     * in step. Sorting would hold up every commit, so where the keys are not in order it walks only the versions, until
     * that has cost as much as a sort.
     */
    byte @Nullable [] writtenSince(KeyRange range, long lsn, boolean deletesCount) {
        if (!versions.isAfter(versions.last(), lsn) || !order.mayHold(range)) {
            return null;
        }
        SkipList list = order.ifComplete(range);
        if (list == null && unorderedSteps > STEPS_PER_SORTED_KEY * keys.count()) {
            unorderedSteps = 0;
            list = order.of(range);
        }
        int node = list == null ? Nodes.NONE : list.ceiling(range.lower());
        for (int v = versions.last(); versions.isAfter(v, lsn); v = versions.before(v)) {
            if (list == null) {
                unorderedSteps++;
            } else if (node == Nodes.NONE || nodes.compare(node, range.upper()) >= 0) {
                return null;
            } else if (hasVersionSince(node, lsn, deletesCount)) {
                return nodes.key(node);
            } else {
                node = list.next(node);
            }
            int written = versions.nodeOf(v);
            if (counts(v, deletesCount)
                    && nodes.compare(written, range.lower()) >= 0
                    && nodes.compare(written, range.upper()) < 0) {
                return nodes.key(written);
            }
        }
        return null;
    }

    private boolean hasVersionSince(int node, long lsn, boolean deletesCount) {
        for (int v = nodes.newest(node); versions.isAfter(v, lsn); v = versions.older(v)) {
            if (counts(v, deletesCount)) {
                return true;
            }
        }
        return false;
    }

    /** Says whether a version counts as a change. The removal of an expired key never does, as expiry is no write. */
    private boolean counts(int version, boolean deletesCount) {
        return deletesCount ? !versions.isRemoval(version) : !versions.isDelete(version);
    }
}
