package io.gangway.engine.lock;

import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.Intervals;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds who claims a key, among all prepared transactions' claims of one kind. Used under the commit lock. */
final class ClaimIndex {
    /** A claimed key, and whose it is. */
    record Hit(Claims claims, byte[] key) {}

    private final Intervals<Claims> single = new Intervals<>();
    private final Set<Claims.Part> withSingle = new LinkedHashSet<>();
    private final Set<Claims.Part> withBulk = new LinkedHashSet<>();
    private long singleCount;

    boolean isEmpty() {
        return single.isEmpty() && withBulk.isEmpty();
    }

    void add(Claims.Part part) {
        part.single.forEach(single::add);
        singleCount += part.single.size();
        if (!part.single.isEmpty()) {
            withSingle.add(part);
        }
        if (!part.bulk.isEmpty()) {
            withBulk.add(part);
        }
    }

    void remove(Claims.Part part) {
        part.single.forEach(single::remove);
        singleCount -= part.single.size();
        withSingle.remove(part);
        withBulk.remove(part);
    }

    /** Returns some claim on a key of a footprint, or null. It walks whichever side is the smaller. */
    @Nullable
    Hit find(Footprint footprint) {
        Hit hit = singleCount < footprint.size() ? searchFootprint(footprint) : searchIntervals(footprint);
        if (hit != null || withBulk.isEmpty()) {
            return hit;
        }
        for (Claims.Part part : withBulk) {
            for (Footprint claimed : part.bulk) {
                byte[] key = footprint.sharedWith(claimed);
                if (key != null) {
                    return new Hit(part.claims(), key);
                }
            }
        }
        return null;
    }

    private @Nullable Hit searchFootprint(Footprint footprint) {
        for (Claims.Part part : withSingle) {
            for (Intervals.Node<Claims> node : part.single) {
                byte[] key = footprint.firstIn(node.range());
                if (key != null) {
                    return new Hit(node.owner(), key);
                }
            }
        }
        return null;
    }

    private @Nullable Hit searchIntervals(Footprint footprint) {
        for (byte[] key : footprint.keys()) {
            Intervals.Node<Claims> node = single.overlapping(KeyRange.ofKey(key));
            if (node != null) {
                return new Hit(node.owner(), key);
            }
        }
        for (KeyRange range : footprint.ranges()) {
            Intervals.Node<Claims> node = single.overlapping(range);
            if (node != null) {
                return new Hit(
                        node.owner(), Keys.max(range.lower(), node.range().lower()));
            }
        }
        return null;
    }
}
