package io.gangway.wal.core;

import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Waits;
import io.gangway.wal.SyncMethod;
import java.nio.file.Path;

/** Where a log is, and how it writes. */
public record LogSettings(
        Path directory, SyncMethod syncMethod, long segmentBytes, Environment environment, Waits waits) {
    public static final long MIN_SEGMENT_BYTES = 64 << 10;
    public static final long DEFAULT_SEGMENT_BYTES = 16 << 20;
    public static final long MAX_SEGMENT_BYTES = 1 << 30;

    Disk disk() {
        return environment.disk();
    }

    /** Returns the size of a full-grown segment, in whole blocks. */
    int fullSegmentBytes() {
        return (int) segmentBytes & -Disk.BLOCK_BYTES;
    }

    /** Returns the size of a new or trimmed log. */
    int firstSegmentBytes() {
        return Math.min(256 << 10, fullSegmentBytes());
    }
}
