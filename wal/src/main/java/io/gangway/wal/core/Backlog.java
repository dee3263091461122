package io.gangway.wal.core;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.io.Disk;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The records that await a flush, and the account of log space that is promised to them. Thread-safe.
 *
 * <p>A record is accepted only if the segments can take it, so a flush never runs out of space. Records are queued by
 * reference: appending takes the same short time at any size, and never waits for the disk.
 */
final class Backlog {
    /** The last block stays free, so that the position of the next frame always exists. */
    private static final long LAST_BLOCK = Disk.BLOCK_BYTES;

    /** The space that ordinary records leave free: the last block, a seal at close, and a seal after a crash. */
    private static final long MARGIN = LAST_BLOCK + 2 * Disk.BLOCK_BYTES;

    /** The records of one flush. */
    record Taken(List<Payload> records, long firstLsn, long payloadBytes) {}

    private final ReentrantLock lock = new ReentrantLock();
    private final Waits waits;

    @GuardedBy("lock")
    private List<Payload> records = new ArrayList<>();

    @GuardedBy("lock")
    private boolean closed;

    // Written under the lock.
    private volatile long lastLsn;
    private volatile long payloadBytes;
    private volatile long reservedBytes;

    /** Unwritten space in the segments, less the most that the flush under way can take. */
    private volatile long roomBytes;

    /** The part of that space which lies in segments that were not yet opened. They come last. */
    private volatile long unopenedBytes;

    Backlog(Waits waits, long lastLsn, long roomBytes, long unopenedBytes) {
        this.unopenedBytes = unopenedBytes;
        this.waits = waits;
        this.lastLsn = lastLsn;
        this.roomBytes = roomBytes;
    }

    /** See {@link Log#tryAppend}. */
    long tryAppend(Payload record, Reservation reservation) {
        waits.lock(lock, WaitEvent.LOG_INSERT);
        try {
            if (closed) {
                throw Log.closed();
            }
            int length = record.length();
            if (shortfall(length, reservation) > 0 || needsOpening(length)) {
                return Log.NO_ROOM;
            }
            records.add(record);
            payloadBytes = payloadBytes + Integer.BYTES + length;
            if (reservation.growthBytes() != 0) {
                reservedBytes = reservedBytes + reservation.growthBytes();
            }
            long lsn = lastLsn + 1;
            lastLsn = lsn;
            return lsn;
        } finally {
            lock.unlock();
        }
    }

    /** Returns how much space is lacking for an append. Exact under the lock, and a close guess without. */
    long shortfall(int recordBytes, Reservation reservation) {
        long kept = reservation.isPromised() ? LAST_BLOCK : MARGIN + reservedBytes + reservation.growthBytes();
        return Frame.cost(payloadBytes + Integer.BYTES + recordBytes) + kept - roomBytes;
    }

    /** Says whether an append could take the writer into a segment that was not yet opened. */
    boolean needsOpening(int recordBytes) {
        return unopenedBytes > 0
                && Frame.cost(payloadBytes + Integer.BYTES + recordBytes) + MARGIN > roomBytes - unopenedBytes;
    }

    /** Returns the space that is promised to nothing. */
    long spareBytes() {
        return roomBytes - reservedBytes - Frame.cost(payloadBytes) - MARGIN;
    }

    boolean hasRoomForSeal() {
        return roomBytes - reservedBytes >= Disk.BLOCK_BYTES + LAST_BLOCK;
    }

    /** Takes all records, and sets aside the most that they can need. */
    Taken take() {
        waits.lock(lock, WaitEvent.LOG_INSERT);
        try {
            Taken taken = new Taken(records, lastLsn - records.size() + 1, payloadBytes);
            records = new ArrayList<>();
            roomBytes = roomBytes - Frame.cost(payloadBytes);
            payloadBytes = 0;
            return taken;
        } finally {
            lock.unlock();
        }
    }

    /** Changes the room and the reserved space, each by a signed amount. */
    void adjust(long room, long reserved) {
        waits.lock(lock, WaitEvent.LOG_INSERT);
        try {
            roomBytes = roomBytes + room;
            reservedBytes = reservedBytes + reserved;
        } finally {
            lock.unlock();
        }
    }

    /** Adds the room of a new last segment, which is not open. */
    void addUnopened(long bytes) {
        waits.lock(lock, WaitEvent.LOG_INSERT);
        try {
            unopenedBytes = unopenedBytes + bytes;
            roomBytes = roomBytes + bytes;
        } finally {
            lock.unlock();
        }
    }

    /** Notes that the first of the unopened segments was opened. */
    void opened(long bytes) {
        waits.lock(lock, WaitEvent.LOG_INSERT);
        try {
            unopenedBytes = unopenedBytes - bytes;
        } finally {
            lock.unlock();
        }
    }

    boolean hasUnopened() {
        return unopenedBytes > 0;
    }

    /** Gives up the room of the last segment, if at least {@code keptBytes} stays spare without it. */
    boolean tryGiveUp(long bytes, long keptBytes) {
        waits.lock(lock, WaitEvent.LOG_INSERT);
        try {
            boolean possible = spareBytes() - bytes >= keptBytes;
            if (possible) {
                roomBytes = roomBytes - bytes;
                unopenedBytes = Math.max(0, unopenedBytes - bytes);
            }
            return possible;
        } finally {
            lock.unlock();
        }
    }

    /** Returns the LSN that the next flush begins with. */
    long firstLsn() {
        lock.lock();
        try {
            return lastLsn - records.size() + 1;
        } finally {
            lock.unlock();
        }
    }

    long lastLsn() {
        return lastLsn;
    }

    long payloadBytes() {
        return payloadBytes;
    }

    long roomBytes() {
        return roomBytes;
    }

    long reservedBytes() {
        return reservedBytes;
    }

    /** Refuses further records. */
    void close() {
        lock.lock();
        try {
            closed = true;
        } finally {
            lock.unlock();
        }
    }
}
