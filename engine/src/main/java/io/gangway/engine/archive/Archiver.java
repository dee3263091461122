package io.gangway.engine.archive;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.StoreException;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.record.TableEntry;
import io.gangway.io.Clock;
import io.gangway.io.DirectoryLockedException;
import io.gangway.io.Text;
import io.gangway.io.Threads;
import io.gangway.io.Worker;
import io.gangway.wal.core.Log;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies the log's durable records into the archive, in rounds, on a thread of its own. Thread-safe.
 *
 * <p>It shares no lock with commits while it waits for the archive's disk. A failure ends its {@link Session}. The next
 * round starts another, which checks anew that the directory holds this store's archive. The log keeps every record
 * after {@link #position} meanwhile.
 *
 * <p>If the usual directory is empty at an opening, its volume may only be unmounted. The archive that is then begun
 * anew is a stand-in, with an id in its headers, so it is recognised after any crash, and however often the volume
 * comes and goes. While it is in use, the log keeps all records for the old archive. That ends with a backup during its
 * use, since that backup and the stand-in together have everything.
 */
public final class Archiver implements Archive {
    private static final Logger LOG = System.getLogger(Archiver.class.getName());

    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    /** A mount may hang for ever, so nobody waits longer for an archive that does nothing. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);

    private static final String BEGUN_ANEW = "was empty or absent, and has begun anew. The log keeps what the old one"
            + " lacks, until that is back or the running store is backed up";

    /** How far the archive that was last reached is durable, and its {@link FileHeader#standIn}. */
    private record Progress(long position, long standIn) {}

    private final Settings settings;
    private final Path directory;
    private final Archived store;
    private final Log log;
    private final PageStore pages;
    private final Clock clock;
    private final Worker worker;
    private final ReentrantLock working = new ReentrantLock();

    /** The LSNs after which a new file is to begin, each with the tables that the store had then. */
    private final NavigableMap<Long, List<TableEntry>> cuts = new ConcurrentSkipListMap<>();

    private final AtomicLong roundsBegun = new AtomicLong();

    /** Rises whenever the archive takes more, so that a waiter can tell a slow disk from one that hangs. */
    private final AtomicLong signsOfLife = new AtomicLong();

    @GuardedBy("working")
    private @Nullable Session session;

    /** A point of the store's history, after which the log has every record. */
    @GuardedBy("working")
    private HistoryPoint known = HistoryPoint.START;

    @GuardedBy("working")
    private long toldNeedsAfter = -1;

    private volatile Listener listener = () -> {};
    private volatile Progress progress = new Progress(0, FileHeader.ORDINARY);
    private volatile long caughtUpNanos;
    private volatile long roundsEnded;
    private volatile @Nullable String failure;
    private volatile boolean started;
    private volatile boolean closed;

    public Archiver(Archived store) {
        this.store = store;
        this.settings = store.settings();
        this.directory = store.archive();
        this.log = store.log();
        this.pages = store.pages();
        this.clock = settings.clock();
        this.worker = new Worker(settings.environment(), "archiver", this::round);
    }

    /** Trouble with the store's usual archive, even a mount that hangs, does not keep the store from opening. */
    @Override
    public void attach() throws IOException {
        HistoryPoint root = pages.current().manifest().point();
        progress = new Progress(log.firstLsn() - 1, FileHeader.ORDINARY);
        caughtUpNanos = clock.nanos();
        if (!pages.safekeeping().archivesTo(directory)) {
            Pairing.checkPlace(settings, directory);
            connectFirst(store.headerAfter(root, FileHeader.ORDINARY, List.of()));
            return;
        }
        FileHeader anew = store.headerAfter(root, new SecureRandom().nextLong() | 1, List.of());
        FutureTask<Boolean> attempt = new FutureTask<>(() -> connectFirst(anew));
        if (settings.environment().threaded()) {
            Thread thread = Threads.daemon("archiver", attempt);
            thread.start();
            awaitWhileAlive(attempt::isDone);
        } else {
            attempt.run();
        }
        try {
            if (!attempt.isDone()) {
                throw new ExecutionException(new IOException("The archive does not answer"));
            }
            Threads.await(attempt);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof DirectoryLockedException refusal) {
                throw refusal;
            }
            if (e.getCause() instanceof StoreException refusal) {
                throw refusal;
            }
            fail(Objects.requireNonNull(e.getCause()));
        }
    }

    /** Connects to the archive, or begins one with a header if the directory has none. */
    private boolean connectFirst(FileHeader first) throws IOException {
        working.lock();
        try {
            known = first.before();
            connect(first);
            return true;
        } finally {
            working.unlock();
            disconnectIfClosed();
        }
    }

    @GuardedBy("working")
    private Session connect(@Nullable FileHeader first) throws IOException {
        Session opened = Session.open(store, known, first);
        session = opened;
        boolean warned = awaitsBackup(progress);
        noteDurable(opened);
        if (!warned && awaitsBackup(progress)) {
            LOG.log(Level.WARNING, "The archive {0} {1}", Text.quote(directory), BEGUN_ANEW);
        }
        return opened;
    }

    @GuardedBy("working")
    private void noteDurable(Session current) {
        known = current.writer().point();
        progress = new Progress(known.lsn(), current.standIn());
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
            if (position() >= through) {
                caughtUpNanos = began;
            }
            if (log.lastLsn() > through) {
                // Nobody else may want a flush for the record of a commit to unlogged tables.
                log.flushSoon();
            }
            copy(session != null ? session : connect(null), through);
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
            disconnectIfClosed();
        }
    }

    @GuardedBy("working")
    private void copy(Session current, long through) throws IOException {
        ArchiveWriter writer = current.writer();
        writer.checkInPlace();
        while (true) {
            long lsn = writer.point().lsn();
            Map.Entry<Long, List<TableEntry>> cut = cuts.floorEntry(lsn);
            if (writer.fileHasRecords()
                    && (cut != null || writer.fileBytes() >= settings.sizes().archiveFileBytes())) {
                sync(current);
                writer.beginFile(
                        store.headerAfter(writer.point(), current.standIn(), cut == null ? List.of() : cut.getValue()));
            }
            if (cut != null) {
                cuts.headMap(cut.getKey(), true).clear();
            }
            if (lsn >= through) {
                break;
            }
            current.copyRecord(signsOfLife::incrementAndGet);
        }
        current.rest();
        sync(current);
    }

    @GuardedBy("working")
    private void sync(Session current) throws IOException {
        if (current.writer().point().lsn() > position()) {
            current.writer().sync();
            noteDurable(current);
            signsOfLife.incrementAndGet();
        }
        try {
            if (needsAfter() != toldNeedsAfter) {
                toldNeedsAfter = needsAfter();
                listener.archived();
            }
        } catch (IOException | IllegalStateException e) {
            LOG.log(Level.DEBUG, "The next checkpoint will release the log, or report why it cannot", e);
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
                ended.close();
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "The archive could not be closed, which loses nothing that was synced", e);
        }
    }

    private void disconnectIfClosed() {
        if (closed && working.tryLock()) {
            try {
                disconnect();
            } finally {
                working.unlock();
            }
        }
    }

    @Override
    public long position() {
        return progress.position;
    }

    @Override
    public long needsAfter() {
        Progress now = progress;
        return awaitsBackup(now) ? log.firstLsn() - 1 : now.position;
    }

    @Override
    public long standIn() {
        return progress.standIn;
    }

    /** Says whether the archive is a stand-in, and no backup was taken while it was in use. */
    private boolean awaitsBackup(Progress of) {
        return of.standIn != FileHeader.ORDINARY
                && of.standIn != pages.safekeeping().acceptedStandIn();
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
        awaitWhileAlive(() -> roundsEnded >= wanted);
        return position() >= through;
    }

    /** Waits for a condition, but gives up once the archive has shown no sign of life for {@link #PATIENCE_NANOS}. */
    private void awaitWhileAlive(BooleanSupplier done) {
        long signs = signsOfLife.get();
        for (long since = clock.nanos(); !done.getAsBoolean() && clock.nanos() - since < PATIENCE_NANOS; ) {
            Threads.park(POLL_NANOS);
            if (signsOfLife.get() != signs) {
                signs = signsOfLife.get();
                since = clock.nanos();
            }
        }
    }

    @Override
    public void cutAfter(long lsn) {
        cuts.put(lsn, store.tables().get());
    }

    @Override
    public Duration lag() {
        return position() >= log.durableLsn()
                ? Duration.ZERO
                : Duration.ofNanos(Math.max(0, clock.nanos() - caughtUpNanos));
    }

    @Override
    public @Nullable String failure() {
        String cause = failure;
        return cause == null && awaitsBackup(progress) ? "The archive " + BEGUN_ANEW : cause;
    }

    /** A thread that hangs in the archive's disk is left behind, and frees its session if it ever returns. */
    @Override
    public void close() {
        closed = true;
        worker.close(ROUND_NANOS * 8);
        disconnectIfClosed();
    }
}
