package io.gangway.engine.archive;

import io.gangway.engine.page.Pointer;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The content of the file {@code end}: how far the archive's last file is durable, and a copy of its last, partial
 * block.
 *
 * <pre>
 *  0  u32  CRC32C of the rest
 *  4  u64  the first LSN of the last file, which is its name
 * 12  u64  that file's durable length
 * 20       its bytes from the start of the block in which that length falls
 * </pre>
 *
 * <p>Records are not padded, so an append changes a block that holds durable ones, and a crash may ruin that block. The
 * two files are never being written at once. So either the mark is whole, and stands in for the block, or the last file
 * is whole up to its size.
 */
record EndMark(long firstLsn, long length, byte[] tail) {
    static final String NAME = "end";

    // Offsets.
    private static final int CHECKSUM = 0;
    private static final int FIRST_LSN = 4;
    private static final int LENGTH = 12;
    private static final int TAIL = 20;

    /** Returns an archive's mark, or null if it is absent, torn or damaged. */
    static @Nullable EndMark read(Disk disk, Path archive) throws IOException {
        try (DiskFile file = disk.open(archive.resolve(NAME), Disk.Mode.READ);
                DirectBuffer buffer = new DirectBuffer(TAIL + Disk.BLOCK_BYTES)) {
            ByteBuffer bytes = buffer.bytes().clear();
            file.readFully(bytes, 0);
            if (bytes.position() < TAIL || bytes.getLong(LENGTH) < 0) {
                return null;
            }
            byte[] tail = new byte[tailBytesOf(bytes.getLong(LENGTH))];
            if (bytes.position() < TAIL + tail.length || bytes.getInt(CHECKSUM) != checksumOf(bytes, tail.length)) {
                return null;
            }
            bytes.get(TAIL, tail);
            return new EndMark(bytes.getLong(FIRST_LSN), bytes.getLong(LENGTH), tail);
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    static int tailBytesOf(long length) {
        return (int) (length % Disk.BLOCK_BYTES);
    }

    long tailOffset() {
        return length - tail.length;
    }

    /** Fills a little-endian buffer, and returns it ready to be written. */
    ByteBuffer write(ByteBuffer bytes) {
        bytes.clear().putLong(FIRST_LSN, firstLsn).putLong(LENGTH, length).put(TAIL, tail);
        return bytes.putInt(CHECKSUM, checksumOf(bytes, tail.length)).limit(TAIL + tail.length);
    }

    private static int checksumOf(ByteBuffer bytes, int tailBytes) {
        return Pointer.checksumOf(bytes.slice(FIRST_LSN, TAIL - FIRST_LSN + tailBytes));
    }
}
