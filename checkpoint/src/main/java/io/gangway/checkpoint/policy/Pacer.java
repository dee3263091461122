package io.gangway.checkpoint.policy;

import io.gangway.io.Clock;
import io.gangway.io.Text;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Paces one checkpoint: says when a slice is complete, times its sync, and sleeps. One thread at a time.
 *
 * <p>It sleeps for three reasons: after a sync, as the {@link SyncPolicy} says; while {@link Contention} finds others
 * on the disk; and while it is ahead of the {@link Schedule}. Compaction and backup have no deadline, and instead leave
 * the disk idle for as long as they used it, while there are commits.
 */
public final class Pacer {
    /** What the pacer needs to know of the store. */
    public interface Gauges {
        /** Returns the part of the work that is done, from 0 to 1. */
        double progress();

        /** Returns {@link Schedule#fill} for the commits since the work began. */
        double fill();

        /** Says whether somebody is waiting for the work to end. */
        boolean hurried();

        /** Says whether writes have eased, so that runs could be drained if only the checkpoint had ended. */
        boolean drainWaits();

        long usualFlushNanos();

        /** Returns the longest log flush since the last call, or zero if there was none. */
        long takeLongestFlushNanos();
    }

    /** The gauges of work that has the disk to itself. */
    private static final Gauges ALONE = new Gauges() {
        @Override
        public double progress() {
            return 0;
        }

        @Override
        public double fill() {
            return 0;
        }

        @Override
        public boolean hurried() {
            return true;
        }

        @Override
        public boolean drainWaits() {
            return false;
        }

        @Override
        public long usualFlushNanos() {
            return 0;
        }

        @Override
        public long takeLongestFlushNanos() {
            return 0;
        }
    };

    /** One sync. */
    public interface Sync {
        void run() throws IOException;
    }

    private static final Logger LOG = System.getLogger(Pacer.class.getName());

    /** Reads pay for a frozen buffer, so a little work is not stretched below this rate. */
    private static final double MIN_BYTES_PER_NANO = (4 << 20) / 1e9;

    /** How much longer than that rate allows a checkpoint may take by leaving the disk to others. */
    private static final long MAX_STRETCH_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** The longest sleep between two looks at the gauges. */
    private static final long NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** The lag at which sleeping after syncs has shrunk to nothing. */
    private static final double NO_SLEEP_LAG = 0.05;

    private final Cause cause;
    private final SyncPolicy policy;
    private final Schedule schedule;
    private final DiskModel disk;
    private final Gauges gauges;
    private final Clock clock;
    private final Waits waits;
    private final long start;
    private int sliceLimit;

    private long sliceBytes;
    private long sliceSyncNanos;
    private long pages;
    private long bytes;
    private long syncs;
    private long longestSyncNanos;
    private long sleptNanos;

    public Pacer(
            Cause cause,
            SyncPolicy policy,
            Schedule schedule,
            DiskModel disk,
            Gauges gauges,
            Clock clock,
            Waits waits) {
        this.cause = cause;
        this.policy = policy;
        this.schedule = schedule;
        this.disk = disk;
        this.gauges = gauges;
        this.clock = clock;
        this.waits = waits;
        this.start = clock.nanos();
        if (cause.scheduled()) {
            disk.contention().checkpointBegins();
        }
        this.sliceLimit = nextSliceLimit(false);
    }

    /** Returns a pacer for work that has the disk to itself, and never sleeps. */
    public static Pacer alone(Schedule schedule, SyncPolicy policy, DiskModel disk, Clock clock) {
        return new Pacer(Cause.REQUEST, policy, schedule, disk, ALONE, clock, new Waits());
    }

    /** Says whether each slice is synced, or each file once at the end. */
    public boolean syncsSlices() {
        return policy.slices();
    }

    /** Counts bytes into the slice, and says whether it is complete. */
    public boolean wrote(int pageCount, int byteCount) {
        pages += pageCount;
        bytes += byteCount;
        sliceBytes += byteCount;
        return sliceBytes >= sliceLimit;
    }

    /** Runs and times a sync. */
    public void sync(Path file, Sync sync) throws IOException {
        if (sliceSyncNanos == 0) {
            gauges.takeLongestFlushNanos();
        }
        long began = waits.begin(WaitEvent.CHECKPOINT_SYNC);
        long before = clock.nanos();
        try {
            sync.run();
        } finally {
            waits.end(WaitEvent.CHECKPOINT_SYNC, began);
        }
        long nanos = clock.nanos() - before;
        syncs++;
        sliceSyncNanos += nanos;
        longestSyncNanos = Math.max(longestSyncNanos, nanos);
        LOG.log(Level.DEBUG, () -> "Sync " + syncs + ", of " + Text.quote(file) + ", took " + nanos / 1000 + " us");
    }

    /** Ends a slice, whose syncs are done, and sleeps. */
    public void endSlice() {
        long afterSync = policy.slices() ? policy.sleepNanos(sliceSyncNanos, disk.recentSyncNanos()) : 0;
        long sliceEnd = clock.nanos();
        sleep(sliceEnd, () -> (long) (afterSync * Math.max(0, Math.min(1, 1 - lag() / NO_SLEEP_LAG))));
        long longestFlushNanos = watchesLog() ? yieldToOthers(sliceEnd) : 0;
        boolean ahead = lag() < -lead();
        long stretch = (long) (sliceBytes / MIN_BYTES_PER_NANO) - sliceSyncNanos;
        sleep(sliceEnd, () -> lag() < -lead() ? stretch : 0);

        // Read after the sleep, when a flush that queued behind the sync has ended too.
        longestFlushNanos = Math.max(longestFlushNanos, gauges.takeLongestFlushNanos());
        if (!scheduled() && longestFlushNanos > 0) {
            sleep(sliceEnd, () -> sliceSyncNanos);
        }
        if (policy.slices()) {
            disk.learn(sliceSyncNanos, longestFlushNanos, gauges.usualFlushNanos(), ahead);
        }
        sliceLimit = nextSliceLimit(longestFlushNanos == 0);
        startSlice();
    }

    /**
     * After a slow sync, sleeps for as long as the log's flushes stay slow, or the schedule allows. Returns the longest
     * flush beside the slice itself, or zero.
     */
    private long yieldToOthers(long sliceEnd) {
        Contention contention = disk.contention();
        if (!contention.isSuspect(sliceSyncNanos, gauges.usualFlushNanos()) || !mayYield()) {
            return 0;
        }
        sleep(sliceEnd, contention::settlingNanos);
        long besideSlice = gauges.takeLongestFlushNanos();
        long longest = sliceSyncNanos / 2;
        do {
            long watchNanos = 2 * longest;
            sleep(clock.nanos(), () -> mayYield() ? watchNanos : 0);
            longest = gauges.takeLongestFlushNanos();
        } while (contention.isBusy(longest) && mayYield());
        return besideSlice;
    }

    /**
     * Says whether the checkpoint may go on leaving the disk to others. It stops once it lags, since catching up takes
     * larger slices, which delay commits more than the sleep has spared them.
     */
    private boolean mayYield() {
        boolean crawls = clock.nanos() - start > bytes / MIN_BYTES_PER_NANO + MAX_STRETCH_NANOS;
        return !hurried() && !crawls && lag() < NO_SLEEP_LAG;
    }

    private boolean watchesLog() {
        return policy.watchesLog() && scheduled();
    }

    /** Returns how far ahead of its schedule the work should be. */
    private double lead() {
        return watchesLog() && disk.contention().isShared() ? Contention.LEAD : 0;
    }

    /** Forgets syncs that belong to no slice, such as the root's. */
    public void startSlice() {
        sliceBytes = 0;
        sliceSyncNanos = 0;
    }

    private int nextSliceLimit(boolean logIdle) {
        if (hurried()) {
            return disk.maxSliceBytes();
        }
        int limit = disk.sliceBytes(lag());
        // Work that somebody waits for speeds up while no commit is there to notice.
        return logIdle && !scheduled() ? Math.max(limit, Math.min(disk.maxSliceBytes(), 2 * sliceLimit)) : limit;
    }

    private boolean hurried() {
        return !cause.paced() || gauges.hurried();
    }

    /** Returns how far the work is behind its schedule, as a part of the whole; negative when it is ahead. */
    private double lag() {
        return scheduled() ? lagOfSchedule() : 0;
    }

    /**
     * Says whether the work is spread out over its schedule. A checkpoint that is ahead and only holds up the drain is
     * not, because reads are slower for as long as there are runs.
     */
    private boolean scheduled() {
        return cause.scheduled() && !(gauges.drainWaits() && lagOfSchedule() < 0);
    }

    private double lagOfSchedule() {
        return schedule.target(clock.nanos() - start, gauges.fill()) - gauges.progress();
    }

    /** Sleeps in naps, because the time wanted shrinks as the writers use up the budget. */
    private void sleep(long since, LongSupplier wanted) {
        for (long left; !hurried() && (left = wanted.getAsLong() - (clock.nanos() - since)) > 0; ) {
            long began = waits.begin(WaitEvent.CHECKPOINT_SLEEP);
            long before = clock.nanos();
            clock.sleep(Math.min(left, NAP_NANOS));
            sleptNanos += clock.nanos() - before;
            waits.end(WaitEvent.CHECKPOINT_SLEEP, began);
        }
    }

    /** Returns the bytes that were written so far. */
    public long bytes() {
        return bytes;
    }

    public Report report() {
        return new Report(cause, pages, bytes, syncs, longestSyncNanos, sleptNanos, clock.nanos() - start);
    }
}
