package io.gangway.engine.checkpoint;

import io.gangway.StoreException;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.DiskModel;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.buffer.BufferChanges;
import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Sweep;
import io.gangway.engine.tree.TreeMerger;
import io.gangway.engine.view.Retention;
import io.gangway.engine.view.Views;
import io.gangway.io.Clock;
import io.gangway.io.NoSpaceException;
import io.gangway.io.ThreadPool;
import io.gangway.io.Waits;
import io.gangway.io.Worker;
import io.gangway.wal.core.Log;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges the write buffer into the tree, and releases the log. Thread-safe: whoever holds the lock writes pages, be it
 * the background thread or a user's.
 *
 * <p>A checkpoint that fails keeps its frozen buffer and its log, and goes on later from its last root.
 */
public final class Checkpointer implements Closeable {
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final long intervalNanos;
    private final Budget budget;
    private final Reports reports;
    private final Clock clock;

    private final Log log;
    private final Views views;
    private final DiskModel disk;
    final Sizes sizes;
    private final ThreadPool readers;
    private final RootWriter roots;
    private final Worker worker;
    private final ReentrantLock lock = new ReentrantLock(true);

    private final AtomicLong attempts = new AtomicLong();

    // Written under the lock.
    private long frozenLsn;
    private byte[] resumeAt = Keys.EMPTY;
    private int keysMerged;
    private Cause frozenFor = Cause.REQUEST;
    private long changedSince;

    private volatile boolean idle = true;
    private volatile boolean started;
    private volatile @Nullable Setback setback;

    /** Why the last attempt failed, and which it was. */
    record Setback(Throwable cause, long attempt) {}

    public Checkpointer(Settings settings, Waits waits, Log log, PageStore pages, Views views, Retention retention) {
        this.intervalNanos = settings.checkpointIntervalNanos();
        this.budget = new Budget(settings, waits, log, views);
        this.reports = new Reports(settings.directory());
        this.clock = settings.clock();

        this.sizes = settings.sizes();
        this.disk = sizes.newDiskModel();
        this.log = log;
        this.views = views;
        this.readers = new ThreadPool(settings.environment(), "read-ahead", TreeMerger.READERS);
        this.roots = new RootWriter(pages, views, retention, log.failure(), readers, sizes.roundBytes());
        this.worker = new Worker(settings.environment(), "checkpointer", this::step);
    }

    /** Checkpoints everything that is applied, at full speed, after speeding up any checkpoint under way. */
    public void run(Cause cause) throws IOException {
        budget.hurry();
        lock.lock();
        try {
            log.failure().check();
            if (views.current().frozen() != null) {
                checkpoint(cause);
            }
            if (hasChanges()) {
                checkpoint(cause);
            } else {
                roots.release();
                log.discardBefore(views.current().root().manifest().lsn() + 1, budget.spareLogBytes(cause));
                reports.add(budget.pacer(cause, disk).report());
            }
        } finally {
            lock.unlock();
            budget.relax();
        }
    }

    /** One step of the background work; returns the nanoseconds until the next. */
    public long step() {
        if (lock.isHeldByCurrentThread() || log.failure().cause() != null) {
            return Worker.IDLE;
        }
        lockAheadOfCompaction();
        try {
            Cause cause = due();
            if (cause != null) {
                checkpoint(cause);
                return 0;
            }
            return idle ? Worker.IDLE : changedSince + intervalNanos - clock.nanos();
        } catch (IOException | StoreException e) {
            return RETRY_NANOS;
        } finally {
            lock.unlock();
        }
    }

    /** A compaction sleeps under the lock, for as long as its pacing likes, while writers may need a checkpoint. */
    private void lockAheadOfCompaction() {
        budget.hurry();
        lock.lock();
        budget.relax();
    }

    private @Nullable Cause due() {
        if (views.current().frozen() != null) {
            return frozenFor.paced() ? frozenFor : Cause.TIME;
        }
        if (idle) {
            changedSince = clock.nanos();
        }
        // Set first, so that a commit either is seen here or sees that it must wake the thread.
        idle = true;
        if (!hasChanges()) {
            budget.restartLog();
            return null;
        }
        idle = false;
        return budget.due(clock.nanos() - changedSince);
    }

    private boolean hasChanges() {
        return !views.current().active().isEmpty()
                || views.applied() > views.current().root().manifest().lsn();
    }

    private void checkpoint(Cause cause) throws IOException {
        long attempt = attempts.incrementAndGet();
        try {
            Pacer pacer = budget.pacer(cause, disk);
            if (views.current().frozen() == null) {
                freeze(cause);
            }
            // A tree may hold only what is durable.
            log.sync(frozenLsn);
            mergeMakingRoom(cause, pacer);
            releaseLog(cause);
            reports.add(pacer.report());
        } catch (IOException | RuntimeException | Error e) {
            if (setback == null) {
                reports.failed(e);
            }
            setback = new Setback(e, attempt);
            if (!cause.paced()) {
                wake();
            }
            throw e;
        }
    }

    private void freeze(Cause cause) {
        frozenLsn = views.freeze();
        budget.restartLog();
        changedSince = clock.nanos();
        frozenFor = cause;
        resumeAt = Keys.EMPTY;
        keysMerged = 0;
        budget.setProgress(0);
    }

    private void mergeMakingRoom(Cause cause, Pacer pacer) throws IOException {
        try {
            merge(pacer);
        } catch (NoSpaceException e) {
            if (cause == Cause.RECOVERY) {
                throw e;
            }
            // The log's spare segments may be the room that is lacking, and the rounds are now shorter.
            log.discardBefore(log.firstLsn(), 0);
            merge(pacer);
        }
    }

    private void merge(Pacer pacer) throws IOException {
        WriteBuffer frozen = Objects.requireNonNull(views.current().frozen());
        while (true) {
            BufferChanges changes = frozen.changesFrom(resumeAt);
            BooleanSupplier noteProgress = () -> {
                budget.setProgress((keysMerged + changes.keysDone()) / (frozen.keyCount() + 1.0));
                return false;
            };
            byte[] next = roots.write(pacer, frozenLsn, noteProgress, merger -> merger.apply(changes));
            if (next == null) {
                return;
            }
            resumeAt = next;
            keysMerged += Math.max(0, changes.keysDone() - 1);
        }
    }

    private void releaseLog(Cause cause) throws IOException {
        try {
            log.discardBefore(frozenLsn + 1, budget.spareLogBytes(cause));
        } finally {
            budget.setProgress(Double.NaN);
            setback = null;
        }
    }

    /** Runs one round of a compaction, which ends early if a checkpoint is waiting. Returns where to go on. */
    byte @Nullable [] sweep(Sweep sweep, Pacer pacer, Runnable checkOpen) throws IOException {
        BooleanSupplier pause = () -> {
            checkOpen.run();
            return lock.hasQueuedThreads();
        };
        lock.lock();
        try {
            return roots.write(pacer, -1, pause, merger -> merger.compact(sweep));
        } finally {
            lock.unlock();
        }
    }

    /** Cuts the free end off the page files, and returns how many blocks are left. */
    long truncate() throws IOException {
        lock.lock();
        try {
            return roots.truncate();
        } finally {
            lock.unlock();
        }
    }

    /** Starts a checkpoint if one is due, or the clock for the next. Called after each commit. */
    public void noteChange() {
        if (idle || (Double.isNaN(budget.progress()) && budget.fill() >= 1)) {
            wake();
        }
    }

    /** Allows background checkpoints, which must wait until recovery has ended. */
    public void start() {
        started = true;
        if (hasChanges()) {
            wake();
        }
    }

    void wake() {
        if (started) {
            worker.wake();
        }
    }

    @Nullable
    Setback setback() {
        return setback;
    }

    long attempts() {
        return attempts.get();
    }

    public long pageBytesWritten() {
        return roots.bytesWritten();
    }

    public Budget budget() {
        return budget;
    }

    public Reports reports() {
        return reports;
    }

    /** Ends the background work. {@link #run} still works. */
    @Override
    public void close() {
        budget.hurry();
        worker.close();
        readers.close();
    }
}
