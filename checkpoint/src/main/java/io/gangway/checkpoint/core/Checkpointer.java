package io.gangway.checkpoint.core;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.DiskModel;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.checkpoint.policy.Schedule;
import io.gangway.io.Clock;
import io.gangway.io.Failure;
import io.gangway.io.NoSpaceException;
import io.gangway.io.Waits;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a store's checkpoints: in the background when the {@link Schedule} says so, and in a caller's thread on request.
 * Thread-safe.
 *
 * <table>
 * <caption>States</caption>
 * <tr><th>State<th>Means<th>Is left
 * <tr><td>idle<td>there are no changes<td>for waiting, at the next commit
 * <tr><td>waiting<td>there are changes, within the budgets<td>for running, when one is used up, or on request
 * <tr><td>running<td>commits are frozen and being written<td>for idle or waiting; or for set back, at a failure
 * <tr><td>set back<td>they stay frozen, and the log is kept<td>for running, after a second, or for a waiting writer
 * </table>
 *
 * <p>While it is idle or waiting, and writes have eased, it has the job drain the runs that checkpoints have left.
 *
 * <p>Invariants:
 *
 * <ol>
 * <li>Whoever writes pages holds the lock, so there is one writer of pages at a time.
 * <li>Nothing is frozen while earlier commits still are, so memory holds two buffers at most.
 * <li>The log is released only after the job has written what it held.
 * </ol>
 */
public final class Checkpointer implements Closeable {
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** The pause after a failed drain. It is long, since nobody waits for a drain, and each attempt may write much. */
    private static final long DRAIN_RETRY_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Work that writes pages, but is no checkpoint. */
    public interface Exclusive<T> {
        T run() throws IOException;
    }

    /** Why the last attempt failed, and which it was. */
    record Setback(Throwable cause, long attempt) {}

    private final CheckpointSettings settings;
    private final Job job;
    private final Failure failure;
    private final Waits waits;
    private final Clock clock;
    private final Budget budget;
    private final Reports reports;
    private final Worker worker;
    private final AtomicLong attempts = new AtomicLong();

    /** Fair, so that a checkpoint gets in between two rounds of a compaction. */
    private final ReentrantLock lock = new ReentrantLock(true);

    @GuardedBy("lock")
    private final DiskModel disk;

    @GuardedBy("lock")
    private Cause frozenFor = Cause.REQUEST;

    @GuardedBy("lock")
    private long changedSince;

    @GuardedBy("lock")
    private boolean drainFails;

    private final AtomicLong requested = new AtomicLong();
    private volatile long served;
    private volatile boolean idle = true;
    private volatile boolean started;
    private volatile @Nullable Setback setback;

    public Checkpointer(CheckpointSettings settings, Job job, Load load, Failure failure, Waits waits) {
        this.settings = settings;
        this.job = job;
        this.failure = failure;
        this.waits = waits;
        this.clock = settings.environment().clock();
        this.budget = new Budget(settings.schedule(), load, clock, job::hasRuns);
        this.reports = new Reports(settings.directory());
        this.disk = settings.newDiskModel().get();

        this.worker = new Worker(settings.environment(), "checkpointer", this::step);
    }

    /** Checkpoints everything that is applied, at full speed, after speeding up any checkpoint under way. */
    public void run(Cause cause) throws IOException {
        budget.hurry();
        lock.lock();
        try {
            failure.check();
            if (job.isFrozen()) {
                checkpoint(cause);
            }
            if (job.hasChanges()) {
                checkpoint(cause);
            } else {
                job.release(cause, budget.logBytes());
                reports.add(pacer(cause, disk).report());
            }
        } finally {
            lock.unlock();
            budget.relax();
        }
    }

    /** One step of the background work; returns the nanoseconds until the next. */
    public long step() {
        if (lock.isHeldByCurrentThread() || failure.cause() != null) {
            return Worker.IDLE;
        }
        // A compaction sleeps under the lock for as long as its pacing likes, while writers may need this checkpoint.
        budget.hurry();
        lock.lock();
        try {
            budget.relax();
            long request = requested.get();
            if (request > served) {
                serve(request);
            }
            Cause cause = due();
            if (cause != null) {
                checkpoint(cause);
                return 0;
            }
            long untilDue =
                    idle ? Worker.IDLE : changedSince + settings.schedule().intervalNanos() - clock.nanos();
            return job.hasRuns() ? Math.min(untilDue, drainIfEased()) : untilDue;
        } catch (IOException e) {
            return RETRY_NANOS;
        } finally {
            lock.unlock();
        }
    }

    /** Merges a part of the runs unless writers are busy, and returns the nanoseconds until it should look again. */
    @GuardedBy("lock")
    private long drainIfEased() {
        if (!budget.drainWaits() || drainMustYield()) {
            return Lull.WATCH_NANOS;
        }
        Pacer pacer = pacer(Cause.DRAIN, disk);
        try {
            if (!job.drain(pacer, this::drainMustYield)) {
                return Lull.WATCH_NANOS;
            }
        } catch (IOException e) {
            if (!drainFails) {
                reports.drainFailed(e);
            }
            drainFails = true;
            budget.watchWritesAfter(DRAIN_RETRY_NANOS);
            return DRAIN_RETRY_NANOS;
        }
        drainFails = false;
        reports.add(pacer.report());
        return 0;
    }

    private boolean drainMustYield() {
        return budget.hurried() || isWanted() || requested.get() > served || budget.fill() >= 1;
    }

    private void serve(long request) throws IOException {
        try {
            run(Cause.REQUEST);
        } finally {
            served = request;
        }
    }

    /** Asks the background thread to {@link #run} a checkpoint, and returns what says when it has tried. */
    BooleanSupplier request() {
        long request = requested.incrementAndGet();
        wake();
        return () -> served >= request;
    }

    @GuardedBy("lock")
    private @Nullable Cause due() {
        if (job.isFrozen()) {
            // Whoever asked for a checkpoint that failed is no longer waiting, so the retry is paced.
            return frozenFor.paced() ? frozenFor : Cause.TIME;
        }
        if (idle) {
            changedSince = clock.nanos();
        }
        // This is set first, so that a commit either is seen here or sees that it must wake the thread.
        idle = true;
        if (!job.hasChanges()) {
            budget.restartLog();
            return null;
        }
        idle = false;
        return budget.due(clock.nanos() - changedSince);
    }

    @GuardedBy("lock")
    private void checkpoint(Cause cause) throws IOException {
        long attempt = attempts.incrementAndGet();
        try {
            if (!job.isFrozen()) {
                double fill = budget.fillWith(0);
                job.freeze();
                budget.checkpointBegan(fill);
                changedSince = clock.nanos();
                frozenFor = cause;
            }
            // Before the freeze the budgets are full, and a pacer would take itself for late and start with a huge
            // slice.
            Pacer pacer = pacer(cause, disk);
            job.write(cause, pacer, budget::setProgress);
            try {
                job.release(cause, budget.logBytes());
            } finally {
                budget.checkpointEnded();
                setback = null;
            }
            if (!cause.paced()) {
                // It may have held writers up, so their pace meanwhile must not count as a lull.
                budget.watchWritesAfter(0);
            }
            reports.add(pacer.report());
            if (!cause.paced() && job.hasRuns()) {
                // The background thread may be idle, and has yet to drain them.
                wake();
            }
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

    /** Runs work while no checkpoint does. Long work should end early once {@link #isWanted}. */
    public <T> T exclusively(Exclusive<T> work) throws IOException {
        lock.lock();
        try {
            return work.run();
        } finally {
            lock.unlock();
        }
    }

    /** Says whether a checkpoint, or other exclusive work, is waiting to run. */
    public boolean isWanted() {
        return lock.hasQueuedThreads();
    }

    /** Returns a pacer for a compaction or a backup, which watches this store's commits. */
    public Pacer newPacer(Cause cause) {
        return pacer(cause, settings.newDiskModel().get());
    }

    private Pacer pacer(Cause cause, DiskModel model) {
        return new Pacer(cause, settings.pacing(), settings.schedule(), model, budget, clock, waits);
    }

    /** Allows background checkpoints, which must wait until recovery has ended. */
    public void start() {
        started = true;
        if (job.hasChanges() || job.hasRuns()) {
            wake();
        }
    }

    /** Starts a checkpoint if one is due, or the clock for the next. It is called after each commit. */
    void noteChange() {
        if (idle || (!budget.isRunning() && budget.fill() >= 1)) {
            wake();
        }
    }

    /** Has the background thread look at the budgets. */
    public void wake() {
        if (started) {
            worker.wake();
        }
    }

    @Nullable
    Setback setback() {
        return setback;
    }

    /** Says whether the last attempt failed on a full disk. */
    public boolean lacksSpace() {
        Setback last = setback;
        return last != null && last.cause() instanceof NoSpaceException;
    }

    long attempts() {
        return attempts.get();
    }

    Budget budget() {
        return budget;
    }

    /** Returns the part of the checkpoint under way that is done, or nothing if none is under way. */
    public OptionalDouble progress() {
        return budget.isRunning() ? OptionalDouble.of(budget.progress()) : OptionalDouble.empty();
    }

    public Reports reports() {
        return reports;
    }

    /** Stops all sleeping for good, because the store is closing. */
    public void hurry() {
        budget.hurry();
    }

    /** Ends the background work. {@link #run} still works. */
    @Override
    public void close() {
        hurry();
        worker.close();
    }
}
