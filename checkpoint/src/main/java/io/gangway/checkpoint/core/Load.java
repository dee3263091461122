package io.gangway.checkpoint.core;

/** What the writers have used, and how the disk is serving them. Thread-safe, and quick: every commit asks. */
public interface Load {
    /** Returns the memory of the commits since the last freeze. */
    long bufferedBytes();

    /** Returns the part of {@link #bufferedBytes} that is large commits. */
    default long largeBytes() {
        return 0;
    }

    /** Returns the size at which the buffer is full for now, if memory is too short for the schedule's. */
    default long bufferLimit() {
        return Long.MAX_VALUE;
    }

    /** Says whether others are waiting for the memory that a checkpoint frees. */
    default boolean isShortOfMemory() {
        return false;
    }

    /** Returns the volume of the log since it was opened. */
    long loggedBytes();

    /** Returns how large the log can grow and still leave as much of its disk to others. */
    long affordableLogBytes();

    /** Returns how long a flush of the log takes when nothing is in its way. */
    long usualFlushNanos();

    /** Returns the longest flush since the last call, or zero if there was none. */
    long takeLongestFlushNanos();
}
