package io.gangway.engine.merge;

import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.state.Frozen;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.tree.Sweep;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeMerger;
import io.gangway.engine.tx.Expiry;
import io.gangway.io.Failure;
import io.gangway.io.NoSpaceException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one place where a root is written. Used by one thread at a time: the holder of the checkpointer's lock, or
 * whoever opens or closes the store.
 *
 * <p>A job works in <em>rounds</em>. Each builds a whole tree, and ends with a root, after which the pages that it
 * replaced can be reused. So rewriting a tree takes only a little more space than the tree.
 *
 * <p>Invariants:
 *
 * <ol>
 * <li>A root's LSN moves only when its tree holds all of the frozen buffer. A root that is published part-way keeps the
 *     old one, so that recovery replays what the tree still lacks.
 * <li>A root's reach is at least the LSN of anything in its tree, so that recovery notices a log that ends too early.
 * <li>Readers move to a tree only once its root is durable, and pages are freed only after that.
 * </ol>
 */
public final class RootPublisher {
    private static final int ROUNDS_PER_TREE = 12;
    private static final long SHORTEST_ROUND_BYTES = 64 << 10;

    /** The merge of one round. */
    private interface Round {
        TreeMerger.Result run(TreeMerger merger) throws IOException;
    }

    private final PageStore pages;
    private final StoreState state;
    private final Expiry expiry;
    private final Failure failure;
    private final Executor readers;
    private final long roundBytes;
    private final AtomicLong bytesWritten = new AtomicLong();

    /** How often the length of a round is halved, because the disk was found full since the last whole checkpoint. */
    private int roundHalvings;

    /** Takes the threads that read ahead of a merge, and the least that a round replaces while the disk has room. */
    public RootPublisher(
            PageStore pages, StoreState state, Expiry expiry, Failure failure, Executor readers, long roundBytes) {
        this.pages = pages;
        this.state = state;
        this.expiry = expiry;
        this.failure = failure;
        this.readers = readers;
        this.roundBytes = roundBytes;
    }

    /** Writes the pages and the first root of a new store, which holds these entries and needs no log. */
    public static void publishFirst(Settings settings, Path rootFile, long fileBytes, Changes entries, Pacer pacer)
            throws IOException {
        // It has a failure of its own, since trouble with a copy is none of its source's.
        try (PageStore pages = PageStore.create(settings, rootFile, fileBytes);
                Generation generation = pages.begin(pacer, new Failure())) {
            Tree empty = new Tree(pages.reader(), null, 0);
            Tree tree = new TreeMerger(empty, generation, Runnable::run, () -> false)
                    .apply(entries)
                    .tree();
            generation.publish(tree.top(), tree.height(), 0, 0);
        }
    }

    /** Publishes the root that was recovered again, durably and without the flag of a clean close. */
    public void publishOpened() throws IOException {
        pages.startWriting();
    }

    /** Publishes the last root again, with the flag that keeps unlogged tables. The tree must hold all of them. */
    public void publishClosed() throws IOException {
        pages.recordCleanClose();
    }

    /** Merges changes of a frozen buffer for one round. Returns the key at which to go on, or null after the last. */
    byte @Nullable [] merge(Frozen frozen, Changes changes, Pacer pacer) throws IOException {
        return round(frozen, pacer, () -> false, merger -> merger.apply(changes));
    }

    /** Moves pages for one round, which ends early on request. Returns the key at which to go on, or null. */
    byte @Nullable [] compact(Sweep sweep, Pacer pacer, BooleanSupplier endEarly) throws IOException {
        return round(null, pacer, endEarly, merger -> merger.compact(sweep));
    }

    private byte @Nullable [] round(@Nullable Frozen frozen, Pacer pacer, BooleanSupplier endEarly, Round round)
            throws IOException {
        failure.check();
        freeUnused();
        Manifest old = pages.current().manifest();
        long limit = roundLimit(pacer);
        long bytesBefore = pacer.report().bytes();
        try (Generation generation = pages.begin(pacer, failure)) {
            BooleanSupplier enough = () -> endEarly.getAsBoolean() || generation.retiredBytes() >= limit;
            TreeMerger.Result result =
                    round.run(new TreeMerger(state.views().current().tree(), generation, readers, enough));
            boolean merged = frozen != null && result.resumeAt() == null;
            long reachLsn = frozen == null ? old.reachLsn() : Math.max(frozen.lastLsn(), old.reachLsn());
            long lsn = frozen != null && merged ? frozen.lastLsn() : old.lsn();
            generation.publish(result.tree().top(), result.tree().height(), lsn, reachLsn);
            install(result.tree(), merged);
            return result.resumeAt();
        } catch (NoSpaceException e) {
            roundHalvings = Math.min(Integer.SIZE, roundHalvings + 2);
            throw e;
        } finally {
            bytesWritten.addAndGet(pacer.report().bytes() - bytesBefore);
        }
    }

    /**
     * Returns how much a round may replace. A pacing that syncs only at the end has one round, unless space is short.
     */
    private long roundLimit(Pacer pacer) {
        long usual = pacer.syncsSlices() ? Math.max(roundBytes, pages.liveBytes() / ROUNDS_PER_TREE) : Long.MAX_VALUE;
        if (roundHalvings == 0) {
            return usual;
        }
        return Math.max(
                Math.min(roundBytes, SHORTEST_ROUND_BYTES), Math.min(usual, pages.liveBytes()) >> roundHalvings);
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

    /** Returns the manifest of the last root. Any thread may ask. */
    Manifest manifest() {
        return pages.current().manifest();
    }

    /** Returns the bytes of pages that were written since the store was opened. Any thread may ask. */
    public long bytesWritten() {
        return bytesWritten.get();
    }
}
