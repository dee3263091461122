package io.gangway.engine.merge;

import io.gangway.checkpoint.core.Checkpointer;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Sweep;
import io.gangway.io.Disk;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Packs loose leaves, moves pages towards the start of the files, and cuts the rest off. It works in short rounds, so
 * checkpoints go on between them. Pages that a snapshot holds stay where they are.
 */
public final class Compaction {
    /** A page can only move into space that an earlier round freed, so a pass may leave some behind. */
    private static final int MAX_PASSES = 4;

    private Compaction() {}

    /** Compacts a store; {@code checkOpen} may end the work by throwing. */
    public static void run(Checkpointer checkpointer, RootPublisher roots, PageStore pages, Runnable checkOpen)
            throws IOException {
        checkpointer.run(Cause.REQUEST);
        Pacer pacer = checkpointer.newPacer(Cause.COMPACTION);
        BooleanSupplier endEarly = () -> {
            checkOpen.run();
            return checkpointer.isWanted();
        };

        long endBefore = Long.MAX_VALUE;
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            long liveBlocks = pages.liveBytes() / Disk.BLOCK_BYTES;
            // Pages that lie a little beyond the size of the data are not worth moving.
            long limit = liveBlocks + liveBlocks / 16 + 4;
            for (byte[] from = Keys.EMPTY; from != null; ) {
                Sweep sweep = new Sweep(from, limit, pass == 0);
                from = checkpointer
                        .exclusively(() -> Optional.ofNullable(roots.compact(sweep, pacer, endEarly)))
                        .orElse(null);
            }
            long end = checkpointer.exclusively(roots::truncate);
            if (end == endBefore || end <= pages.liveBytes() / Disk.BLOCK_BYTES * 9 / 8 + 4) {
                break;
            }
            endBefore = end;
        }
        checkpointer.reports().add(pacer.report());
    }
}
