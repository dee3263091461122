package io.gangway.engine.tx;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a transaction has read: keys, and the parts of ranges that its scans came through. One thread. */
final class ReadSet {
    /** The part of a range that one scan has visited. */
    static final class Visit {
        private final KeyRange range;
        private final Direction direction;
        private byte @Nullable [] lastKey;
        private boolean complete;

        private Visit(KeyRange range, Direction direction) {
            this.range = range;
            this.direction = direction;
        }

        /** Extends the visit through a key, or to the end if that is null. */
        void reached(byte @Nullable [] key) {
            lastKey = key;
            complete = key == null;
        }

        private KeyRange visited() {
            byte[] start = direction.start(range);
            return complete
                    ? range
                    : direction.between(start, lastKey == null ? start : direction.after(lastKey.clone()));
        }
    }

    private final Set<byte[]> keys = new TreeSet<>(Keys.ORDER);
    private final List<Visit> visits = new ArrayList<>(0);

    void add(byte[] key) {
        keys.add(key);
    }

    Visit visit(KeyRange range, Direction direction) {
        Visit visit = new Visit(range, direction);
        visits.add(visit);
        return visit;
    }

    Footprint footprint() {
        return new Footprint(keys, ranges());
    }

    /** Returns the visited ranges, in order, with those that touch merged. */
    private List<KeyRange> ranges() {
        if (visits.isEmpty()) {
            return List.of();
        }
        List<KeyRange> merged = new ArrayList<>();
        visits.stream()
                .map(Visit::visited)
                .filter(range -> !range.isEmpty())
                .sorted(Comparator.comparing(KeyRange::lower, Keys.ORDER))
                .forEachOrdered(range -> {
                    KeyRange last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
                    if (last != null && Keys.compare(range.lower(), last.upper()) < 0) {
                        merged.set(
                                merged.size() - 1, new KeyRange(last.lower(), Keys.max(last.upper(), range.upper())));
                    } else {
                        merged.add(range);
                    }
                });
        return merged;
    }
}
