package io.gangway.testing;

import java.util.stream.LongStream;

/** The seeds of randomized tests. {@code -Dseed=N} replays one, and {@code -Dseeds=N} tries that many. */
public final class Seeds {
    private Seeds() {}

    public static LongStream first(int count) {
        Long only = Long.getLong("seed");
        return only != null ? LongStream.of(only) : LongStream.rangeClosed(1, Integer.getInteger("seeds", count));
    }
}
