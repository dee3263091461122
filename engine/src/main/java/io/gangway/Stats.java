package io.gangway;

/** A store's figures at one moment. Immutable. Counts are since it was opened. Not for users to implement. */
public interface Stats {
    /** Returns how many transactions have committed writes. */
    long commits();

    /** Returns how many flushes the log has made. Commits that arrive together share one. */
    long logFlushes();

    /** Returns how many checkpoints have finished. */
    long checkpoints();

    /** Returns the size of the pages that hold the data, as of the last checkpoint. */
    long liveBytes();

    /** Returns the size of the page files, free space included. The log is not counted. */
    long fileBytes();

    /** Returns the LSN of the last visible commit, which is what {@link Restore#through} takes. */
    long position();

    /** Returns the position through which the archive durably has every commit, or 0 without an archive. */
    long archivedPosition();
}
