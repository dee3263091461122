package io.gangway.engine.common;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ranges of stored keys, in order, of which no two overlap or touch. Immutable. */
public final class RangeSet {
    public static final RangeSet NONE = new RangeSet(List.of());
    public static final RangeSet ALL = new RangeSet(List.of(KeyRange.ALL));

    private final List<KeyRange> ranges;

    private RangeSet(List<KeyRange> ranges) {
        this.ranges = ranges;
    }

    /** Returns the keys that any of these ranges holds. */
    public static RangeSet of(Collection<KeyRange> ranges) {
        List<KeyRange> sorted = new ArrayList<>(ranges);
        sorted.removeIf(KeyRange::isEmpty);
        sorted.sort(Comparator.comparing(KeyRange::lower, Keys.ORDER));
        List<KeyRange> joined = new ArrayList<>();
        for (KeyRange range : sorted) {
            int last = joined.size() - 1;
            if (last >= 0 && Keys.compare(range.lower(), joined.get(last).upper()) <= 0) {
                joined.set(
                        last,
                        new KeyRange(
                                joined.get(last).lower(),
                                Keys.max(joined.get(last).upper(), range.upper())));
            } else {
                joined.add(range);
            }
        }
        return new RangeSet(List.copyOf(joined));
    }

    public List<KeyRange> ranges() {
        return ranges;
    }

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    public boolean contains(byte[] key) {
        KeyRange range = endingAfter(key);
        return range != null && Keys.compare(range.lower(), key) <= 0;
    }

    /** Says whether it has a key from one bound up to another. */
    public boolean overlaps(byte[] lower, byte[] upper) {
        KeyRange range = endingAfter(lower);
        return range != null && Keys.compare(range.lower(), upper) < 0;
    }

    /** Returns the first range that holds a key or lies beyond it, or null. */
    public @Nullable KeyRange endingAfter(byte[] key) {
        int index = indexEndingAfter(key);
        return index == ranges.size() ? null : ranges.get(index);
    }

    private int indexEndingAfter(byte[] key) {
        int low = 0;
        int high = ranges.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (Keys.compare(ranges.get(middle).upper(), key) <= 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    public RangeSet within(KeyRange bounds) {
        return intersect(of(List.of(bounds)));
    }

    /** Returns the part from a key on. */
    public RangeSet from(byte[] key) {
        return within(new KeyRange(key, KeyRange.ALL.upper()));
    }

    public RangeSet intersect(RangeSet other) {
        List<KeyRange> shared = new ArrayList<>();
        for (KeyRange bounds : other.ranges) {
            for (int i = indexEndingAfter(bounds.lower());
                    i < ranges.size() && Keys.compare(ranges.get(i).lower(), bounds.upper()) < 0;
                    i++) {
                shared.add(ranges.get(i).intersect(bounds));
            }
        }
        return new RangeSet(List.copyOf(shared));
    }

    public RangeSet minus(RangeSet other) {
        return intersect(other.complement());
    }

    public RangeSet complement() {
        List<KeyRange> gaps = new ArrayList<>();
        byte[] lower = KeyRange.ALL.lower();
        for (KeyRange range : ranges) {
            gaps.add(new KeyRange(lower, range.lower()));
            lower = range.upper();
        }
        gaps.add(new KeyRange(lower, KeyRange.ALL.upper()));
        return of(gaps);
    }

    /**
     * Returns a set of no more than so many ranges that holds this one. It closes the gaps whose ends are most alike.
     */
    public RangeSet coarsened(int maxRanges) {
        if (ranges.size() <= maxRanges) {
            return this;
        }
        RangeSet hull = of(List.of(new KeyRange(
                ranges.get(0).lower(), ranges.get(ranges.size() - 1).upper())));
        return hull.minus(of(hull.minus(this).ranges.stream()
                .sorted(Comparator.comparingInt(gap -> Keys.commonPrefix(gap.lower(), gap.upper())))
                .limit(maxRanges - 1L)
                .toList()));
    }
}
