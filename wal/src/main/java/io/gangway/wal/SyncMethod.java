package io.gangway.wal;

/** How a flush reaches the disk. All are equally durable; which is fastest depends on the disk. */
public enum SyncMethod {
    /** A write, then {@code fdatasync}. The default. */
    FDATASYNC,
    /** A write, then {@code fsync}. */
    FSYNC,
    /** A write to a file opened with {@code O_DSYNC}. On systems other than Linux a sync follows it too. */
    DSYNC,
    /** As {@link #DSYNC}, with {@code O_DIRECT}. Where that is refused, the log warns and uses {@code DSYNC}. */
    DIRECT
}
