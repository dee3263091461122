package io.gangway.wal;

import io.gangway.io.Callbacks;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Home;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.io.Waits;
import io.gangway.io.Worker;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.LogSettings;
import io.gangway.wal.core.Payload;
import io.gangway.wal.core.Reservation;
import io.gangway.wal.metrics.LogMonitoring;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;

/** A {@link Log} that owns its directory, for use without a store. Thread-safe. */
final class StandaloneLog implements WriteAheadLog {
    private static final int SPARE_SEGMENTS = 3;

    /**
     * The file that anchors the directory's lock. No segment lasts long enough for that, and this name escapes a script
     * that deletes {@code lock*} as stale.
     */
    private static final String ANCHOR = ".in-use";

    private final Log log;
    private final long spareBytes;
    private final Resources resources;
    private final Callbacks callbacks;
    private final ReentrantLock closing = new ReentrantLock();

    private StandaloneLog(Log log, long spareBytes, Resources resources, Callbacks callbacks) {
        this.log = log;
        this.spareBytes = spareBytes;
        this.resources = resources;
        this.callbacks = callbacks;
    }

    static StandaloneLog open(Path directory, LogOptions options, Environment environment) throws IOException {
        Objects.requireNonNull(directory, "directory");
        Objects.requireNonNull(options, "options");
        checkDirectory(environment.disk(), directory);
        Resources resources = new Resources();
        try {
            Home home = resources.add(environment.disk().enter(directory, directory.resolve(ANCHOR), true));
            home.lock(true);

            home.anchor(ANCHOR);
            LogSettings settings = new LogSettings(
                    home.path(), options.syncMethod, options.segmentBytes, environment.in(home), new Waits());
            if (!Log.exists(settings)) {
                Log.create(settings);
            }
            Callbacks callbacks = new Callbacks(environment);
            Log log = resources.add(Log.recover(settings, home.failure(), callbacks));
            // An older log has no anchor yet, and gets one only now, since a refusal must change nothing.
            home.disk().open(home.path().resolve(ANCHOR), Disk.Mode.CREATE).close();
            home.anchor(ANCHOR);
            log.startWriting();
            LogMonitoring.start(log, settings.waits(), directory, options.meterRegistry, resources);
            resources
                    .add(new Worker(environment, "directory-watcher", () -> {
                        home.watch();
                        return Home.WATCH_NANOS;
                    }))
                    .wake();
            return new StandaloneLog(log, SPARE_SEGMENTS * options.segmentBytes, resources, callbacks);
        } catch (IOException | RuntimeException | Error e) {
            resources.closeAfter(e);
            throw e;
        }
    }

    /** Refuses to create a log in a directory that holds other files. An existing log may have them beside it. */
    private static void checkDirectory(Disk disk, Path directory) throws IOException {
        List<String> names = disk.listContent(directory);
        for (String name : names) {
            if (!Log.ownsFile(name) && names.stream().noneMatch(Log::isSegment)) {
                throw new IOException(Text.quote(directory) + " is not a log: it holds " + Text.quote(name)
                        + "; give the log a directory of its own");
            }
        }
    }

    @Override
    public long append(ByteBuffer record) throws IOException {
        if (record.remaining() > Log.MAX_RECORD_BYTES) {
            throw new IllegalArgumentException(
                    "A record may have 1 GiB, but this has " + record.remaining() + " bytes");
        }
        byte[] copy = new byte[record.remaining()];
        record.get(record.position(), copy);
        log.throttle();
        long lsn;
        while ((lsn = log.tryAppend(Payload.of(copy), Reservation.NONE)) == Log.NO_ROOM) {
            log.makeRoom(copy.length, Reservation.NONE);
        }
        record.position(record.limit());
        return lsn;
    }

    @Override
    public void sync(long lsn) throws IOException {
        checkIssued(lsn);
        log.sync(lsn);
    }

    @Override
    public CompletableFuture<Void> syncAsync(long lsn) {
        checkIssued(lsn);
        CompletableFuture<Void> durable = new CompletableFuture<>();
        log.whenDurable(lsn, failure -> {
            if (failure == null) {
                durable.complete(null);
            } else {
                durable.completeExceptionally(failure);
            }
        });
        return durable;
    }

    private void checkIssued(long lsn) {
        log.checkOpen();
        if (lsn < 0 || lsn > log.lastLsn()) {
            throw new IllegalArgumentException("LSN " + lsn + " has not been issued; the last is " + log.lastLsn());
        }
    }

    @Override
    public long firstLsn() {
        return log.firstLsn();
    }

    @Override
    public long lastLsn() {
        return log.lastLsn();
    }

    @Override
    public long durableLsn() {
        return log.durableLsn();
    }

    @Override
    public LogReader read(long fromLsn) throws IOException {
        return log.read(fromLsn);
    }

    @Override
    public void discardBefore(long lsn) throws IOException {
        log.discardBefore(lsn, spareBytes);
    }

    @Override
    public void close() throws IOException {
        closing.lock();
        try {
            resources.close();
        } finally {
            closing.unlock();
            // Last, and outside the lock, since a callback may be closing the log too.
            callbacks.close();
        }
    }

    Log log() {
        return log;
    }
}
