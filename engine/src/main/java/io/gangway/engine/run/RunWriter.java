package io.gangway.engine.run;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.Lifetime;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import io.gangway.engine.page.RunEntry;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeMerger;
import io.gangway.io.Gate;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes and cuts runs within one generation. One thread. */
public final class RunWriter {
    /** The most ranges in a run's coverage. Every get searches them, and every root stores them. */
    private static final int MAX_RANGES = 32;

    /**
     * What is known of a run before it is written.
     *
     * @param keys how many changes it will have
     * @param hiddenBytes about how many bytes of older entries its deletes hide
     * @param coverage ranges that hold all of its keys
     */
    public record Outline(long keys, long hiddenBytes, RangeSet coverage) {
        /** Returns an outline whose coverage is short, and leaves out the ranges that the same checkpoint merges. */
        public static Outline of(long keys, long hiddenBytes, RangeSet spilled, RangeSet merged, RangeSet swept) {
            return new Outline(keys, hiddenBytes, without(spilled.coarsened(MAX_RANGES / 2), merged, swept));
        }
    }

    private final PageReader reader;
    private final Generation generation;

    public RunWriter(PageReader reader, Generation generation) {
        this.reader = reader;
        this.generation = generation;
    }

    /** Writes puts and deletes, of which there is at least one, as a new run. */
    public RunEntry spill(Changes changes, Outline outline) throws IOException {
        long before = generation.heldBytes();
        Filter filter = Filter.sizedFor(outline.keys);
        Changes noted = () -> {
            Changes.Change change = changes.next();
            if (change != null) {
                if (change.end() != null || !outline.coverage.contains(change.key())) {
                    throw generation.refusal("a run was about to get a change that no read would find");
                }
                filter.add(change.key());
            }
            return change;
        };
        generation.expect(Lifetime.RUN);
        Tree tree = merge(Tree.empty(reader, generation.number()), noted);
        List<Pointer> blocks = new ArrayList<>();
        for (ByteBuffer block : filter.blocks()) {
            blocks.add(generation.write(block, false, Heat.PROTECTED));
        }
        return new RunEntry(
                tree.run(),
                generation.heldBytes() - before,
                outline.hiddenBytes,
                tree.height(),
                Objects.requireNonNull(tree.top()),
                List.copyOf(blocks),
                outline.coverage);
    }

    /**
     * Removes some ranges from each run, and returns the runs that still have entries. Large values go too, unless they
     * were {@linkplain Generation#handOver handed over}.
     *
     * @param swept the part of those ranges that the sweep has passed
     */
    public List<RunEntry> cut(List<RunEntry> runs, RangeSet ranges, RangeSet swept) throws IOException {
        generation.expect(Lifetime.SHORT);
        List<RunEntry> left = new ArrayList<>();
        for (RunEntry run : runs) {
            RunEntry rest = run.coverage().intersect(ranges).isEmpty() ? run : cut(run, ranges, swept);
            if (rest != null) {
                left.add(rest);
            }
        }
        return left;
    }

    private @Nullable RunEntry cut(RunEntry run, RangeSet ranges, RangeSet swept) throws IOException {
        long before = generation.heldBytes();
        Tree old = Tree.of(reader, run);
        Iterator<KeyRange> cuts = ranges.ranges().stream()
                .filter(range -> hasEntry(run, old, range))
                .iterator();
        Tree tree = merge(old, () -> cuts.hasNext() ? deletionOf(cuts.next()) : null);
        if (tree.top() == null) {
            run.filter().forEach(generation::retire);
            return null;
        }
        RangeSet coverage = without(run.coverage(), ranges, swept);
        long bytes = run.bytes() + generation.heldBytes() - before;
        if (coverage.isEmpty() || bytes <= 0) {
            throw generation.refusal("a run has entries beyond its ranges or its size");
        }
        long hiddenBytes = (long) Math.ceil((double) run.hiddenBytes() * bytes / run.bytes());
        return new RunEntry(run.number(), bytes, hiddenBytes, tree.height(), tree.top(), run.filter(), coverage);
    }

    /** Returns a run whose ranges begin and end at its own keys, so that their bounds spell no other key. */
    public RunEntry tighten(RunEntry run) {
        Tree tree = Tree.of(reader, run);
        List<KeyRange> ranges = new ArrayList<>();
        for (KeyRange range : run.coverage().ranges()) {
            byte[] first = firstKey(tree, range, Direction.FORWARD);
            byte[] last = firstKey(tree, range, Direction.REVERSE);
            if (first != null && last != null) {
                ranges.add(new KeyRange(first, Keys.successor(last)));
            }
        }
        if (ranges.isEmpty()) {
            throw generation.refusal("a run has entries beyond its ranges");
        }
        return new RunEntry(
                run.number(),
                run.bytes(),
                run.hiddenBytes(),
                run.height(),
                run.top(),
                run.filter(),
                RangeSet.of(ranges));
    }

    private static byte @Nullable [] firstKey(Tree tree, KeyRange range, Direction direction) {
        // The store stays open while a generation is written, so the scan needs no gate that can be shut.
        Source entries = tree.scan(range, direction, new Gate());
        entries.seek(direction.start(range));
        return entries.copyKey(Keys.EMPTY);
    }

    /** Says whether a run has an entry in a range. Cutting a range without any would rewrite a leaf for nothing. */
    private static boolean hasEntry(RunEntry run, Tree tree, KeyRange range) {
        return run.coverage().overlaps(range.lower(), range.upper())
                && tree.changesIn(RangeSet.of(List.of(range)), 1).next() != null;
    }

    private static Changes.Change deletionOf(KeyRange range) {
        return new Changes.Change(range.lower(), range.upper(), null);
    }

    private Tree merge(Tree tree, Changes changes) throws IOException {
        return new TreeMerger(tree, generation, Runnable::run, () -> false)
                .apply(changes)
                .tree();
    }

    /**
     * Takes cuts out of a coverage. If that leaves too many ranges, it takes out only the swept ones, since the policy
     * plans the next sweep by what is still covered.
     */
    private static RangeSet without(RangeSet coverage, RangeSet cuts, RangeSet swept) {
        RangeSet exact = coverage.minus(cuts);
        return exact.ranges().size() <= MAX_RANGES
                ? exact
                : coverage.minus(swept).coarsened(MAX_RANGES);
    }
}
