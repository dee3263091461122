package io.gangway.wal.core;

import io.gangway.io.Clock;
import io.gangway.io.DirectoryLostException;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Resources;
import io.gangway.wal.SyncMethod;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * The segments that are open for writing before the writer comes to them. Thread-safe.
 *
 * <p>A flush that fails stops the log. So a process that is out of descriptors must find that out before a record is
 * accepted, and not when the writer moves on to the next segment.
 */
final class OpenSegments implements Closeable {
    /**
     * The most segments that are opened ahead. If a record spans more, the writer opens each further one just after
     * closing the one before, which frees a descriptor.
     */
    private static final int MAX_AHEAD = 8;

    private static final int OPEN_ATTEMPTS = 1200;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Disk disk;
    private final Clock clock;
    private volatile long lastSkipped;
    private final Map<Long, DiskFile> ahead = new ConcurrentHashMap<>();
    private volatile SyncMethod method;

    OpenSegments(LogSettings settings) {
        disk = settings.disk();
        clock = settings.environment().clock();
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
        } else {
            lastSkipped = segment.number;
        }
    }

    /** Returns a segment's file, which the caller must close. */
    DiskFile take(Segment segment) throws IOException {
        DiskFile file = ahead.remove(segment.number);
        return file != null ? file : segment.number <= lastSkipped ? openPatiently(segment) : open(segment);
    }

    /** Another thread may take the descriptor that the writer has just closed, so this waits a minute for one. */
    private DiskFile openPatiently(Segment segment) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return open(segment);
            } catch (IOException e) {
                if (attempt == OPEN_ATTEMPTS
                        || e instanceof DirectoryLostException
                        || e instanceof NoSuchFileException) {
                    throw e;
                }
                clock.sleep(PAUSE_NANOS);
            }
        }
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
