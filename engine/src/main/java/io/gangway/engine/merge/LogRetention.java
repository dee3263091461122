package io.gangway.engine.merge;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.engine.page.PageStore;
import io.gangway.wal.core.Log;
import java.io.IOException;

/**
 * The one place that decides which records the log may let go of, and how much of their space it keeps for reuse. Used
 * by one thread at a time, as the {@link RootPublisher} is.
 *
 * <p>A record is needed until a durable root's LSN has passed it. Nothing else holds the log back: prepared
 * transactions are entries of the tree, and a backup reads a snapshot.
 */
public final class LogRetention {
    /** More than any log has, and small enough to calculate with. */
    private static final long KEEP_ALL = Long.MAX_VALUE / 4;

    private final Log log;
    private final PageStore pages;
    private final long segmentBytes;

    public LogRetention(Log log, PageStore pages, long segmentBytes) {
        this.log = log;
        this.pages = pages;
        this.segmentBytes = segmentBytes;
    }

    /** Releases the records that the last root has made needless. */
    void release(Cause cause, long logBudgetBytes) throws IOException {
        log.discardBefore(firstNeededLsn(), spareBytes(cause, logBudgetBytes));
    }

    private long spareBytes(Cause cause, long logBudgetBytes) {
        if (!knowsReservations(cause)) {
            return KEEP_ALL;
        }
        // A busy store soon needs its segments again; one that was asked to checkpoint may not.
        return cause.paced() ? logBudgetBytes / 2 : Math.min(logBudgetBytes / 2, 2 * segmentBytes);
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

    /** Releases every record of a store that is closing, after its last checkpoint. */
    public void releaseAll() throws IOException {
        if (firstNeededLsn() <= log.lastLsn()) {
            throw new IllegalStateException(
                    "Record " + firstNeededLsn() + " is not in the tree, so the log must keep it");
        }
        log.trim();
    }

    private long firstNeededLsn() {
        return pages.current().manifest().lsn() + 1;
    }
}
