package io.gangway.engine.run;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.MergedChanges;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Overlay;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.FilterCounts;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.RunEntry;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeChecker;
import io.gangway.io.Gate;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one root, for reading. Immutable and thread-safe; their pages stay readable only while its generation is
 * pinned.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>An entry of a run is newer than any of its key in an older run or in the tree, so the first that a read meets
 *       counts.
 *   <li>A run's filter and coverage let each of its keys through. They may also let others through.
 *   <li>A run holds deletes of single keys, but no deleted ranges.
 * </ol>
 */
public final class Runs {
    private final PageReader reader;
    /** Newest first. */
    private final List<RunEntry> entries;

    public Runs(PageReader reader, Manifest manifest) {
        this.reader = reader;
        this.entries = manifest.runs();
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Returns a key's newest value, {@link Layer#DELETED}, {@link Layer#EXPIRED}, or null if no run has the key. */
    public byte @Nullable [] get(byte[] key, Moment moment) {
        long hash = Filter.hash(key);
        for (int i = 0; i < entries.size(); i++) {
            RunEntry run = entries.get(i);
            byte[] value = run.coverage().contains(key) ? get(run, key, hash, moment) : null;
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    private byte @Nullable [] get(RunEntry run, byte[] key, long hash, Moment moment) {
        if (!Filter.mayHold(reader, run.filter(), hash)) {
            reader.filterCounts().add(FilterCounts.Result.ABSENT);
            return null;
        }
        byte[] value = Tree.of(reader, run).get(key, moment);
        reader.filterCounts().add(value == null ? FilterCounts.Result.FALSE_POSITIVE : FilterCounts.Result.HIT);
        return value;
    }

    /** Returns the runs as trees, newest first. */
    public List<Tree> trees() {
        return entries.stream().map(run -> Tree.of(reader, run)).toList();
    }

    /** Says whether any of so many of the newest runs has an entry for a key. */
    public boolean isInNewest(int count, byte[] key) {
        long hash = Filter.hash(key);
        return entries.subList(0, count).stream()
                .anyMatch(run -> run.coverage().contains(key)
                        && Filter.mayHold(reader, run.filter(), hash)
                        && Tree.of(reader, run).holds(key));
    }

    /** Returns the entries of a range over those of the tree, with the deletes among them. */
    public Source over(Source tree, KeyRange range, Direction direction, Gate gate) {
        List<Source> sources = new ArrayList<>();
        for (RunEntry run : entries) {
            if (run.coverage().overlaps(range.lower(), range.upper())) {
                sources.add(Tree.of(reader, run).scan(range, direction, gate));
            }
        }
        return sources.isEmpty() ? tree : new Overlay(new RunsSource(sources, direction), tree, direction);
    }

    /** Says false if no run has a delete in a range. */
    public boolean mayDelete(KeyRange range) {
        return entries.stream()
                .anyMatch(run -> run.hiddenBytes() > 0 && run.coverage().overlaps(range.lower(), range.upper()));
    }

    /** Returns the keys for which any run may have an entry. */
    public RangeSet coverage() {
        return RangeSet.of(entries.stream()
                .flatMap(run -> run.coverage().ranges().stream())
                .toList());
    }

    /** Returns the most runs that lie over any one key. */
    public int depth() {
        return entries.stream()
                .flatMap(run -> run.coverage().ranges().stream())
                .mapToInt(range -> (int) entries.stream()
                        .filter(run -> run.coverage().contains(range.lower()))
                        .count())
                .max()
                .orElse(0);
    }

    /** Returns newer changes over the runs' entries in some ranges. Each run is read in pieces of a size. */
    public Changes beneath(Changes newer, RangeSet ranges, int pieceBytes) {
        List<Changes> parts = new ArrayList<>();
        for (RunEntry run : entries) {
            // Coverage only selects the runs, so that no entry is left unread which a cut of these ranges would drop.
            if (!run.coverage().intersect(ranges).isEmpty()) {
                parts.add(Tree.of(reader, run).changesIn(ranges, pieceBytes));
            }
        }
        return parts.isEmpty() ? newer : new MergedChanges(newer, MergedChanges.of(parts));
    }

    /** Checks each run's pages, filter, coverage and size. */
    public void check(TreeChecker checker) {
        for (RunEntry run : entries) {
            long before = checker.reachedBytes();
            Filter filter = new Filter(run.filter().stream().map(checker::read).toList());
            checker.check(Tree.of(reader, run), key -> run.coverage().contains(key) && filter.mayHold(key));
            if (checker.reachedBytes() - before != run.bytes()) {
                throw reader.damage(run.top(), "the run does not have the size that the manifest gives");
            }
        }
    }
}
