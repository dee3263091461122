package io.gangway.wal.core;

import io.gangway.io.Clock;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Failure;
import io.gangway.io.NoSpaceException;
import io.gangway.io.Resources;
import io.gangway.wal.SyncMethod;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The log. Thread-safe. Its owner locks the directory.
 *
 * <p>A record goes into the {@link Backlog}; {@link GroupCommit} picks a leader, who hands the backlog to the {@link
 * FrameWriter}. {@link #recover} only reads, and nothing is changed on disk before {@link #startWriting}.
 *
 * <p>Invariants:
 *
 * <ol>
 * <li>LSNs are consecutive, and the durable records are a prefix of them, since one flush runs at a time.
 * <li>The segments are open and have room for every record that was accepted, so neither a full disk nor a lack of
 *     descriptors can fail a flush.
 * <li>A block that holds a durable record is never changed, so a crash cannot tear it.
 * <li>After a failed write or sync nothing more is written, since what reached the disk is then unknown.
 * </ol>
 */
public final class Log implements Closeable {
    public static final int MAX_RECORD_BYTES = 1 << 30;

    /** What {@link #tryAppend} returns when the caller must {@link #makeRoom} first. */
    public static final long NO_ROOM = -1;

    private static final long EAGER_FLUSH_BYTES = 1 << 20;
    private static final long MAX_BACKLOG_BYTES = 8 << 20;
    private static final long MAX_BACKLOG_RECORDS = 1 << 18;

    private final LogSettings settings;
    private final Failure failure;
    private final FlushTimes flushes = new FlushTimes();
    private final Set<RecordReader> readers = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final AtomicLong writtenBytes;
    private final @Nullable Frame lastRecovered;
    private final Segments segments;
    private final Backlog backlog;
    private final OpenSegments files;
    private final FrameWriter writer;
    private final GroupCommit group;
    private final LogSpace space;
    private final BackgroundWriter background;
    /** Keeps a flush and an erasure from using the writer at once. It is taken after {@link LogSpace}'s lock. */
    private final ReentrantLock writerLock = new ReentrantLock();

    private volatile boolean writing;

    private Log(LogSettings settings, LogScan scan, Failure failure, Executor callbacks) {
        this.failure = failure;
        this.settings = settings;
        writtenBytes = new AtomicLong(scan.usedBytes());
        lastRecovered = scan.last();
        segments = new Segments(settings, scan.segments(), failure);
        long current = Segment.numberAt(scan.end());
        backlog = new Backlog(
                settings.waits(),
                scan.lastLsn(),
                segments.bytesAfter(scan.end()),
                segments.bytesAfter(Segment.startOf(current + 1)));
        files = new OpenSegments(settings);
        writer = new FrameWriter(settings, segments, files, scan);
        group = new GroupCommit(settings, scan.lastLsn(), failure, this::flush);
        space = new LogSpace(settings, segments, files, backlog, failure, flushes, current);
        background = new BackgroundWriter(settings.environment(), group, backlog, callbacks);
    }

    /** Says whether a file name is one that a log uses. */
    public static boolean ownsFile(String name) {
        return Segment.isName(name) || name.equals(Segments.TEMPORARY);
    }

    public static boolean isSegment(String name) {
        return Segment.isName(name);
    }

    public static boolean exists(LogSettings settings) throws IOException {
        return settings.disk().list(settings.directory()).stream().anyMatch(Segment::isName);
    }

    /** Durably creates an empty log in a directory that has none, and returns its salt. */
    public static long create(LogSettings settings) throws IOException {
        return new Segments(settings, List.of(), new Failure())
                .add(settings.firstSegmentBytes(), Segments.Slicer.NONE)
                .salt;
    }

    /** As {@link #create(LogSettings)}, for a log whose numbers go on after an LSN. */
    public static long create(LogSettings settings, long lastLsn) throws IOException {
        long salt = create(settings);
        if (lastLsn > 0) {
            LogScan scan = LogScan.of(settings);
            try (OpenSegments files = new OpenSegments(settings);
                    FrameWriter writer = new FrameWriter(
                            settings, new Segments(settings, scan.segments(), new Failure()), files, scan)) {
                files.fallBackTo(SyncMethod.FDATASYNC);
                writer.seal(lastLsn + 1, false);
            }
        }
        return salt;
    }

    /**
     * Checks a log and finds its end.
     *
     * @param failure stops the log once it is set, by the log itself or by whatever else its owner writes
     * @param callbacks runs those of {@link #whenDurable}
     */
    public static Log recover(LogSettings settings, Failure failure, Executor callbacks) throws IOException {
        return new Log(settings, LogScan.of(settings), failure, callbacks);
    }

    /** Makes what was recovered durable, and allows writing. Needs no new space. Does nothing the second time. */
    public void startWriting() throws IOException {
        if (writing) {
            return;
        }
        settings.disk().delete(settings.directory().resolve(Segments.TEMPORARY));
        // A killed process may have renamed a segment without syncing.
        settings.disk().syncDirectory(settings.directory());
        if (lastRecovered != null) {
            writer.rewrite(lastRecovered);
        }
        writer.proveDirect();
        writer.open();
        seal();
        writing = true;
    }

    /** For a log that will only be read: syncs a last flush whose writer was killed before it could. */
    public void syncRecovered() {
        if (lastRecovered != null && !writer.sealed()) {
            try (DiskFile file = settings.disk().open(segments.at(lastRecovered.position()).path, Disk.Mode.READ)) {
                file.sync(false);
            } catch (IOException e) {
                System.getLogger(Log.class.getName()).log(Level.DEBUG, "Read-only media may refuse a sync", e);
            }
        }
    }

    /** Returns the space that guarantees room for one later record of this size. */
    public static long reservationFor(int recordBytes) {
        return Frame.cost((long) Integer.BYTES + recordBytes);
    }

    /**
     * Queues a record, which must never change again, without waiting for the disk.
     *
     * @return the LSN, or {@link #NO_ROOM}
     */
    public long tryAppend(Payload record, Reservation reservation) throws IOException {
        failure.check();
        return backlog.tryAppend(record, reservation);
    }

    /** Adds and opens segments for an append. A failure, such as {@link NoSpaceException}, need not stop the log. */
    public void makeRoom(int recordBytes, Reservation reservation) throws IOException {
        space.makeRoom(recordBytes, reservation);
    }

    /** Restores a reservation that was made before the log was reopened. */
    public void reserve(long bytes) {
        backlog.adjust(0, bytes);
    }

    /** Bounds the backlog; call it before an append, outside any lock. */
    public void throttle() throws IOException {
        long bytes = backlog.payloadBytes();
        if (bytes > MAX_BACKLOG_BYTES || lastLsn() - durableLsn() > MAX_BACKLOG_RECORDS) {
            sync(lastLsn());
        } else if (bytes > EAGER_FLUSH_BYTES) {
            background.flushNow();
        }
    }

    /** Returns once an appended record is durable. */
    public void sync(long lsn) throws IOException {
        group.sync(lsn);
    }

    /** Calls back with null once an appended record is durable, or with the failure. */
    public void whenDurable(long lsn, Consumer<@Nullable IOException> callback) {
        background.whenDurable(lsn, callback);
    }

    /** Has all appended records flushed shortly. */
    public void flushSoon() {
        background.flushSoon();
    }

    private long flush() throws IOException {
        writerLock.lock();
        try {
            failure.check();
            return flushBacklog();
        } catch (IOException | RuntimeException | Error e) {
            failure.set(e);
            throw e;
        } finally {
            writerLock.unlock();
        }
    }

    private long flushBacklog() throws IOException {
        Backlog.Taken taken = backlog.take();
        // Commits wait for all of a very long flush, so filling a segment must not slow it down.
        boolean isLong = taken.payloadBytes() > 2 * MAX_BACKLOG_BYTES;
        if (!isLong) {
            space.prepareAhead();
        }
        Clock clock = settings.environment().clock();
        long start = clock.nanos();
        long usedBytes = writer.flush(taken.records(), taken.firstLsn(), taken.payloadBytes());
        flushes.record(clock.nanos() - start, taken.records().size());
        writtenBytes.addAndGet(usedBytes);
        if (isLong) {
            space.prepareAhead();
        }
        long unusedBytes = Frame.cost(taken.payloadBytes()) - usedBytes;
        if (unusedBytes != 0) {
            backlog.adjust(unusedBytes, 0);
        }
        return taken.firstLsn() + taken.records().size() - 1;
    }

    /** Starts reading durable records. */
    public RecordReader read(long fromLsn) throws IOException {
        checkOpen();
        RecordReader reader =
                new RecordReader(settings.disk(), segments, writer::durableEnd, this::durableLsn, fromLsn, readers);
        readers.add(reader);
        if (closed.get()) {
            reader.close();
            throw closed();
        }
        return reader;
    }

    /** Reads every durable record and segment header again. {@code checkOpen} may end the work by throwing. */
    public void verify(Runnable checkOpen) throws IOException {
        long through = durableLsn();
        for (long from = firstLsn(); from <= through; from = firstLsn()) {
            try (RecordReader reader = read(from)) {
                reader.dropContent();
                while (reader.next() && reader.lsn() < through) {
                    checkOpen.run();
                }
                break;
            } catch (IOException e) {
                // If a checkpoint has discarded the records under the reader, start again from the new first LSN.
                if (e instanceof DamageException || firstLsn() == from) {
                    throw e;
                }
            }
        }
        segments.verifyHeaders();
    }

    /** Releases segments that hold only durable records below an LSN, and keeps about so much space for reuse. */
    public void discardBefore(long lsn, long maxSpareBytes) throws IOException {
        space.discardBefore(Math.min(lsn, durableLsn() + 1), maxSpareBytes);
    }

    /** Discards every record, down to one small segment where there is room. Only {@link #close} may follow. */
    public void trim() throws IOException {
        space.stopPreparing();
        sync(lastLsn());
        boolean large = segments.at(writer.durableEnd()).size > settings.firstSegmentBytes();
        if (large && backlog.reservedBytes() == 0) {
            try {
                Segment target = space.addSmallSegment();
                skipTo(target.number);
                backlog.adjust(target.capacity() - Disk.BLOCK_BYTES - backlog.roomBytes(), 0);
            } catch (NoSpaceException e) {
                System.getLogger(Log.class.getName()).log(Level.DEBUG, "No room to trim the log", e);
            }
        }
        discardBefore(lastLsn() + 1, 0);
    }

    /**
     * Moves the writer to new segments, without stopping appends, and marks the old ones to be deleted and not
     * recycled. So once the records so far are discarded, no file holds any of them, nor any earlier record.
     */
    public void startErasing() throws IOException {
        space.startErasing(segment -> {
            writerLock.lock();
            try {
                failure.check();
                long skipped = segments.bytesAfter(writer.durableEnd()) - segments.bytesAfter(Segment.startOf(segment));
                if (skipped >= 0 && backlog.tryGiveUp(skipped + Disk.BLOCK_BYTES, 0)) {
                    skipTo(segment);
                }
                return writer.durableEnd() > Segment.startOf(segment);
            } finally {
                writerLock.unlock();
            }
        });
    }

    /** Says whether the segments from before the last {@link #startErasing} are gone. */
    public boolean isErased() {
        return space.isErased();
    }

    private void skipTo(long segment) throws IOException {
        long nextLsn = backlog.firstLsn();
        try {
            while (writer.durableEnd() < Segment.startOf(segment)) {
                writer.seal(nextLsn, true);
            }
            writer.seal(nextLsn, false);
        } catch (IOException | RuntimeException | Error e) {
            failure.set(e);
            throw e;
        }
    }

    private void seal() throws IOException {
        if (!writer.sealed() && backlog.hasRoomForSeal()) {
            backlog.adjust(-Disk.BLOCK_BYTES, 0);
            writer.seal(lastLsn() + 1, false);
        }
    }

    /** Runs the background work once, in an environment without threads. */
    public void step() {
        background.step();
        space.step();
    }

    /** Returns the number that was drawn for this log, and that tells it from any other. */
    public long salt() {
        return segments.last().salt;
    }

    public long firstLsn() {
        return segments.firstLsn();
    }

    public long lastLsn() {
        return backlog.lastLsn();
    }

    public long durableLsn() {
        return group.durableLsn();
    }

    /** Returns the log's volume: what it held when opened, and all written or queued since, with padding. */
    public long loggedBytes() {
        return writtenBytes.get() + backlog.payloadBytes();
    }

    /** Returns how large the log can grow and still leave as much of its disk to others. */
    public long affordableBytes() {
        return space.affordableBytes();
    }

    /** Says whether a record was refused for lack of space, and no space has been found since. */
    public boolean isDiskFull() {
        return space.isDiskFull();
    }

    public long fileBytes() {
        return segments.fileBytes();
    }

    /** Returns the sync method in use, which differs from the one asked for after a fallback. */
    public SyncMethod syncMethod() {
        return files.method();
    }

    public FlushTimes flushes() {
        return flushes;
    }

    /** Returns an exception for records that the owner knows were durable, but that the log lacks. */
    public DamageException missing(long lsn) {
        long end = writer.durableEnd();
        return lsn < firstLsn()
                ? new DamageException(
                        Segment.pathOf(settings.directory(), segments.first().number - 1),
                        0,
                        "the segment with record " + lsn + " is missing")
                : new DamageException(
                        segments.at(end).path, Segment.offsetAt(end), "the log ends before record " + lsn);
    }

    /** Throws {@link IllegalStateException} after close. */
    public void checkOpen() {
        if (closed.get()) {
            throw closed();
        }
    }

    static IllegalStateException closed() {
        return new IllegalStateException("The log is closed; open it again to use it");
    }

    /** Syncs and seals the log, unless it has failed; throws if a record is left that is not durable. */
    @Override
    public void close() throws IOException {
        if (closed.getAndSet(true)) {
            return;
        }
        backlog.close();
        try (Resources resources = new Resources()) {
            resources.add(files);
            resources.add(writer);
            readers.forEach(resources::add);
            resources.add(space);
            background.close();
            // Leaders only flush records that are not durable, so after this none is left to use the writer.
            sync(lastLsn());
            if (writing && failure.cause() == null) {
                seal();
            }
        }
    }
}
