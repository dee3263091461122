package io.gangway.engine;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.checkpoint.Checkpointer;
import io.gangway.engine.common.Batch;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.view.Views;
import io.gangway.io.Gate;
import io.gangway.io.NoSpaceException;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.RecordReader;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Brings the write buffer back, by applying the log's records from the root's LSN on.
 *
 * <p>Replay never reads state, so it does not matter if the tree already holds a part of those records.
 */
final class Recovery {
    /** A crash leaves a frozen and an active buffer in the log. More means that the budget has been lowered. */
    private static final double BUFFERS = 2.2;

    private final Settings settings;
    private final PageStore pages;
    private final Log log;
    private final Views views;
    private final Checkpointer checkpointer;
    private boolean writing;
    private boolean mayCheckpoint;

    Recovery(Settings settings, PageStore pages, Log log, Views views, Checkpointer checkpointer) {
        this.settings = settings;
        this.pages = pages;
        this.log = log;
        this.views = views;
        this.checkpointer = checkpointer;
        this.mayCheckpoint = !settings.readOnly();
    }

    /** Changes nothing on disk, unless the records do not fit in memory. */
    void replay() throws IOException {
        Manifest manifest = pages.current().manifest();
        if (log.firstLsn() > manifest.lsn() + 1) {
            throw log.missing(manifest.lsn() + 1);
        }
        if (log.lastLsn() < manifest.reachLsn()) {
            throw log.missing(manifest.reachLsn());
        }
        if (!pages.wasClean()) {
            emptyUnloggedTables(manifest.lsn());
        }
        try (RecordReader records = log.read(manifest.lsn() + 1)) {
            while (records.next()) {
                try {
                    views.apply(records.lsn(), records.bytes(), Keys.EMPTY);
                } catch (IllegalArgumentException e) {
                    throw records.damage(String.valueOf(e.getMessage()));
                }
                if (mayCheckpoint && views.current().active().bytes() > BUFFERS * settings.writeBufferBytes()) {
                    checkpoint();
                }
            }
        }
    }

    /** The delete is not logged, and needs no space: until a clean close, every opening makes it again. */
    private void emptyUnloggedTables(long lsn) {
        Source unlogged = views.current().tree().scan(KeyRange.UNLOGGED, Direction.FORWARD, new Gate());
        unlogged.seek(KeyRange.UNLOGGED.lower());
        if (unlogged.key() != null) {
            ByteBuffer record = Batch.allocate(Batch.clearBytes(KeyRange.UNLOGGED));
            Batch.clear(record, KeyRange.UNLOGGED);
            // A part-way root may hold such keys while its LSN is still 0, which would mean no delete.
            views.current().active().apply(Math.max(1, lsn), record.array());
        }
    }

    private void checkpoint() throws IOException {
        startWriting();
        try {
            checkpointer.run(Cause.RECOVERY);
        } catch (NoSpaceException e) {
            mayCheckpoint = false;
        }
    }

    /** Makes all that was recovered durable, before anything relies on it. */
    void startWriting() throws IOException {
        if (settings.readOnly()) {
            log.syncRecovered();
        } else if (!writing) {
            log.startWriting();
            pages.startWriting();
            writing = true;
        }
    }
}
