package io.gangway.engine.checkpoint;

import io.gangway.StoreException;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.DiskModel;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.checkpoint.policy.Report;
import io.gangway.checkpoint.policy.Schedule;
import io.gangway.engine.buffer.BufferChanges;
import io.gangway.engine.buffer.WriteBuffer;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Settings;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Sweep;
import io.gangway.engine.tree.TreeMerger;
import io.gangway.engine.view.Retention;
import io.gangway.engine.view.View;
import io.gangway.engine.view.Views;
import io.gangway.io.Clock;
import io.gangway.io.NoSpaceException;
import io.gangway.io.Text;
import io.gangway.io.ThreadPool;
import io.gangway.io.Waits;
import io.gangway.io.Worker;
import io.gangway.wal.core.Log;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Merges the write buffer into the tree, and releases the log. Thread-safe: whoever holds the lock writes pages, be it
 * the background thread or a user's.
 *
 * <p>A checkpoint that fails keeps its frozen buffer and its log, and goes on later from its last root.
 */
public final class Checkpointer implements Closeable {
    private static final Logger LOG = System.getLogger(Checkpointer.class.getName());
    private static final long MIN_LOG_BYTES = 1 << 20;
    private static final long NOTABLE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Settings settings;
    private final Schedule schedule;
    private final Clock clock;
    private final Waits waits;
    private final Log log;
    private final Views views;
    private final DiskModel disk = new DiskModel();
    private final ThreadPool readers;
    private final RootWriter roots;
    private final Worker worker;
    private final ReentrantLock lock = new ReentrantLock(true);
    private final AtomicInteger hurrying = new AtomicInteger();
    private final AtomicLong completed = new AtomicLong();
    private final AtomicLong attempts = new AtomicLong();

    // Written under the lock.
    private long frozenLsn;
    private byte[] resumeAt = Keys.EMPTY;
    private int keysMerged;
    private Cause frozenFor = Cause.REQUEST;
    private long changedSince;
    private volatile long loggedAtFreeze;
    private volatile double progress = Double.NaN;
    private volatile boolean idle = true;
    private volatile boolean started;
    private volatile @Nullable Setback setback;
    private volatile @Nullable Report lastReport;
    private volatile Consumer<Report> listener = report -> {};

    /** Why the last attempt failed, and which it was. */
    record Setback(Throwable cause, long attempt) {}

    public Checkpointer(Settings settings, Waits waits, Log log, PageStore pages, Views views, Retention retention) {
        this.settings = settings;
        this.schedule = settings.schedule();
        this.clock = settings.clock();
        this.waits = waits;
        this.log = log;
        this.views = views;
        this.readers = new ThreadPool(settings.environment(), "read-ahead", TreeMerger.READERS);
        this.roots = new RootWriter(pages, views, retention, log.failure(), readers);
        this.worker = new Worker(settings.environment(), "checkpointer", this::step);
    }

    /** Checkpoints everything that is applied, at full speed, after speeding up any checkpoint under way. */
    public void run(Cause cause) throws IOException {
        hurrying.incrementAndGet();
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
                log.discardBefore(views.current().root().manifest().lsn() + 1, spareLogBytes(cause));
                finish(pacer(cause, disk).report());
            }
        } finally {
            lock.unlock();
            hurrying.decrementAndGet();
        }
    }

    /** One step of the background work; returns the nanoseconds until the next. */
    public long step() {
        if (lock.isHeldByCurrentThread() || log.failure().cause() != null) {
            return Worker.IDLE;
        }
        lock.lock();
        try {
            Cause cause = due();
            if (cause != null) {
                checkpoint(cause);
                return 0;
            }
            return idle ? Worker.IDLE : changedSince + schedule.intervalNanos() - clock.nanos();
        } catch (IOException | StoreException e) {
            return RETRY_NANOS;
        } finally {
            lock.unlock();
        }
    }

    private @Nullable Cause due() {
        View view = views.current();
        if (view.frozen() != null) {
            return frozenFor.paced() ? frozenFor : Cause.TIME;
        }
        if (idle) {
            changedSince = clock.nanos();
        }
        // Set first, so that a commit either is seen here or sees that it must wake the thread.
        idle = true;
        if (!hasChanges()) {
            loggedAtFreeze = log.loggedBytes();
            return null;
        }
        idle = false;
        return schedule.due(
                clock.nanos() - changedSince, logUse(0), view.active().bytes());
    }

    private boolean hasChanges() {
        return !views.current().active().isEmpty()
                || views.applied() > views.current().root().manifest().lsn();
    }

    private void checkpoint(Cause cause) throws IOException {
        long attempt = attempts.incrementAndGet();
        try {
            Pacer pacer = pacer(cause, disk);
            if (views.current().frozen() == null) {
                freeze(cause);
            }
            // A tree may hold only what is durable.
            log.sync(frozenLsn);
            WriteBuffer frozen = Objects.requireNonNull(views.current().frozen());
            try {
                merge(frozen, pacer);
            } catch (NoSpaceException e) {
                if (cause == Cause.RECOVERY) {
                    throw e;
                }
                // The log's spare segments may be the room that is lacking, and the rounds are now shorter.
                log.discardBefore(log.firstLsn(), 0);
                merge(frozen, pacer);
            }
            releaseLog(cause);
            finish(pacer.report());
        } catch (IOException | RuntimeException | Error e) {
            if (setback == null) {
                LOG.log(Level.WARNING, "A checkpoint of {0} failed; nothing is lost: {1}", name(), Text.quote(e));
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
        loggedAtFreeze = log.loggedBytes();
        changedSince = clock.nanos();
        frozenFor = cause;
        resumeAt = Keys.EMPTY;
        keysMerged = 0;
        progress = 0;
    }

    private void merge(WriteBuffer frozen, Pacer pacer) throws IOException {
        while (true) {
            BufferChanges changes = frozen.changesFrom(resumeAt);
            BooleanSupplier noteProgress = () -> {
                progress = (keysMerged + changes.keysDone()) / (frozen.keyCount() + 1.0);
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
            log.discardBefore(frozenLsn + 1, spareLogBytes(cause));
        } finally {
            progress = Double.NaN;
            setback = null;
        }
    }

    /** A busy store soon needs its released segments again; one that was asked to checkpoint may not. */
    private long spareLogBytes(Cause cause) {
        if (cause == Cause.RECOVERY) {
            // The space that prepared transactions reserved is not known yet.
            return Long.MAX_VALUE / 4;
        }
        return cause.paced() ? logBudget() / 2 : Math.min(logBudget() / 2, 2 * settings.segmentBytes());
    }

    /** On a small disk the log must leave room for the checkpoint that releases it. */
    private long logBudget() {
        return Math.min(settings.maxLogBytes(), Math.max(MIN_LOG_BYTES, log.affordableBytes()));
    }

    /** Returns the log's volume since the freeze, scaled so that the schedule meets the budget that really holds. */
    private long logUse(long moreBytes) {
        return (long)
                ((log.loggedBytes() - loggedAtFreeze + moreBytes) * ((double) settings.maxLogBytes() / logBudget()));
    }

    private void finish(Report report) {
        completed.incrementAndGet();
        report(report);
    }

    void report(Report report) {
        lastReport = report;
        // A store with a small buffer checkpoints many times a second.
        Level level = report.durationNanos() < NOTABLE_NANOS ? Level.DEBUG : Level.INFO;
        LOG.log(level, () -> "Checkpoint of " + name() + ": " + report);
        listener.accept(report);
    }

    /** Returns a pacer that watches this store. */
    Pacer pacer(Cause cause, DiskModel model) {
        Pacer.Gauges gauges = new Pacer.Gauges() {
            @Override
            public double progress() {
                return progress;
            }

            @Override
            public double fill() {
                return Checkpointer.this.fill(0);
            }

            @Override
            public boolean hurried() {
                return hurrying.get() > 0;
            }

            @Override
            public long usualFlushNanos() {
                return log.flushes().usualNanos();
            }

            @Override
            public long takeLongestFlushNanos() {
                return log.flushes().takeLongestNanos();
            }
        };
        return new Pacer(cause, settings.pacing(), schedule, model, gauges, clock, waits);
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

    /** Returns how much of the budget for the next checkpoint is used, or would be with more bytes. */
    public double fill(long moreBytes) {
        return schedule.fill(logUse(moreBytes), views.current().active().bytes() + moreBytes);
    }

    /** Starts a checkpoint if one is due, or the clock for the next. Called after each commit. */
    public void noteChange() {
        if (idle || (Double.isNaN(progress) && fill(0) >= 1)) {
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

    /** Returns the progress of the checkpoint under way, from 0 to 1, or NaN if there is none. */
    public double progress() {
        return progress;
    }

    @Nullable
    Setback setback() {
        return setback;
    }

    long attempts() {
        return attempts.get();
    }

    public long completed() {
        return completed.get();
    }

    public long pageBytesWritten() {
        return roots.bytesWritten();
    }

    public @Nullable Report lastReport() {
        return lastReport;
    }

    /** Sets who hears of each report, in the thread that did the work. */
    public void listen(Consumer<Report> newListener) {
        listener = newListener;
    }

    /** Stops all sleeping, for good. */
    public void hurry() {
        hurrying.incrementAndGet();
    }

    private String name() {
        return Text.quote(settings.directory());
    }

    /** Ends the background work. {@link #run} still works. */
    @Override
    public void close() {
        hurry();
        worker.close();
        readers.close();
    }
}
