package io.gangway.engine.archive;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.Safekeeping;
import io.gangway.engine.record.TableEntry;
import io.gangway.io.Clock;
import io.gangway.io.DirectoryLockedException;
import io.gangway.io.Home;
import io.gangway.io.Resources;
import io.gangway.io.Text;
import io.gangway.io.Threads;
import io.gangway.io.Worker;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.RecordReader;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies the log's durable records into the archive, in rounds, on a thread of its own. Thread-safe.
 *
 * <p>It shares no lock with commits while it waits for the archive's disk. A failure ends its <em>session</em>: the
 * archive's lock, its writer and the reader of the log. The next round starts another, which checks anew that the
 * directory holds this store's archive. The log keeps every record after {@link #position} meanwhile.
 */
public final class Archiver implements Archive {
    private static final Logger LOG = System.getLogger(Archiver.class.getName());

    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    /** A mount may hang for ever, so nobody waits longer for an archive that does nothing. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);

    private record Session(Resources resources, ArchiveWriter writer, RecordReader records) {}

    private final Settings settings;
    private final Path directory;
    private final Path rootFile;
    private final Log log;
    private final Supplier<UUID> storeId;
    private final Supplier<List<TableEntry>> tables;
    private final Clock clock;
    private final Worker worker;
    private final ReentrantLock working = new ReentrantLock();
    private final byte[] bytes = new byte[ArchiveWriter.PIECE_BYTES];
    private final NavigableSet<Long> cuts = new ConcurrentSkipListSet<>();
    private final AtomicLong roundsBegun = new AtomicLong();

    /** Counts all that shows the archive to be answering. */
    private final AtomicLong signsOfLife = new AtomicLong();

    @GuardedBy("working")
    private @Nullable Session session;

    /** A point of the store's history, after which the log has every record. */
    @GuardedBy("working")
    private HistoryPoint known = HistoryPoint.START;

    private volatile Listener listener = () -> {};
    private volatile long position;

    private volatile long caughtUpNanos;
    private volatile long roundsEnded;
    private volatile @Nullable String failure;
    private volatile boolean started;
    private volatile boolean closed;

    /** Takes settings that are not confined to the store's directory, and the file whose owner the archive gets. */
    public Archiver(
            Settings settings, Path rootFile, Log log, Supplier<UUID> storeId, Supplier<List<TableEntry>> tables) {
        this.settings = settings;
        this.directory = Objects.requireNonNull(settings.archive());
        this.rootFile = rootFile;
        this.log = log;
        this.storeId = storeId;
        this.tables = tables;
        this.clock = settings.clock();
        this.worker = new Worker(settings.environment(), "archiver", this::round);
    }

    /**
     * Trouble with the store's usual archive does not keep the store from opening. If that one is gone while records
     * are owed to it, its volume may only be unmounted, so it is waited for and not begun anew.
     */
    @Override
    public void attach(HistoryPoint root, Safekeeping recorded) throws IOException {
        boolean usual = directory.toString().equals(recorded.archive());
        working.lock();
        try {
            known = root;
            position = usual && recorded.archiveComplete() ? root.lsn() : log.firstLsn() - 1;
            caughtUpNanos = clock.nanos();
            boolean mayFound = !usual || recorded.archiveComplete();
            if (!usual) {
                Pairing.look(settings.disk(), directory);
            }
            boolean founds = mayFound && !ArchiveFiles.exist(settings.disk(), directory);
            session = connect(mayFound, recorded.archive() == null);
            if (founds && usual) {
                LOG.log(
                        Level.WARNING,
                        "The archive {0} was empty or absent, and begins anew after position {1}. It cannot roll"
                                + " earlier backups forward, so take a new one",
                        Text.quote(directory),
                        Long.toString(position));
            }
        } catch (IOException e) {
            if (!usual || e instanceof DirectoryLockedException) {
                throw e;
            }
            fail(e);
        } finally {
            working.unlock();
        }
    }

    @GuardedBy("working")
    private Session connect(boolean mayFound, boolean ranWithout) throws IOException {
        checkPresent(ArchiveFiles.in(settings.disk(), directory), mayFound);
        Resources held = new Resources();
        try {
            Home home = held.add(settings.disk().enter(directory, rootFile, mayFound));
            home.lock(true);
            ArchiveFiles files = checkPresent(ArchiveFiles.in(settings.disk(), home.path()), mayFound);
            ArchiveWriter writer = held.add(new ArchiveWriter(home));
            if (files.isEmpty()) {
                writer.found(headerAfter(known));
            } else {
                resume(files, writer, ranWithout);
            }
            known = writer.point();
            position = known.lsn();
            return new Session(held, writer, held.add(log.read(position + 1)));
        } catch (IOException | RuntimeException | Error e) {
            held.closeAfter(e);
            throw e;
        }
    }

    private static ArchiveFiles checkPresent(ArchiveFiles files, boolean mayFound) throws IOException {
        files.checkIsOwn();
        if (files.isEmpty() && !mayFound) {
            throw new IOException(
                    "The archive is gone. Bring it back, or open the store with another directory for it");
        }
        return files;
    }

    @GuardedBy("working")
    private void resume(ArchiveFiles files, ArchiveWriter writer, boolean ranWithout) throws IOException {
        try (ArchiveReader last = new ArchiveReader(files, files.count() - 1)) {
            Pairing.checkHistory(files, last.header(), storeId.get(), log);
            last.skipThrough(Long.MAX_VALUE);
            Pairing.checkContinues(files, last.point(), log, known, ranWithout);
            writer.resume(files, last.point(), last.endOffset());
        }
    }

    private FileHeader headerAfter(HistoryPoint point) {
        return new FileHeader(storeId.get(), log.salt(), point, tables.get());
    }

    @Override
    public void start(Listener newListener) {
        listener = newListener;
        started = true;
        worker.wake();
    }

    @Override
    public void step() {
        round();
    }

    /** Archives what is durable now, and returns the nanoseconds until the next round. */
    private long round() {
        working.lock();
        long round = roundsBegun.incrementAndGet();
        long began = clock.nanos();
        try {
            long through = log.durableLsn();
            if (position >= through) {
                caughtUpNanos = began;
            }
            if (log.lastLsn() > through) {
                // Nobody else may want a flush for the record of a commit to unlogged tables.
                log.flushSoon();
            }
            session = session != null ? session : connect(false, false);
            copy(session, through);
            caughtUpNanos = began;
            recover();
            return ROUND_NANOS - (clock.nanos() - began);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            disconnect();
            fail(e);
            return RETRY_NANOS;
        } finally {
            roundsEnded = round;
            working.unlock();
            if (closed) {
                disconnectUnlessBusy();
            }
        }
    }

    @GuardedBy("working")
    private void copy(Session current, long through) throws IOException {
        ArchiveWriter writer = current.writer;
        writer.checkInPlace();
        while (true) {
            long lsn = writer.point().lsn();
            Long cut = cuts.floor(lsn);
            if (writer.fileHasRecords()
                    && (cut != null || writer.fileBytes() >= settings.sizes().archiveFileBytes())) {
                sync(writer);
                writer.beginFile(headerAfter(writer.point()));
            }
            if (cut != null) {
                cuts.headSet(cut, true).clear();
            }
            if (lsn >= through) {
                break;
            }
            while (writer.point().lsn() == lsn) {
                writer.append(Objects.requireNonNull(current.records.nextPiece(bytes)), bytes);
                signsOfLife.lazySet(signsOfLife.get() + 1);
            }
        }
        sync(writer);
    }

    @GuardedBy("working")
    private void sync(ArchiveWriter writer) throws IOException {
        if (writer.point().lsn() > position) {
            writer.sync();
            known = writer.point();
            position = known.lsn();
            signsOfLife.incrementAndGet();
            try {
                listener.archived();
            } catch (IOException | IllegalStateException e) {
                LOG.log(Level.DEBUG, "The next checkpoint will release the log, or report why it cannot", e);
            }
        }
    }

    private void fail(Throwable cause) {
        if (failure == null && !closed) {
            LOG.log(
                    Level.WARNING,
                    "The archive {0} cannot be written. Commits go on, and the log keeps their records: {1}",
                    Text.quote(directory),
                    Text.quote(cause));
        }
        failure = cause.toString();
    }

    private void recover() {
        if (failure != null) {
            failure = null;
            LOG.log(Level.INFO, "The archive {0} is written again, and has no gap", Text.quote(directory));
        }
    }

    @GuardedBy("working")
    private void disconnect() {
        Session ended = session;
        session = null;
        try {
            if (ended != null) {
                ended.resources.close();
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "All that counts was synced before", e);
        }
    }

    private void disconnectUnlessBusy() {
        if (working.tryLock()) {
            try {
                disconnect();
            } finally {
                working.unlock();
            }
        }
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public long needsAfter() {
        return position;
    }

    @Override
    public void hurry() {
        if (started && failure == null) {
            worker.wake();
        }
    }

    @Override
    public boolean catchUp() {
        long through = log.durableLsn();
        long wanted = roundsBegun.get() + 1;
        if (!settings.environment().threaded()) {
            round();
        }
        worker.wake();
        long signs = signsOfLife.get();
        for (long since = clock.nanos(); roundsEnded < wanted && clock.nanos() - since < PATIENCE_NANOS; ) {
            Threads.park(POLL_NANOS);
            if (signsOfLife.get() != signs) {
                signs = signsOfLife.get();
                since = clock.nanos();
            }
        }
        return position >= through;
    }

    @Override
    public void cutAfter(long lsn) {
        cuts.add(lsn);
    }

    @Override
    public Duration lag() {
        return position >= log.durableLsn()
                ? Duration.ZERO
                : Duration.ofNanos(Math.max(0, clock.nanos() - caughtUpNanos));
    }

    @Override
    public @Nullable String failure() {
        return failure;
    }

    /** A thread that hangs in the archive's disk is left behind, and frees its session if it ever returns. */
    @Override
    public void close() {
        closed = true;
        worker.close(ROUND_NANOS * 8);
        disconnectUnlessBusy();
    }
}
