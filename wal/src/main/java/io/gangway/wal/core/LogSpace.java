package io.gangway.wal.core;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.io.Clock;
import io.gangway.io.Failure;
import io.gangway.io.NoSpaceException;
import io.gangway.io.Text;
import io.gangway.io.WaitEvent;
import io.gangway.io.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/** Keeps the log supplied with segments, and takes back those that are discarded. Thread-safe. */
final class LogSpace implements Closeable {
    private static final Logger LOG = System.getLogger(LogSpace.class.getName());

    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private interface Change {
        void run() throws IOException;
    }

    /** Takes the writer to the start of a segment, or says false if too little room lies beyond. */
    interface Mover {
        boolean tryMoveTo(long segment) throws IOException;
    }

    private final LogSettings settings;
    private final Segments segments;
    private final OpenSegments files;
    private final Backlog backlog;
    private final Failure failure;
    private final FillPacer pacer;
    private final Worker worker;
    private final ReentrantLock lock = new ReentrantLock();

    /** How many appends wait for room. A close adds one and never removes it, so that any filling hurries. */
    private final AtomicInteger urgent = new AtomicInteger();

    @GuardedBy("lock")
    private boolean closed;

    /** The last segment that the writer may go into. Used only within a {@link #change}. */
    private long openedThrough;

    /** Whether the background work has failed, and is waiting to try again. */
    private volatile boolean pausing;

    /** The size of the last record that found no room, or -1 if room has been found since. Written under the lock. */
    private volatile int refusedBytes = -1;

    private volatile long refusedAt;
    private volatile long affordableBytes;

    /** The last segment whose bytes must leave the disk, so that it is deleted and not recycled. */
    private volatile long erasedThrough;

    LogSpace(
            LogSettings settings,
            Segments segments,
            OpenSegments files,
            Backlog backlog,
            Failure failure,
            FlushTimes flushes,
            long currentSegment) {
        this.files = files;
        this.openedThrough = currentSegment;
        this.pacer = new FillPacer(settings.environment(), new Demand(flushes));
        this.settings = settings;
        this.segments = segments;
        this.backlog = backlog;
        this.failure = failure;
        this.worker = new Worker(settings.environment(), "log-segments", this::step);
        measureDisk();
    }

    /** Returns how large the log can grow and still leave as much of the disk to others, as of its last change. */
    long affordableBytes() {
        return affordableBytes;
    }

    private void measureDisk() {
        affordableBytes = (settings.disk().usableBytes(settings.directory()) + segments.fileBytes()) / 2;
    }

    /** Starts on the next segment in the background, if it will soon be needed. */
    void prepareAhead() {
        if (!pausing && (runningLow() || (files.hasNoneAhead() && backlog.hasUnopened()))) {
            worker.wake();
        }
    }

    private boolean runningLow() {
        return backlog.spareBytes() < Math.min(segments.fileBytes() / 2, largestSize() * 3 / 4);
    }

    /** Each segment is three times all before it, until they are full-grown. */
    private int nextSize(long neededBytes) {
        long wanted = Math.max(3 * segments.fileBytes(), Frame.pad(neededBytes) + Segment.HEADER_BYTES);
        return (int) Math.min(largestSize(), wanted);
    }

    /** The log is released in whole segments, so on a small disk they stay small. */
    private long largestSize() {
        return Math.min(
                settings.fullSegmentBytes(), Math.max(settings.firstSegmentBytes(), Frame.pad(affordableBytes / 16)));
    }

    /** One step of the background work; returns the nanoseconds until the next. */
    long step() {
        try {
            change(() -> {
                openOneAhead();
                lookForRoomAgain();
                if (runningLow()) {
                    pacer.startSegment();
                    add(nextSize(0), this::syncSliceIfDue);
                    openOneAhead();
                }
            });
            pausing = false;
        } catch (IOException | IllegalStateException e) {
            // The next append that lacks room meets the same trouble, and reports it.
            pausing = true;
        }
        return (pausing || isDiskFull()) && failure.cause() == null ? RETRY_NANOS : Worker.IDLE;
    }

    private void openOneAhead() throws IOException {
        if (files.hasNoneAhead() && backlog.hasUnopened()) {
            openNext();
        }
    }

    private void openNext() throws IOException {
        Segment next = Objects.requireNonNull(segments.find(openedThrough + 1));
        files.openAhead(next);
        openedThrough = next.number;
        backlog.opened(next.capacity());
    }

    boolean isDiskFull() {
        return refusedBytes >= 0;
    }

    /**
     * Clears the disk-full state once the refused record would fit. This cannot be left to the next commit, since a
     * service that is reported as unhealthy may get none.
     */
    private void lookForRoomAgain() throws IOException {
        if (isDiskFull() && settings.environment().clock().nanos() - refusedAt >= RETRY_NANOS) {
            addUntilItFits((int) Math.min(refusedBytes, largestSize()), Reservation.NONE);
            refusedBytes = -1;
            LOG.log(Level.INFO, "The disk of {0} has room again", Text.quote(settings.directory()));
        }
    }

    private boolean syncSliceIfDue(long unsyncedBytes, double done, Segments.Sync sync) throws IOException {
        if (!pacer.isSliceFull(unsyncedBytes)) {
            return false;
        }
        Clock clock = settings.environment().clock();
        long start = clock.nanos();
        sync.run();
        pacer.endSlice(clock.nanos() - start, done);
        // The writer may have entered the last open segment. Open the next now, or appends would wait for the whole
        // filling.
        try {
            openOneAhead();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "The next segment will be opened after the filling, which holds a descriptor", e);
        }
        return true;
    }

    /** Adds and opens segments until an append would fit. */
    void makeRoom(int recordBytes, Reservation reservation) throws IOException {
        urgentChange(() -> {
            try {
                addUntilItFits(recordBytes, reservation);
            } catch (NoSpaceException e) {
                noteRefusal(recordBytes, e);
                throw e;
            }
            while (backlog.needsOpening(recordBytes)) {
                openNext();
            }
        });
    }

    private void noteRefusal(int recordBytes, NoSpaceException cause) {
        boolean first = !isDiskFull();
        refusedAt = settings.environment().clock().nanos();
        refusedBytes = recordBytes;
        if (first) {
            LOG.log(Level.WARNING, "The disk is full, so commits are refused: {0}", cause.getMessage());
            worker.wake();
        }
    }

    /** On a nearly full disk, it tries smaller and smaller segments. */
    private void addUntilItFits(int recordBytes, Reservation reservation) throws IOException {
        long spareBefore = Math.max(0, backlog.spareBytes());
        int limit = Integer.MAX_VALUE;
        for (long lacking; (lacking = backlog.shortfall(recordBytes, reservation)) > 0; ) {
            int size = Math.min(limit, nextSize(lacking));
            try {
                add(size, Segments.Slicer.NONE);
            } catch (NoSpaceException e) {
                if (size <= LogSettings.MIN_SEGMENT_BYTES) {
                    dropSpares(spareBefore);
                    throw e;
                }
                limit = (int) Math.max(LogSettings.MIN_SEGMENT_BYTES, Frame.pad(size / 4));
            }
        }
    }

    /** Releases the segments before the one that holds an LSN, and keeps at most about so much spare. */
    void discardBefore(long lsn, long maxSpareBytes) throws IOException {
        change(() -> {
            Segment kept = segments.holding(lsn);
            while (kept != null && segments.first().number < kept.number) {
                Segment old = segments.first();
                if (old.number > erasedThrough
                        && old.size <= settings.fullSegmentBytes()
                        && backlog.spareBytes() + old.size <= maxSpareBytes) {
                    Segment recycled = segments.recycleFirst();
                    backlog.addUnopened(recycled == null ? 0 : recycled.capacity());
                } else {
                    segments.delete(old);
                }
            }
            dropSpares(Math.max(0, maxSpareBytes - settings.fullSegmentBytes()) + maxSpareBytes / 4);
        });
    }

    /** Adds new segments until the writer can leave all present ones behind, which are then never recycled. */
    void startErasing(Mover mover) throws IOException {
        change(() -> {
            dropSpares(0);
            erasedThrough = segments.last().number;
            int size = settings.firstSegmentBytes();
            do {
                try {
                    add(size, Segments.Slicer.NONE);
                    size = (int) Math.min(largestSize(), 4L * size);
                } catch (NoSpaceException e) {
                    addSmallestOrGiveUp();
                }
                while (backlog.hasUnopened()) {
                    openNext();
                }
            } while (!mover.tryMoveTo(erasedThrough + 1));
        });
    }

    private void addSmallestOrGiveUp() throws IOException {
        try {
            add((int) LogSettings.MIN_SEGMENT_BYTES, Segments.Slicer.NONE);
        } catch (NoSpaceException e) {
            dropSpares(0);
            throw e;
        }
    }

    boolean isErased() {
        return segments.first().number > erasedThrough;
    }

    /** Deletes all spare segments, adds one small one, and returns it. */
    Segment addSmallSegment() throws IOException {
        change(() -> {
            dropSpares(0);
            add(settings.firstSegmentBytes(), Segments.Slicer.NONE);
        });
        return segments.last();
    }

    private void add(int size, Segments.Slicer slicer) throws IOException {
        long began = settings.waits().begin(WaitEvent.LOG_SEGMENT);
        try {
            backlog.addUnopened(segments.add(size, slicer).capacity());
        } finally {
            settings.waits().end(WaitEvent.LOG_SEGMENT, began);
        }
    }

    /**
     * Deletes segments from the end while at least {@code keptBytes} stays spare. Their room is given up first, so the
     * writer can never reach one that is deleted.
     */
    private void dropSpares(long keptBytes) throws IOException {
        for (Segment last = segments.last(); backlog.tryGiveUp(last.capacity(), keptBytes); last = segments.last()) {
            openedThrough = Math.min(openedThrough, last.number - 1);
            try {
                files.forget(last);
                segments.delete(last);
            } finally {
                if (segments.find(last.number) == last) {
                    backlog.addUnopened(last.capacity());
                }
            }
        }
    }

    private void urgentChange(Change change) throws IOException {
        urgent.incrementAndGet();
        try {
            change(change);
        } finally {
            urgent.decrementAndGet();
        }
    }

    private void change(Change change) throws IOException {
        settings.waits().lock(lock, WaitEvent.LOG_INSERT);
        try {
            failure.check();
            if (closed) {
                throw Log.closed();
            }
            measureDisk();
            change.run();
        } finally {
            lock.unlock();
        }
    }

    /** Ends the background work only. */
    void stopPreparing() {
        urgent.incrementAndGet();
        worker.close();
    }

    @Override
    public void close() {
        urgent.incrementAndGet();
        lock.lock();
        try {
            closed = true;
        } finally {
            lock.unlock();
        }
        worker.close();
    }

    private final class Demand implements FillPacer.Demand {
        private final FlushTimes flushes;

        Demand(FlushTimes flushes) {
            this.flushes = flushes;
        }

        @Override
        public long spareBytes() {
            return backlog.spareBytes();
        }

        @Override
        public long usualFlushNanos() {
            return flushes.usualNanos();
        }

        @Override
        public boolean isAwaited() {
            return isUrgent() || lock.hasQueuedThreads();
        }

        @Override
        public boolean isUrgent() {
            return urgent.get() > 0;
        }
    }
}
