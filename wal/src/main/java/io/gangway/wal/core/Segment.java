package io.gangway.wal.core;

import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * One file of the log: a header block, then frames. Immutable, but for {@link #firstLsn}.
 *
 * <p>A position in the log is a segment's number in the high bits, and a block within it in the low 20. The header is
 * written once, so a segment is recycled by a rename alone.
 *
 * <pre>
 *  0  "GANGWLOG"
 *  8  u32  format version
 * 12  u32  size of the file
 * 16  u64  the log's salt
 * 24  u32  CRC32C of the bytes before
 * </pre>
 */
final class Segment {
    static final int HEADER_BYTES = Disk.BLOCK_BYTES;
    static final long NO_FRAMES = Long.MAX_VALUE;

    private static final long GANGWLOG = 0x474f4c57474e4147L;
    private static final int FORMAT_VERSION = 1;
    private static final int BLOCK_BITS = 20;
    private static final Pattern NAME = Pattern.compile("\\d{12}\\.log");

    // Offsets.
    private static final int MAGIC = 0;
    private static final int VERSION = 8;
    private static final int SIZE = 12;
    static final int SALT = 16;
    private static final int CHECKSUM = 24;

    final long number;
    final Path path;
    final int size;
    final long salt;

    /** The first record that begins in or after this segment; set once a frame here is durable. */
    volatile long firstLsn = NO_FRAMES;

    Segment(Path directory, long number, int size, long salt) {
        this.number = number;
        this.path = pathOf(directory, number);
        this.size = size;
        this.salt = salt;
    }

    static Path pathOf(Path directory, long number) {
        return directory.resolve(String.format(Locale.ROOT, "%012d.log", number));
    }

    static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    static long numberIn(String name) {
        return Long.parseLong(name.substring(0, name.indexOf('.')));
    }

    static long numberAt(long position) {
        return position >>> BLOCK_BITS;
    }

    static int offsetAt(long position) {
        return (int) (position & ((1 << BLOCK_BITS) - 1)) * Disk.BLOCK_BYTES;
    }

    static long startOf(long number) {
        return number << BLOCK_BITS | HEADER_BYTES / Disk.BLOCK_BYTES;
    }

    /** Returns the position of an offset; the end of the file is the start of the next segment. */
    long position(int offset) {
        return offset == size ? startOf(number + 1) : number << BLOCK_BITS | offset / Disk.BLOCK_BYTES;
    }

    int capacity() {
        return size - HEADER_BYTES;
    }

    /** Writes the header into a zeroed block. */
    void writeHeader(ByteBuffer block) {
        block.putLong(MAGIC, GANGWLOG)
                .putInt(VERSION, FORMAT_VERSION)
                .putInt(SIZE, size)
                .putLong(SALT, salt);
        block.putInt(CHECKSUM, checksum(block));
    }

    /** Reads and checks the header of a segment, through a buffer of at least one block. */
    static Segment read(LogSettings settings, long number, ByteBuffer block) throws IOException {
        Path path = pathOf(settings.directory(), number);
        try (DiskFile file = settings.disk().open(path, Disk.Mode.READ)) {
            if (!file.readFully(block.clear().limit(HEADER_BYTES), 0)
                    || block.getLong(MAGIC) != GANGWLOG
                    || block.getInt(CHECKSUM) != checksum(block)) {
                throw new DamageException(path, 0, "the segment's header is unreadable");
            }
            if (block.getInt(VERSION) != FORMAT_VERSION) {
                throw new IOException(Text.quote(path) + " has log format " + block.getInt(VERSION)
                        + ", and this version of Gangway knows only " + FORMAT_VERSION + "; use a newer one");
            }
            int size = block.getInt(SIZE);
            if (size <= HEADER_BYTES || size % Disk.BLOCK_BYTES != 0 || file.size() < size) {
                throw new DamageException(path, file.size(), "the segment should have " + size + " bytes");
            }
            return new Segment(settings.directory(), number, size, block.getLong(SALT));
        }
    }

    private static int checksum(ByteBuffer block) {
        CRC32C crc = new CRC32C();
        crc.update(block.slice(0, CHECKSUM));
        return (int) crc.getValue();
    }
}
