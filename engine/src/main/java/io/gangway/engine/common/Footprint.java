package io.gangway.engine.common;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keys and ranges that a transaction has read, written or locked. They must not change while this is in use. */
public interface Footprint {
    static Footprint none() {
        return Listed.NONE;
    }

    static Footprint ofKeys(Collection<byte[]> keys) {
        return new Listed(keys, List.of());
    }

    static Footprint ofRange(KeyRange range) {
        return new Listed(List.of(), List.of(range));
    }

    /** Returns the number of keys and ranges. */
    long size();

    Iterable<byte[]> keys();

    Iterable<KeyRange> ranges();

    /** Returns the least key of a range that is one of these keys or lies in one of these ranges, or null. */
    byte @Nullable [] firstIn(KeyRange range);

    default boolean covers(byte[] key) {
        return firstIn(KeyRange.ofKey(key)) != null;
    }

    /** Returns a key that both footprints cover, or null. It walks the smaller, and searches the larger. */
    default byte @Nullable [] sharedWith(Footprint other) {
        if (other.size() < size()) {
            return other.sharedWith(this);
        }
        for (byte[] key : keys()) {
            if (other.covers(key)) {
                return key;
            }
        }
        for (KeyRange range : ranges()) {
            byte[] key = other.firstIn(range);
            if (key != null) {
                return key;
            }
        }
        return null;
    }

    /** A footprint in no order, which is searched from end to end. */
    record Listed(Collection<byte[]> keys, List<KeyRange> ranges) implements Footprint {
        private static final Listed NONE = new Listed(List.of(), List.of());

        @Override
        public long size() {
            return (long) keys.size() + ranges.size();
        }

        @Override
        public byte @Nullable [] firstIn(KeyRange range) {
            return Stream.concat(keys.stream().map(KeyRange::ofKey), ranges.stream())
                    .map(range::intersect)
                    .filter(shared -> !shared.isEmpty())
                    .map(KeyRange::lower)
                    .min(Keys.ORDER)
                    .orElse(null);
        }
    }
}
