package io.gangway.engine.page;

import io.gangway.StoreException;
import io.gangway.io.Disk;
import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The record that a store is opened from. It fills one block.
 *
 * <pre>
 *    0  "GANGROOT"
 *    8  u32  format version
 *   12  u32  features that a reader must know; none yet
 *   16  u64  serial, one more at each write
 *   24  u32  blocks in a full page file
 *   28  u32  1 if the store was closed cleanly, which keeps its unlogged tables
 *   32  the pointer to the manifest
 * 4092  u32  CRC32C of the bytes before
 * </pre>
 */
public record Root(long serial, int fileBlocks, boolean clean, Pointer manifest) {
    public static final int FORMAT_VERSION = 1;

    private static final long GANGROOT = 0x544f4f52474e4147L;

    // Offsets.
    private static final int MAGIC = 0;
    private static final int VERSION = 8;
    private static final int FEATURES = 12;
    private static final int SERIAL = 16;
    private static final int FILE_BLOCKS = 24;
    private static final int CLEAN = 28;
    private static final int MANIFEST = 32;
    private static final int CHECKSUM = Disk.BLOCK_BYTES - Integer.BYTES;

    /** Returns the root in a little-endian block, or null if it is torn or damaged. Refuses a newer format. */
    public static @Nullable Root read(ByteBuffer block, Path file) {
        if (block.getLong(MAGIC) != GANGROOT
                || block.getInt(CHECKSUM) != Pointer.checksumOf(block.slice(0, CHECKSUM))) {
            return null;
        }
        if (block.getInt(VERSION) != FORMAT_VERSION || block.getInt(FEATURES) != 0) {
            throw new StoreException(Text.quote(file) + " has format version " + block.getInt(VERSION)
                    + " with features " + block.getInt(FEATURES) + ", newer than this Gangway's " + FORMAT_VERSION
                    + "; use a newer Gangway");
        }
        Root root = new Root(
                block.getLong(SERIAL),
                block.getInt(FILE_BLOCKS),
                block.getInt(CLEAN) == 1,
                Pointer.read(block, MANIFEST));
        return root.fileBlocks > 0 ? root : null;
    }

    public void write(ByteBuffer block) {
        block.put(0, new byte[Disk.BLOCK_BYTES]);
        block.putLong(MAGIC, GANGROOT)
                .putInt(VERSION, FORMAT_VERSION)
                .putLong(SERIAL, serial)
                .putInt(FILE_BLOCKS, fileBlocks);
        block.putInt(CLEAN, clean ? 1 : 0);
        manifest.write(block, MANIFEST);
        block.putInt(CHECKSUM, Pointer.checksumOf(block.slice(0, CHECKSUM)));
    }
}
