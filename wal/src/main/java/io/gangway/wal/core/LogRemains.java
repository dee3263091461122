package io.gangway.wal.core;

import io.gangway.io.DamageException;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import io.gangway.io.Waits;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads every record that is left of a log, stepping over damage. Changes nothing. The caller locks the directory.
 *
 * <p>Past a break in the chain, a frame counts only if the log is known to have been durable beyond the break.
 * Otherwise it is what a crash left behind, and was never acknowledged.
 */
public final class LogRemains {
    /** Takes records in rising order. A gap in the LSNs is records that were lost. */
    public interface Visitor {
        void record(long lsn, byte[] record) throws IOException;
    }

    private interface FrameVisitor {
        void frame(Segment segment, Frame frame, FrameReader reader) throws IOException;
    }

    private final LogSettings settings;
    private final OptionalLong salt;
    private final List<String> problems = new ArrayList<>();
    private final List<Segment> segments = new ArrayList<>();
    private @Nullable RecordAssembler records;
    private @Nullable Frame last;
    private long end;
    private long durable;
    private long lastLsn;
    private boolean foreign;

    private LogRemains(LogSettings settings, OptionalLong salt) {
        this.salt = salt;
        this.settings = settings;
    }

    /** Shows the visitor each readable record, and returns what else was learnt. */
    public static LogRemains read(Environment environment, Path directory, Visitor visitor) throws IOException {
        return read(environment, directory, OptionalLong.empty(), visitor);
    }

    /** The same, but if the log's salt is known, it leaves out the segments of any other log. */
    public static LogRemains read(Environment environment, Path directory, OptionalLong salt, Visitor visitor)
            throws IOException {
        LogRemains log = new LogRemains(
                new LogSettings(
                        directory, SyncMethod.FDATASYNC, LogSettings.DEFAULT_SEGMENT_BYTES, environment, new Waits()),
                salt);
        log.findSegments();
        log.forEachFrame((segment, frame, reader) -> log.durable = Math.max(log.durable, frame.durable()));
        log.forEachFrame((segment, frame, reader) -> log.take(segment, frame, reader, visitor));
        return log;
    }

    /** Returns the last LSN that is known to have been used, whether or not its record is readable. */
    public long lastLsn() {
        return lastLsn;
    }

    /** Returns the damage that was met, a line each. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    private void findSegments() throws IOException {
        Path directory = settings.directory();
        List<Long> headless = new ArrayList<>();
        try (DirectBuffer block = new DirectBuffer(Segment.HEADER_BYTES)) {
            for (String name :
                    settings.disk().exists(directory) ? settings.disk().list(directory) : List.<String>of()) {
                try {
                    if (Segment.isName(name)) {
                        add(Segment.read(settings, Segment.numberIn(name), block.bytes()));
                    }
                } catch (DamageException e) {
                    problems.add(String.valueOf(e.getMessage()));
                    headless.add(Segment.numberIn(name));
                }
            }
            for (long number : headless) {
                guessSegment(number, block.bytes());
            }
        }
        segments.sort(Comparator.comparingLong(segment -> segment.number));
        if (segments.isEmpty()) {
            problems.add(Text.quote(directory) + " holds no readable segment");
        }
    }

    private void add(Segment segment) {
        if (segment.salt == salt.orElse(segment.salt)) {
            segments.add(segment);
        } else {
            foreign = true;
            problems.add(Text.quote(segment.path) + " belongs to the log of another store, and was left out");
        }
    }

    /** Says whether any segment was left out because it is another log's. */
    public boolean hasForeignSegments() {
        return foreign;
    }

    /**
     * Adds a segment whose header is damaged, by guessing its salt, which all segments of a log share. A wrong guess
     * does no harm, since no frame then passes its checksum.
     */
    private void guessSegment(long number, ByteBuffer block) throws IOException {
        try (DiskFile file = settings.disk().open(Segment.pathOf(settings.directory(), number), Disk.Mode.READ)) {
            if (file.readFully(block.clear(), 0)) {
                int size = (int) Math.min(file.size(), LogSettings.MAX_SEGMENT_BYTES) & -Disk.BLOCK_BYTES;
                long guess = salt.orElse(segments.isEmpty() ? block.getLong(Segment.SALT) : segments.get(0).salt);
                segments.add(new Segment(settings.directory(), number, size, guess));
            }
        }
    }

    private void forEachFrame(FrameVisitor visitor) throws IOException {
        try (FrameReader reader = new FrameReader(settings.disk())) {
            for (Segment segment : segments) {
                for (int offset = Segment.HEADER_BYTES; offset < segment.size; offset += Disk.BLOCK_BYTES) {
                    Frame frame = header(reader, segment, offset);
                    if (frame != null) {
                        visitor.frame(segment, frame, reader);
                    }
                }
            }
        }
    }

    /** Reads one block alone, so that a bad sector costs no more than itself. */
    private static @Nullable Frame header(FrameReader reader, Segment segment, int offset) {
        try {
            return reader.header(segment, offset, offset);
        } catch (IOException e) {
            return null;
        }
    }

    private static @Nullable ByteBuffer payload(FrameReader reader, Segment segment, Frame frame) {
        try {
            return reader.payload(segment, frame, 0);
        } catch (IOException e) {
            return null;
        }
    }

    private void take(Segment segment, Frame frame, FrameReader reader, Visitor visitor) throws IOException {
        boolean follows = last != null && frame.position() == end && frame.previous() == last.checksum();
        boolean resumes =
                last == null || frame.durable() > end || (frame.position() >= end && frame.position() < durable);
        ByteBuffer payload = follows || (resumes && frame.lsn() > lastLsn) ? payload(reader, segment, frame) : null;
        if (payload == null) {
            return;
        }
        if (records == null || !follows) {
            if (last != null) {
                Path file = Segment.pathOf(settings.directory(), Segment.numberAt(end));
                problems.add(String.valueOf(
                        new DamageException(file, Segment.offsetAt(end), "a frame is unreadable").getMessage()));
            }
            records = new RecordAssembler(frame.firstWholeLsn(), this::fileBytes);
        }
        records.accept(segment, frame, payload);
        for (byte[] record = records.next(); record != null; record = records.next()) {
            visitor.record(records.lastLsn(), record);
        }
        lastLsn = records.lastLsn();
        last = frame;
        end = frame.end(segment);
    }

    private long fileBytes() {
        return segments.stream().mapToLong(segment -> segment.size).sum();
    }
}
