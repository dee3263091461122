package io.gangway.wal.core;

import io.gangway.io.Environment;

/**
 * Paces the zero-filling of a new segment, so that flushes hardly meet it. One thread at a time.
 *
 * <p>The zeros are synced in slices that hold the disk little longer than a flush does, and are spread over the time in
 * which the log uses up its spare room. Slices grow beyond that only when the filling falls behind.
 */
final class FillPacer {
    /** What the filling needs to know of the log. */
    interface Demand {
        /** Returns the room that is promised to no record. */
        long spareBytes();

        long usualFlushNanos();

        /** Says whether anybody waits for the filling to end. */
        boolean isAwaited();

        /** Says whether an append or a close does, so that no flush is left to protect. */
        boolean isUrgent();
    }

    static final int MIN_SLICE_BYTES = 64 << 10;
    private static final int AWAITED_SLICE_BYTES = 256 << 10;
    private static final int MAX_SLICE_BYTES = 16 << 20;

    /** Each sync also changes the file's size, so on a fast disk shorter slices would cost more than they save. */
    private static final long MIN_SLICE_NANOS = 1_250_000;

    private static final long NAP_NANOS = 2_000_000;

    /** It bounds the pause after a slice, so that a log that has gone idle still gets its segment. */
    private static final int MAX_NAPS = 8;

    /** The filling aims to end when this much of the spare room is used. */
    private static final double FINISH = 0.6;

    /** How far it may be behind, as a part of the segment, before slices grow whatever they cost. */
    private static final double MAX_LAG = 0.2;

    private final Environment environment;
    private final Demand demand;
    private int sliceBytes = MIN_SLICE_BYTES;
    private int quickSliceBytes = MIN_SLICE_BYTES;
    private long spareAtStart;
    private long spareAfterLastSlice;

    FillPacer(Environment environment, Demand demand) {
        this.environment = environment;
        this.demand = demand;
    }

    void startSegment() {
        spareAtStart = Math.max(1, demand.spareBytes());
        // The last filling may have ended in a hurry.
        sliceBytes = Math.min(sliceBytes, quickSliceBytes);
    }

    /** Says whether so many bytes should be synced before more are written. */
    boolean isSliceFull(long unsyncedBytes) {
        return unsyncedBytes >= sliceBytes && !demand.isUrgent();
    }

    /** Learns from a slice's sync, and pauses while the filling, of which a part is done, is ahead. */
    void endSlice(long syncNanos, double done) {
        // A sync may queue behind one flush, and then last as long as another.
        long quickNanos = Math.max(MIN_SLICE_NANOS, demand.usualFlushNanos() * 5 / 4);
        quickSliceBytes = syncNanos <= quickNanos ? sliceBytes : quickSliceBytes;
        long spareBytes = demand.spareBytes();
        boolean logIdle = spareBytes == spareAfterLastSlice;
        spareAfterLastSlice = spareBytes;
        // A checkpoint's end waits for the filling, and so may a close or writers that are held back.
        boolean hurried = demand.isAwaited() && (logIdle || sliceBytes < AWAITED_SLICE_BYTES);
        if (syncNanos <= quickNanos || lag(done) > MAX_LAG || hurried) {
            sliceBytes = Math.min(MAX_SLICE_BYTES, 2 * sliceBytes);
        } else if (syncNanos > 2 * quickNanos) {
            sliceBytes = Math.max(MIN_SLICE_BYTES, sliceBytes / 2);
        }
        for (int naps = 0; naps < MAX_NAPS && environment.threaded() && lag(done) < 0 && !demand.isAwaited(); naps++) {
            environment.clock().sleep(NAP_NANOS);
        }
    }

    private double lag(double done) {
        return (1 - (double) demand.spareBytes() / spareAtStart) / FINISH - done;
    }
}
