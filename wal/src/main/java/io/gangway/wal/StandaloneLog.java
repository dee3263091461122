package io.gangway.wal;

import io.gangway.io.Callbacks;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Failure;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.io.Waits;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.LogSettings;
import io.gangway.wal.core.Reservation;
import io.gangway.wal.metrics.LogMonitoring;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;

/** A {@link Log} that owns its directory, for use without a store. Thread-safe. */
final class StandaloneLog implements WriteAheadLog {
    private static final int SPARE_SEGMENTS = 3;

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
        Disk disk = environment.disk();
        for (String name : disk.listContent(directory)) {
            if (!Log.ownsFile(name)) {
                throw new IOException(Text.quote(directory) + " is not a log: it holds " + Text.quote(name)
                        + "; give the log a directory of its own");
            }
        }
        Resources resources = new Resources();
        try {
            disk.createDirectories(directory);
            resources.add(disk.lock(directory, true));
            LogSettings settings =
                    new LogSettings(directory, options.syncMethod, options.segmentBytes, environment, new Waits());
            if (!Log.exists(settings)) {
                Log.create(settings);
            }
            Callbacks callbacks = new Callbacks(environment);
            Log log = resources.add(Log.recover(settings, new Failure(), callbacks));
            log.startWriting();
            LogMonitoring.start(log, settings, options.meterRegistry, resources);
            return new StandaloneLog(log, SPARE_SEGMENTS * options.segmentBytes, resources, callbacks);
        } catch (IOException | RuntimeException | Error e) {
            resources.closeAfter(e);
            throw e;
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
        while ((lsn = log.tryAppend(copy, Reservation.NONE)) == Log.NO_ROOM) {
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
