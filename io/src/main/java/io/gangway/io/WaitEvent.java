package io.gangway.io;

/** Every place where a thread can wait. I/O counts as waiting. */
public enum WaitEvent {
    /** For the log's lock, or for room in the log. */
    LOG_INSERT,
    /** Writing and syncing the log, as the leader. */
    LOG_FLUSH_LEADER,
    /** For a leader's flush. */
    LOG_FLUSH_FOLLOWER,
    /** For other committers to join a flush. */
    LOG_GATHER,
    /** Zero-filling a segment. */
    LOG_SEGMENT,
    /** For the commit lock. */
    COMMIT_LOCK,
    /** For a key that is locked or prepared. */
    KEY_LOCK,
    /** Reading a page or an extent that is not cached. */
    PAGE_READ,
    /** For the checkpoint to catch up with the writers. */
    BACK_PRESSURE,
    /** Writing pages. */
    CHECKPOINT_WRITE,
    /** Syncing a slice or the root. */
    CHECKPOINT_SYNC,
    /** Pausing between slices. */
    CHECKPOINT_SLEEP,
    /** For a cluster to order a commit or a barrier, and for this node to apply it. */
    REPLICATION
}
