package io.gangway.engine.common;

import java.util.Collection;
import java.util.List;

/** Keys and ranges that a transaction has read, written or locked. They must not change while this is in use. */
public record Footprint(Collection<byte[]> keys, List<KeyRange> ranges) {
    public static final Footprint NONE = new Footprint(List.of(), List.of());

    public static Footprint ofKeys(Collection<byte[]> keys) {
        return new Footprint(keys, List.of());
    }
}
