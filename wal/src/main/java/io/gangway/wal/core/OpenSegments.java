package io.gangway.wal.core;

import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Resources;
import io.gangway.wal.SyncMethod;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The segments that are open for writing before the writer comes to them. Thread-safe.
 *
 * <p>A flush that fails stops the log. So a process that is out of descriptors must find that out before a record is
 * accepted, and not when the writer moves on to the next segment.
 */
final class OpenSegments implements Closeable {
    /** A record that spans more has the writer open the rest, each with the descriptor of the one before. */
    private static final int MAX_AHEAD = 8;

    private final Disk disk;
    private final Map<Long, DiskFile> ahead = new ConcurrentHashMap<>();
    private volatile SyncMethod method;

    OpenSegments(LogSettings settings) {
        disk = settings.disk();
        method = settings.syncMethod();
    }

    /** Returns the method in use, which differs from the one asked for after a fallback. */
    SyncMethod method() {
        return method;
    }

    /** Changes the method, before any segment is open. */
    void fallBackTo(SyncMethod other) {
        method = other;
    }

    boolean hasNoneAhead() {
        return ahead.isEmpty();
    }

    void openAhead(Segment segment) throws IOException {
        if (ahead.size() < MAX_AHEAD) {
            ahead.put(segment.number, open(segment));
        }
    }

    /** Returns a segment's file, which the caller must close. */
    DiskFile take(Segment segment) throws IOException {
        DiskFile file = ahead.remove(segment.number);
        return file == null ? open(segment) : file;
    }

    /** Closes a segment that will not be written, if it is open. */
    void forget(Segment segment) throws IOException {
        DiskFile file = ahead.remove(segment.number);
        if (file != null) {
            file.close();
        }
    }

    private DiskFile open(Segment segment) throws IOException {
        Disk.Mode mode = switch (method) {
            case FDATASYNC, FSYNC -> Disk.Mode.WRITE;
            case DSYNC -> Disk.Mode.DSYNC;
            case DIRECT -> Disk.Mode.DIRECT;
        };
        return disk.open(segment.path, mode);
    }

    @Override
    public void close() throws IOException {
        try (Resources files = new Resources()) {
            ahead.values().forEach(files::add);
            ahead.clear();
        }
    }
}
