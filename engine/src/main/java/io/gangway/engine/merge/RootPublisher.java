package io.gangway.engine.merge;

import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Identity;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.page.RunEntry;
import io.gangway.engine.run.RunWriter;
import io.gangway.engine.state.Frozen;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.tree.Relocation;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeMerger;
import io.gangway.engine.tx.Expiry;
import io.gangway.engine.view.View;
import io.gangway.io.Failure;
import io.gangway.io.NoSpaceException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one place where a root is written. Used by one thread at a time: the holder of the checkpointer's lock, or
 * whoever opens or closes the store.
 *
 * <p>A job works in <em>rounds</em>. Each builds a whole tree and its runs, and ends with a root, after which the pages
 * that it replaced can be reused. So rewriting a tree takes only a little more space than the tree.
 *
 * <p>Invariants:
 *
 * <ol>
 * <li>A root's LSN moves only when its tree and runs hold all of the frozen buffer. A root that is published part-way
 *       keeps the old one, so that recovery replays what they still lack.
 * <li>A root's reach is at least the LSN of anything in its pages, so that recovery notices a log that ends too early.
 * <li>Readers move to a tree only once its root is durable, and pages are freed only after that.
 *   <li>A range that a round merges into the tree is cut out of every run in the same root, so newer data never lies
 *       beneath older.
 * </ol>
 */
public final class RootPublisher {
    private static final int ROUNDS_PER_TREE = 12;
    private static final long SHORTEST_ROUND_BYTES = 64 << 10;

    /** The work of one round, which builds on a view, and should end soon once it has had enough. */
    private interface Round {
        Built run(View view, Generation generation, BooleanSupplier enough) throws IOException;
    }

    /**
     * What a round has built.
     *
     * @param resumeAt where the next round must go on, or null if this one reached the end
     * @param complete whether it holds all of the frozen buffers
     */
    private record Built(
            Tree tree, List<RunEntry> runs, byte[] sweepFrom, byte @Nullable [] resumeAt, boolean complete) {}

    private final PageStore pages;
    private final StoreState state;
    private final Expiry expiry;
    private final Failure failure;
    private final Executor readers;
    private final Settings settings;
    private final long roundBytes;
    private final int runPieceBytes;
    private final AtomicLong bytesWritten = new AtomicLong();

    /** How often the length of a round is halved, because the disk was found full since the last whole checkpoint. */
    private int roundHalvings;

    /** The {@link #room} when the disk was last found full. */
    private long roomWhenFull;

    /** Takes the threads that read ahead of a merge. */
    public RootPublisher(
            PageStore pages, StoreState state, Expiry expiry, Failure failure, Executor readers, Settings settings) {
        this.pages = pages;
        this.state = state;
        this.expiry = expiry;
        this.failure = failure;
        this.readers = readers;
        this.settings = settings;
        this.roundBytes = settings.sizes().roundBytes();
        // A sweep holds a piece of every run, and those together should stay small beside the write buffer.
        this.runPieceBytes = (int) Math.min(
                settings.sizes().stretchBytes(),
                settings.writeBufferBytes() / (4L * settings.sizes().sweep().maxRuns()));
    }

    /** Writes the pages and the first root of a new store, which holds these entries and needs no log. */
    public static void publishFirst(
            Settings settings,
            Path rootFile,
            long fileBytes,
            Identity identity,
            HistoryPoint point,
            Changes entries,
            Pacer pacer)
            throws IOException {
        // It has a failure of its own, since trouble with a copy is none of its source's.
        try (PageStore pages = PageStore.create(settings, rootFile, fileBytes, identity);
                Generation generation = pages.begin(pacer, new Failure(), true)) {
            Tree empty = Tree.empty(pages.reader(), Tree.NO_RUN);
            Tree tree = new TreeMerger(empty, generation, Runnable::run, () -> false)
                    .apply(entries)
                    .tree();

            generation.publish(new Manifest(
                    generation.number(),
                    point,
                    point.lsn(),
                    tree.height(),
                    tree.top(),
                    List.of(),
                    Keys.EMPTY,
                    List.of()));
        }
    }

    /**
     * Publishes the root that was recovered again, durably, in the present format, and without the flag of a clean
     * close.
     */
    public void publishOpened(long logSalt) throws IOException {
        pages.startWriting(logSalt, settings.archive());
    }

    /** Publishes the last root again, with the flag that keeps unlogged tables. The tree must hold all of them. */
    public void publishClosed() throws IOException {
        pages.recordCleanClose();
    }

    /**
     * Merges a plan's changes from a key on, for one round. Returns the key at which to go on, or null after the last.
     */
    byte @Nullable [] merge(Frozen frozen, Plan plan, byte[] from, Changes changes, Pacer pacer) throws IOException {
        return round(frozen, pacer, false, () -> false, (view, generation, enough) -> {
            Built built = merge(
                    view,
                    generation,
                    enough,
                    changes,
                    plan.merged().from(from),
                    plan.swept().from(from));
            boolean done = built.resumeAt == null;
            return new Built(
                    built.tree,
                    built.runs,
                    done ? plan.sweepFrom() : built.sweepFrom,
                    built.resumeAt,
                    done && plan.spill() == null);
        });
    }

    /** Writes the last changes of the frozen buffers as a run. */
    void spill(Frozen frozen, RunWriter.Outline outline, Changes changes, Pacer pacer) throws IOException {
        round(frozen, pacer, false, () -> false, (view, generation, enough) -> {
            Manifest old = view.root().manifest();
            List<RunEntry> runs = new ArrayList<>(old.runs());
            runs.add(0, new RunWriter(pages.reader(), generation).spill(changes, outline));
            return new Built(view.tree(), runs, old.sweepFrom(), null, true);
        });
    }

    /** Takes the sweep one round further, with no buffer. It ends early on request. */
    void drainFromCursor(Pacer pacer, BooleanSupplier endEarly) throws IOException {
        round(null, pacer, false, endEarly, (view, generation, enough) -> {
            RangeSet ahead = view.runs().coverage().from(view.root().manifest().sweepFrom());
            RangeSet ranges = ahead.isEmpty() ? view.runs().coverage() : ahead;
            Built built = merge(view, generation, enough, Changes.NONE, ranges, ranges);
            return new Built(
                    built.tree,
                    built.runs,
                    Objects.requireNonNullElse(built.resumeAt, Keys.EMPTY),
                    built.resumeAt,
                    false);
        });
    }

    /**
     * Merges the runs from a key on for one round, which ends early on request. Returns the key at which to go on, or
     * null.
     */
    byte @Nullable [] drain(byte[] from, Pacer pacer, BooleanSupplier endEarly) throws IOException {
        RangeSet ranges = state.views().current().runs().coverage().from(from);
        return ranges.isEmpty()
                ? null
                : round(
                        null,
                        pacer,
                        true,
                        endEarly,
                        (view, generation, enough) -> merge(view, generation, enough, Changes.NONE, ranges, ranges));
    }

    /** Moves pages for one round, which ends early on request. Returns the key at which to go on, or null. */
    byte @Nullable [] compact(Relocation relocation, Pacer pacer, BooleanSupplier endEarly) throws IOException {
        return round(null, pacer, true, endEarly, (view, generation, enough) -> {
            TreeMerger.Result result = new TreeMerger(view.tree(), generation, readers, enough).compact(relocation);
            // The sweep's cursor starts anew, since it may spell a key that was deleted. So may the bounds of the runs
            // that were spilled meanwhile, which come from the tree's old separators and from where the drain paused.
            List<RunEntry> runs = view.root().manifest().runs();
            if (result.resumeAt() == null) {
                runs = runs.stream()
                        .map(new RunWriter(pages.reader(), generation)::tighten)
                        .toList();
            }
            return new Built(result.tree(), runs, Keys.EMPTY, result.resumeAt(), false);
        });
    }

    /**
     * Merges changes, and the runs' entries in the swept ranges, into the tree, and cuts what it has passed out of the
     * runs.
     */
    private Built merge(
            View view, Generation generation, BooleanSupplier enough, Changes changes, RangeSet merged, RangeSet swept)
            throws IOException {
        TreeMerger.Result result = new TreeMerger(view.tree(), generation, readers, enough)
                .apply(view.runs().beneath(changes, swept, runPieceBytes), swept);
        KeyRange passed = new KeyRange(Keys.EMPTY, Objects.requireNonNullElse(result.resumeAt(), KeyRange.ALL.upper()));
        Manifest old = view.root().manifest();
        List<RunEntry> runs =
                new RunWriter(pages.reader(), generation).cut(old.runs(), merged.within(passed), swept.within(passed));
        return new Built(result.tree(), runs, old.sweepFrom(), result.resumeAt(), false);
    }

    private byte @Nullable [] round(
            @Nullable Frozen frozen, Pacer pacer, boolean pack, BooleanSupplier endEarly, Round round)
            throws IOException {
        failure.check();
        freeUnused();
        Manifest old = manifest();
        long limit = roundLimit(pacer);
        long bytesBefore = pacer.bytes();
        try (Generation generation = pages.begin(pacer, failure, pack || roundHalvings > 0)) {
            Built built = round.run(
                    state.views().current(),
                    generation,
                    () -> endEarly.getAsBoolean()
                            || generation.retiredBytes() >= limit
                            // A run's pages are retired only at the round's end, so its new keys count as they are
                            // written.
                            || (!old.runs().isEmpty() && generation.heldBytes() >= limit));
            Frozen held = built.complete ? frozen : null;
            generation.publish(new Manifest(
                    generation.number(),
                    held == null ? old.point() : held.last(),
                    frozen == null ? old.reachLsn() : Math.max(frozen.lastLsn(), old.reachLsn()),
                    built.tree.height(),
                    built.tree.top(),
                    List.copyOf(built.runs),
                    built.sweepFrom,
                    List.of()));
            install(built.tree, built.complete);
            return built.resumeAt;
        } catch (NoSpaceException e) {
            roundHalvings = Math.min(Integer.SIZE, roundHalvings + 2);
            roomWhenFull = room();
            throw e;
        } finally {
            bytesWritten.addAndGet(pacer.bytes() - bytesBefore);
        }
    }

    /** Returns how much a round may replace. A pacing that syncs only at the end has one round, unless space is short.
     */
    private long roundLimit(Pacer pacer) {
        long usual = pacer.syncsSlices() ? Math.max(roundBytes, pages.liveBytes() / ROUNDS_PER_TREE) : Long.MAX_VALUE;
        if (roundHalvings == 0) {
            return usual;
        }
        // Under a quota the disk always seems to have room, so only what it has gained since it was full counts.
        long affordable = Math.max(Math.min(usual, pages.liveBytes()) >> roundHalvings, roomGained() / 4);
        return Math.max(Math.min(roundBytes, SHORTEST_ROUND_BYTES), Math.min(usual, affordable));
    }

    /** Returns how much more room there is than when the disk was last found full. */
    long roomGained() {
        return room() - roomWhenFull;
    }

    /** Returns the free space on the disk and within the page files. */
    private long room() {
        return settings.disk().usableBytes(settings.directory()) + pages.fileBytes() - pages.takenBytes();
    }

    /** Says whether snapshots keep so many replaced pages that work which can wait should not replace more. */
    boolean readersHoldMuch() {
        freeUnused();
        return pages.hasRetired() && pages.takenBytes() - pages.liveBytes() > pages.liveBytes() / ROUNDS_PER_TREE;
    }

    private void install(Tree tree, boolean merged) {
        try {
            if (merged) {
                state.installMerged(tree, pages.current());
                roundHalvings = 0;
            } else {
                state.install(tree, pages.current());
            }
            freeUnused();
        } catch (RuntimeException | Error e) {
            // Memory no longer matches the root, so no further root may be built on it.
            failure.set(e);
            throw e;
        }
    }

    /**
     * Frees the buffers and the pages that no reader needs. This is where old transactions expire, and are rolled back.
     */
    void freeUnused() {
        expiry.expireOldReaders();
        pages.release(state.pinnedGenerations());
    }

    /** Waits while readers that are too young to expire hold too many old buffers, so that they cannot pile up. */
    void awaitYoungReaders() {
        expiry.awaitYoungReaders();
    }

    /** Cuts the free end off the page files, and returns how many blocks are left. */
    long truncate() throws IOException {
        failure.check();
        freeUnused();
        return pages.truncate();
    }

    /** Says whether a reader still holds a generation before this one. */
    boolean isReadBefore(long generation) {
        long[] pinned = state.pinnedGenerations();
        return pinned.length > 0 && pinned[0] < generation;
    }

    long oldestReaderAgeNanos() {
        return state.views().oldestPinAgeNanos();
    }

    /** Zeroes free blocks from one on, and ends early on request. Returns the block at which to go on, or null. */
    @Nullable
    Long wipe(long from, Pacer pacer, BooleanSupplier endEarly) throws IOException {
        truncate();
        return pages.wipe(from, pacer, failure, endEarly);
    }

    long liveBytes() {
        return pages.liveBytes();
    }

    /** Returns the manifest of the last root. Any thread may ask. */
    Manifest manifest() {
        return pages.current().manifest();
    }

    /** Returns the bytes of pages that were written since the store was opened. Any thread may ask. */
    public long bytesWritten() {
        return bytesWritten.get();
    }
}
