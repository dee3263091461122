package io.gangway.engine.admin;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.HiddenKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a salvage could not copy. Filled by one thread.
 *
 * @param keys stored keys of which some or all may be missing
 * @param doubts what may be wrong beyond that, a sentence each
 */
public record Losses(List<LostKeys> keys, List<LostCommits> commits, List<String> doubts) {
    /** A range of stored keys, and what was wrong with its page. */
    public record LostKeys(KeyRange range, String cause) {
        /** Splits the range by these tables and the catalog, since a page may span several. */
        Stream<LostRange> byTable(List<TableSummary> tables) {
            return Stream.concat(
                            Stream.of(TableSummary.standIn(HiddenKeys.CATALOG)),
                            tables.stream().sorted(Comparator.comparingInt(TableSummary::id)))
                    .flatMap(table -> Stream.of(KeyRange.ofTable(table.id()).intersect(range))
                            .filter(part -> !part.isEmpty())
                            .map(part -> new LostRange(table, Keys.userKey(part.lower()), part.userUpper(), cause)));
        }
    }

    /**
     * Lost keys of one table. A bound comes from a page, and may be cut shorter than any key.
     *
     * @param from the first key, which is empty at the start of the table
     * @param before the bound above the last key, or null at the end of the table
     */
    public record LostRange(TableSummary table, byte[] from, byte @Nullable [] before, String cause) {}

    /** Consecutive log records, both ends included. */
    public record LostCommits(long firstLsn, long lastLsn) {}

    Losses() {
        this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    public boolean isEmpty() {
        return keys.isEmpty() && commits.isEmpty() && doubts.isEmpty();
    }
}
