package io.gangway.wal.core;

import io.gangway.io.DamageException;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a log ends, and tells a torn tail from damage. Changes nothing.
 *
 * <p>The log ends at the first place without a valid frame that follows on from the one before. If any frame beyond
 * that place says that it was durable, it is damage instead.
 *
 * @param segments all of them, in order, spare ones too
 * @param end the position of the next frame
 * @param last the last frame, or null in a new log
 * @param usedBytes the space up to the end
 * @param torn whether a frame begins at the end but is incomplete; a seal must replace it, or it could yet be completed
 */
record LogScan(List<Segment> segments, long end, @Nullable Frame last, long lastLsn, long usedBytes, boolean torn) {
    static LogScan of(LogSettings settings) throws IOException {
        List<Segment> segments = readSegments(settings);
        RecordAssembler records = new RecordAssembler(Long.MAX_VALUE, () -> 0);
        Segment first = segments.get(0);
        long end = Segment.startOf(first.number);
        long usedBytes = 0;
        Frame last = null;
        boolean torn = false;
        try (FrameReader reader = new FrameReader(settings.disk())) {
            while (true) {
                Segment segment = segmentAt(settings, segments, end);
                Frame frame = reader.header(segment, Segment.offsetAt(end), segment.size);
                if (frame == null || (last != null && frame.previous() != last.checksum())) {
                    break;
                }
                ByteBuffer payload = reader.payload(segment, frame, segment.size);
                if (payload == null) {
                    torn = true;
                    break;
                }
                records.accept(segment, frame, payload);
                records.next();
                if (segment.firstLsn == Segment.NO_FRAMES) {
                    segment.firstLsn = frame.firstWholeLsn();
                }
                usedBytes += frame.paddedBytes();
                end = frame.end(segment);
                last = frame;
            }
            // A segment is discarded only once the next has a durable frame, so only a new log may have no frames.
            if ((last == null && first.number != 1) || wasDurable(end, segments, reader)) {
                Path file = segmentAt(settings, segments, end).path;
                throw new DamageException(file, Segment.offsetAt(end), "a frame that was durable is unreadable");
            }
        }
        if (last == null) {
            first.firstLsn = 1;
        }
        return new LogScan(segments, end, last, records.lastLsn(), usedBytes, torn);
    }

    /** Says whether nothing was written after the last seal. */
    boolean sealed() {
        return !torn && (last == null || last.length() == 0);
    }

    private static List<Segment> readSegments(LogSettings settings) throws IOException {
        List<Segment> segments = new ArrayList<>();
        try (DirectBuffer block = new DirectBuffer(Segment.HEADER_BYTES)) {
            for (String name : settings.disk().list(settings.directory())) {
                if (Segment.isName(name)) {
                    segments.add(Segment.read(settings, Segment.numberIn(name), block.bytes()));
                }
            }
        }
        if (segments.isEmpty()) {
            throw new DamageException(settings.directory(), 0, "every segment of the log is missing");
        }
        for (int i = 1; i < segments.size(); i++) {
            if (segments.get(i).number != segments.get(0).number + i) {
                throw missing(settings, segments.get(0).number + i);
            }
            if (segments.get(i).salt != segments.get(0).salt) {
                throw new DamageException(segments.get(i).path, 0, "the segment belongs to another log");
            }
        }
        return segments;
    }

    /** The last block of a segment is written only once the next segment exists, so a missing one was lost. */
    private static Segment segmentAt(LogSettings settings, List<Segment> segments, long position)
            throws DamageException {
        long index = Segment.numberAt(position) - segments.get(0).number;
        if (index >= segments.size()) {
            throw missing(settings, Segment.numberAt(position));
        }
        return segments.get((int) index);
    }

    private static DamageException missing(LogSettings settings, long number) {
        return new DamageException(Segment.pathOf(settings.directory(), number), 0, "the segment is missing");
    }

    /**
     * Says whether a later frame records that the log was durable beyond a position. It looks in the rest of that
     * position's segment, all of the next, and the first frame of later ones.
     */
    private static boolean wasDurable(long end, List<Segment> segments, FrameReader reader) throws IOException {
        for (Segment segment : segments) {
            long ahead = segment.number - Segment.numberAt(end);
            int from = ahead == 0 ? Segment.offsetAt(end) : Segment.HEADER_BYTES;
            int to = ahead < 0 ? 0 : ahead <= 1 ? segment.size : from + Disk.BLOCK_BYTES;
            for (int offset = from; offset < to; offset += Disk.BLOCK_BYTES) {
                Frame frame = reader.header(segment, offset, to);
                if (frame != null && frame.durable() > end) {
                    return true;
                }
            }
        }
        return false;
    }
}
