package io.gangway.engine.checkpoint;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeMerger;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import io.gangway.io.Waits;
import io.gangway.wal.core.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Writes the pages and the root of a new store: an empty one, or a backup. */
public final class StoreCopy {
    private StoreCopy() {}

    /** Writes an empty tree. */
    public static void writeEmpty(Settings settings, Path rootFile) throws IOException {
        Pacer pacer = new Pacer(
                Cause.REQUEST,
                settings.pacing(),
                settings.schedule(),
                settings.sizes().newDiskModel(),
                Pacer.ALONE,
                settings.clock(),
                new Waits());
        write(settings, rootFile, settings.sizes().pageFileBytes(), Changes.NONE, pacer);
    }

    /**
     * Writes all that a pin sees, but unlogged tables, as one packed tree. Prepared transactions are entries like any
     * other, so the copy needs none of the log.
     */
    public static void writeBackup(Settings settings, Path rootFile, long fileBytes, Pin pin, Checkpointer checkpointer)
            throws IOException {
        Pacer pacer = checkpointer.budget().pacer(Cause.BACKUP, settings.sizes().newDiskModel());
        try (Scan scan = pin.scan(KeyRange.LOGGED, Direction.FORWARD)) {
            Changes entries =
                    () -> scan.next() ? new Changes.Change(scan.key(), null, ByteBuffer.wrap(scan.value())) : null;
            write(settings, rootFile, fileBytes, entries, pacer);
        }
        checkpointer.reports().add(pacer.report());
    }

    private static void write(Settings settings, Path rootFile, long fileBytes, Changes entries, Pacer pacer)
            throws IOException {
        // Its own waits and failure: trouble with the copy is none of the source's.
        try (PageStore pages = PageStore.create(settings, rootFile, fileBytes);
                Generation generation = pages.begin(pacer, new Failure())) {
            Tree empty = new Tree(pages.reader(), null, 0);
            Tree tree = new TreeMerger(empty, generation, Runnable::run, () -> false)
                    .apply(entries)
                    .tree();
            generation.publish(tree.top(), tree.height(), 0, 0);
        }
    }
}
