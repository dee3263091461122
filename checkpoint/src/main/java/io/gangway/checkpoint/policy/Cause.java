package io.gangway.checkpoint.policy;

/** Why a checkpoint runs. */
public enum Cause {
    TIME,
    LOG,
    BUFFER,
    REQUEST,
    RECOVERY,
    CLOSE,
    COMPACTION,
    BACKUP,
    /** Writes have eased, so the runs are merged into the tree. */
    DRAIN;

    /** Says whether the work takes commits out of the write buffer. */
    public boolean isCheckpoint() {
        return this != COMPACTION && this != BACKUP && this != DRAIN;
    }

    /** Says whether the work is spread out. If not, somebody is waiting for it, and it never sleeps. */
    public boolean paced() {
        return this != REQUEST && this != RECOVERY && this != CLOSE;
    }

    /** Says whether the work must end before the next checkpoint is due. */
    boolean scheduled() {
        return this == TIME || this == LOG || this == BUFFER;
    }
}
