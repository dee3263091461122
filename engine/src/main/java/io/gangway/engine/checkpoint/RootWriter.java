package io.gangway.engine.checkpoint;

import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeMerger;
import io.gangway.engine.view.Retention;
import io.gangway.engine.view.Views;
import io.gangway.io.Disk;
import io.gangway.io.NoSpaceException;
import io.gangway.wal.core.Failure;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes new trees and publishes their roots, in rounds. Used under the {@link Checkpointer}'s lock.
 *
 * <p>Each round ends with a root, after which the pages that it replaced can be reused. So rewriting a whole tree takes
 * only a little more space than the tree.
 */
final class RootWriter {
    private static final int ROUNDS_PER_TREE = 12;

    /** The merge of one round. */
    interface Round {
        TreeMerger.Result run(TreeMerger merger) throws IOException;
    }

    private final PageStore pages;
    private final Views views;
    private final Retention retention;
    private final Failure failure;
    private final Executor readers;
    private final long roundBytes;
    private final AtomicLong bytesWritten = new AtomicLong();

    /** How often rounds are halved, because the disk was found full. */
    private int squeeze;

    RootWriter(PageStore pages, Views views, Retention retention, Failure failure, Executor readers, long roundBytes) {
        this.roundBytes = roundBytes;
        this.pages = pages;
        this.views = views;
        this.retention = retention;
        this.failure = failure;
        this.readers = readers;
    }

    /**
     * Runs one round, and returns the key at which the next must go on, or null if the work is done.
     *
     * @param frozenLsn the last LSN of the frozen buffer that is being merged, or -1 if no key changes
     * @param pause is asked between changes whether to end the round early
     */
    byte @Nullable [] write(Pacer pacer, long frozenLsn, BooleanSupplier pause, Round round) throws IOException {
        failure.check();
        release();
        Manifest old = pages.current().manifest();
        long usual = pacer.syncsSlices() ? Math.max(roundBytes, pages.liveBytes() / ROUNDS_PER_TREE) : Long.MAX_VALUE;
        long limit = squeeze == 0
                ? usual
                : Math.max(Math.min(roundBytes, Disk.BLOCK_BYTES * 16L), Math.min(usual, pages.liveBytes()) >> squeeze);
        long bytesBefore = pacer.report().bytes();
        try (Generation generation = pages.begin(pacer, failure)) {
            BooleanSupplier enough = () -> pause.getAsBoolean() || generation.retiredBytes() >= limit;
            TreeMerger.Result result = round.run(new TreeMerger(views.current().tree(), generation, readers, enough));
            boolean merged = frozenLsn >= 0 && result.resumeAt() == null;
            Tree tree = result.tree();
            generation.publish(
                    tree.top(), tree.height(), merged ? frozenLsn : old.lsn(), Math.max(frozenLsn, old.reachLsn()));
            install(tree, merged);
            squeeze = merged ? 0 : squeeze;
            return result.resumeAt();
        } catch (NoSpaceException e) {
            squeeze = Math.min(Integer.SIZE, squeeze + 2);
            throw e;
        } finally {
            bytesWritten.addAndGet(pacer.report().bytes() - bytesBefore);
        }
    }

    private void install(Tree tree, boolean merged) {
        try {
            views.install(tree, pages.current(), merged);
            release();
        } catch (RuntimeException | Error e) {
            // Memory no longer matches the root, so no further root may be built on it.
            failure.set(e);
            throw e;
        }
    }

    /** Frees the buffers and the pages that no pin needs any more. */
    void release() {
        pages.release(retention.trim());
    }

    long truncate() throws IOException {
        failure.check();
        release();
        return pages.truncate();
    }

    long bytesWritten() {
        return bytesWritten.get();
    }
}
