package io.gangway.engine.merge;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.StoreException;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.archive.Archive;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.PageStore;
import io.gangway.io.Text;
import io.gangway.wal.core.Log;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The one place that decides which records the log may let go of, and how much of their space it keeps for reuse.
 * Thread-safe.
 *
 * <p>A record is needed until a durable root's LSN has passed it, and until any archive has it. Nothing else holds the
 * log back: prepared transactions are entries of the tree, and a backup reads a snapshot.
 */
public final class LogRetention {
    private static final Logger LOG = System.getLogger(LogRetention.class.getName());

    /** More than any log has, and small enough to calculate with. */
    private static final long KEEP_ALL = Long.MAX_VALUE / 4;

    /** Moves all commits so far into the pages. */
    interface Checkpoint {
        void run() throws IOException;
    }

    private final Settings settings;
    private final Log log;
    private final PageStore pages;
    private final Archive archive;
    private final ReentrantLock lock = new ReentrantLock();

    /** What the last checkpoint wanted to keep for reuse. */
    @GuardedBy("lock")
    private long spareBytes = KEEP_ALL;

    /** Whether the archive may be holding back records that the pages have. */
    @GuardedBy("lock")
    private boolean heldBack = true;

    @GuardedBy("lock")
    private boolean toldOfGrowth;

    public LogRetention(Settings settings, Log log, PageStore pages, Archive archive) {
        this.settings = settings;
        this.log = log;
        this.pages = pages;
        this.archive = archive;
    }

    /** Releases the records that the last root has made needless. */
    void release(Cause cause, long logBudgetBytes) throws IOException {
        lock.lock();
        try {
            spareBytes = spareBytes(cause, logBudgetBytes);
            discard();
            if (heldBack) {
                archive.hurry();
                warnOfGrowth();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Releases the records that only the archive still needed. A store whose disk is full has no other way out. */
    public void releaseArchived() throws IOException {
        lock.lock();
        try {
            if (heldBack) {
                spareBytes = Math.min(spareBytes, Math.min(settings.maxLogBytes(), log.affordableBytes()) / 2);
                discard();
            }
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void discard() throws IOException {
        long inPages = pages.current().manifest().lsn();
        long needless = Math.min(inPages, archive.needsAfter());
        log.discardBefore(needless + 1, spareBytes);
        heldBack = needless < inPages;
        toldOfGrowth &= heldBack;
    }

    @GuardedBy("lock")
    private void warnOfGrowth() {
        if (!toldOfGrowth
                && log.fileBytes() > settings.maxLogBytes()
                && archive.lag().toSeconds() > 0) {
            toldOfGrowth = true;
            LOG.log(
                    Level.WARNING,
                    "The log of {0} has grown past maxLogBytes, and keeps growing until its archive catches up",
                    Text.quote(settings.name()));
        }
    }

    private long spareBytes(Cause cause, long logBudgetBytes) {
        if (!knowsReservations(cause)) {
            return KEEP_ALL;
        }
        // A busy store soon needs its segments again; one that was asked to checkpoint may not.
        return cause.paced() ? logBudgetBytes / 2 : Math.min(logBudgetBytes / 2, 2 * settings.segmentBytes());
    }

    /** Gives the spare segments back to a disk that is too full for a checkpoint, and says false if it may not. */
    boolean giveUpSpareSegments(Cause cause) throws IOException {
        if (knowsReservations(cause)) {
            log.discardBefore(log.firstLsn(), 0);
        }
        return knowsReservations(cause);
    }

    /** Until recovery has ended, it is not known how much of the spare space is promised to prepared transactions. */
    private static boolean knowsReservations(Cause cause) {
        return cause != Cause.RECOVERY;
    }

    /** Removes every record so far from the log's files, spare ones too. */
    void erase(Checkpoint checkpoint) throws IOException {
        log.startErasing();
        while (!log.isErased()) {
            // The position is read first, since it may rise between the two calls.
            if (!archive.catchUp() || archive.position() > archive.needsAfter()) {
                throw new StoreException("The pages of " + Text.quote(settings.name())
                        + " were compacted, but its log cannot be erased before the archive has it: "
                        + Objects.requireNonNullElse(archive.failure(), "the archive does not answer"));
            }
            checkpoint.run();
        }
    }

    /** Releases all that it may of the log of a store that is closing, after its last checkpoint. */
    public void releaseAll() throws IOException {
        long inPages = pages.current().manifest().lsn();
        if (inPages < log.lastLsn()) {
            throw new IllegalStateException("Record " + (inPages + 1) + " is not in the tree, so the log must keep it");
        }
        if (archive.needsAfter() >= inPages) {
            log.trim();
        } else {
            log.discardBefore(archive.needsAfter() + 1, 0);
        }
    }
}
