package io.gangway.engine.page;

import java.util.List;
import java.util.stream.Stream;

/** What the filters of runs have answered to gets. Thread-safe, but under many threads a few may go uncounted. */
@SuppressWarnings("EnumOrdinal") // the ordinals only index an array in memory
public final class FilterCounts {
    /** What came of asking a filter about a key. */
    public enum Result {
        /** It ruled the key out, which spared a look into the run. */
        ABSENT,
        /** It let the key through, and the run had it. */
        HIT,
        /** It let the key through in vain. */
        FALSE_POSITIVE
    }

    private final List<RoughCounter> counts =
            Stream.generate(RoughCounter::new).limit(Result.values().length).toList();

    public void add(Result result) {
        counts.get(result.ordinal()).add(1);
    }

    public long sum(Result result) {
        return counts.get(result.ordinal()).sum();
    }
}
