package io.gangway.engine.tools;

import io.gangway.engine.common.KeyRange;
import java.util.ArrayList;
import java.util.List;

/**
 * What a salvage could not copy. Filled by one thread.
 *
 * @param keys stored keys of which some or all may be missing
 * @param doubts what may be wrong beyond that, a sentence each
 */
public record Losses(List<LostKeys> keys, List<LostCommits> commits, List<String> doubts) {
    /** A range of stored keys, and what was wrong with its page. */
    public record LostKeys(KeyRange range, String cause) {}

    /** Consecutive log records, both ends included. */
    public record LostCommits(long firstLsn, long lastLsn) {}

    Losses() {
        this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    public boolean isEmpty() {
        return keys.isEmpty() && commits.isEmpty() && doubts.isEmpty();
    }
}
