package io.gangway.cluster.ratis;

import io.gangway.io.Environment;
import io.gangway.io.Text;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * The segments of Ratis's log, as files: mending them before a start, and choosing what to purge.
 *
 * <pre>
 * a segment: "RaftLog1"; each entry as a varint length, a protocol buffer, and a big-endian CRC32C of both; then zeros
 * </pre>
 */
final class LogFiles {
    private static final Logger LOG = System.getLogger(LogFiles.class.getName());
    private static final Pattern CLOSED = Pattern.compile("log_(\\d+)-(\\d+)");
    private static final Pattern OPEN = Pattern.compile("log_inprogress_(\\d+)");
    private static final byte[] HEADER = "RaftLog1".getBytes(StandardCharsets.US_ASCII);

    /** An entry begins with its term, which is never 0. */
    private static final byte TERM_TAG = 0x08;

    private static final int MAX_VARINT_BYTES = 4;

    /** A segment's last index is -1 while it is open. */
    private record Segment(Path file, long first, long last) {}

    private final Path directory;

    LogFiles(Path directory) {
        this.directory = directory;
    }

    /** Returns the segments, the newest first. */
    private List<Segment> segments() throws IOException {
        List<Segment> segments = new ArrayList<>();
        for (String name : Environment.SYSTEM.disk().listContent(directory)) {
            Matcher closed = CLOSED.matcher(name);
            Matcher open = OPEN.matcher(name);
            if (closed.matches()) {
                segments.add(new Segment(
                        directory.resolve(name), Long.parseLong(closed.group(1)), Long.parseLong(closed.group(2))));
            } else if (open.matches()) {
                segments.add(new Segment(directory.resolve(name), Long.parseLong(open.group(1)), -1));
            }
        }
        segments.sort(Comparator.comparingLong(Segment::first).reversed());
        return segments;
    }

    /**
     * Makes a log fit to start on, or throws. Ratis itself either refuses a torn last entry, or drops all that follows
     * damage anywhere.
     *
     * @param storedIndex the last entry that the store holds
     */
    void mend(long storedIndex) throws IOException {
        List<Segment> segments = segments();
        if (segments.isEmpty()) {
            return;
        }
        for (int i = 1; i < segments.size(); i++) {
            if (segments.get(i).last + 1 != segments.get(i - 1).first && segments.get(i - 1).first > storedIndex + 1) {
                throw Membership.damage(directory, "lacks the entries before " + segments.get(i - 1).first, null);
            } else if (segments.get(i).last + 1 != segments.get(i - 1).first) {
                // A crash has undone the purge that followed a pulled copy.
                delete(segments.subList(i, segments.size()));
                segments = segments.subList(0, i);
            }
        }
        if (segments.get(segments.size() - 1).first > storedIndex + 1) {
            throw Membership.damage(directory, "begins after the last entry that the store holds", null);
        }
        Segment newest = segments.get(0);
        long last = newest.last >= 0 ? newest.last : newest.first - 1 + cutTornTail(newest.file);
        if (last < storedIndex) {
            // A pulled copy has passed the log's end, and a crash came before Ratis had let go of the log.
            delete(segments);
        }
    }

    private void delete(List<Segment> newestFirst) throws IOException {
        for (int i = newestFirst.size() - 1; i >= 0; i--) {
            Files.delete(newestFirst.get(i).file);
        }
        sync();
    }

    /** Cuts off a damaged end that no whole entry follows, and returns how many entries the segment has. */
    private static long cutTornTail(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        boolean begun = Arrays.equals(bytes, 0, Math.min(bytes.length, HEADER.length), HEADER, 0, HEADER.length);
        int end = begun ? HEADER.length : 0;
        long entries = 0;
        for (int next; begun && (next = endOfEntry(bytes, end)) > 0; end = next) {
            entries++;
        }
        boolean torn = false;
        for (int at = end; at < bytes.length; at++) {
            torn |= bytes[at] != 0;
            if (bytes[at] != 0 && endOfEntry(bytes, at) > 0) {
                throw Membership.damage(file, "is damaged at byte " + end + ", and has entries after that", null);
            }
        }
        if (torn) {
            LOG.log(Level.WARNING, "The last entry of {0} was cut short by a crash, and is dropped", Text.quote(file));
        }
        // The sync also keeps a node that was killed from answering for entries that only the kernel's cache holds.
        try (RandomAccessFile segment = new RandomAccessFile(file.toFile(), "rw")) {
            segment.setLength(torn ? end : bytes.length);
            segment.getFD().sync();
        }
        return entries;
    }

    /** Returns where a whole entry ends that begins at an offset, or -1 if none begins there. */
    private static int endOfEntry(byte[] bytes, int start) {
        int length = 0;
        int body = start;
        do {
            if (body >= bytes.length || body - start == MAX_VARINT_BYTES) {
                return -1;
            }
            length |= (bytes[body] & 0x7F) << (7 * (body - start));
        } while (bytes[body++] < 0);
        if (length == 0 || length > bytes.length - body - Integer.BYTES || bytes[body] != TERM_TAG) {
            return -1;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, start, body + length - start);
        return ByteBuffer.wrap(bytes).getInt(body + length) == (int) checksum.getValue()
                ? body + length + Integer.BYTES
                : -1;
    }

    /** Returns the last index that may go so that so many bytes or entries are left, or -1 if none must. */
    long purgeable(long keptBytes, long keptEntries, long lastIndex) throws IOException {
        long bytes = 0;
        for (Segment segment : segments()) {
            if (segment.last >= 0 && (bytes >= keptBytes || lastIndex - segment.last >= keptEntries)) {
                return segment.last;
            }
            // Ratis may rename or delete it meanwhile, and its length is then 0.
            bytes += segment.last >= 0 ? segment.file.toFile().length() : 0;
        }
        return -1;
    }

    /** Ratis syncs its files, but not their names. */
    void sync() throws IOException {
        Environment.SYSTEM.disk().syncDirectory(directory);
    }
}
