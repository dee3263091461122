package io.gangway.engine.page;

import io.gangway.StoreException;
import io.gangway.engine.common.Settings;
import io.gangway.io.Disk;
import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.UUID;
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
 *   52  u32  flags: 1 if there is an origin, 2 if the store is a cluster's member
 *   56  u64  and u64, the store's id, high half first
 *   72  u64  the salt of its log
 *   80  u64  the origin's salt, u64 its position, and i64 its time
 *  104  i64  when the last backup began, or 0
 *  112  u64  the id of the stand-in archive that a backup has accepted, or 0
 *  120  u32  the mark of the store's directory
 *  124  u16  the length of the archive's path, or 0, and that path in UTF-8
 * 4092  u32  CRC32C of the bytes before
 * </pre>
 *
 * @param identity null in format version 1, whose fields end with the pointer
 */
public record Root(
        long serial,
        int fileBlocks,
        boolean clean,
        Pointer manifest,
        @Nullable Identity identity,
        Safekeeping safekeeping) {
    public static final int FORMAT_VERSION = 2;

    private static final int HAS_ORIGIN = 1;
    private static final int IS_MEMBER = 2;

    private static final long GANGROOT = 0x544f4f52474e4147L;

    // Offsets.
    private static final int MAGIC = 0;
    private static final int VERSION = 8;
    private static final int FEATURES = 12;
    private static final int SERIAL = 16;
    private static final int FILE_BLOCKS = 24;
    private static final int CLEAN = 28;
    private static final int MANIFEST = 32;
    private static final int FLAGS = 52;
    private static final int STORE_ID = 56;
    private static final int LOG_SALT = 72;
    private static final int ORIGIN_SALT = 80;
    private static final int ORIGIN_POSITION = 88;
    private static final int ORIGIN_TIME = 96;
    private static final int BACKUP_TIME = 104;

    private static final int STAND_IN = 112;
    private static final int HOME = 120;
    private static final int ARCHIVE_LENGTH = 124;
    private static final int ARCHIVE = 126;
    private static final int CHECKSUM = Disk.BLOCK_BYTES - Integer.BYTES;

    /** Returns the root in a little-endian block, or null if it is torn or damaged. Refuses a newer format. */
    public static @Nullable Root read(ByteBuffer block, Path file) {
        if (block.getLong(MAGIC) != GANGROOT
                || block.getInt(CHECKSUM) != Pointer.checksumOf(block.slice(0, CHECKSUM))) {
            return null;
        }
        int version = block.getInt(VERSION);
        if (version < 1 || version > FORMAT_VERSION || block.getInt(FEATURES) != 0) {
            throw new StoreException(Text.quote(file) + " has format version " + version
                    + " with features " + block.getInt(FEATURES) + ", newer than this Gangway's " + FORMAT_VERSION
                    + "; use a newer Gangway");
        }
        Root root = new Root(
                block.getLong(SERIAL),
                block.getInt(FILE_BLOCKS),
                block.getInt(CLEAN) == 1,
                Pointer.read(block, MANIFEST),
                version == 1 ? null : readIdentity(block),
                version == 1 ? Safekeeping.NONE : readSafekeeping(block));
        return root.fileBlocks > 0 ? root : null;
    }

    private static Identity readIdentity(ByteBuffer block) {
        Identity.Origin origin = (block.getInt(FLAGS) & HAS_ORIGIN) == 0
                ? null
                : new Identity.Origin(
                        block.getLong(ORIGIN_SALT), block.getLong(ORIGIN_POSITION), block.getLong(ORIGIN_TIME));
        return new Identity(
                new UUID(block.getLong(STORE_ID), block.getLong(STORE_ID + Long.BYTES)),
                block.getLong(LOG_SALT),
                origin,
                (block.getInt(FLAGS) & IS_MEMBER) != 0);
    }

    private static void writeIdentity(Identity identity, ByteBuffer block) {
        block.putLong(STORE_ID, identity.store().getMostSignificantBits())
                .putLong(STORE_ID + Long.BYTES, identity.store().getLeastSignificantBits())
                .putLong(LOG_SALT, identity.logSalt());
        Identity.Origin origin = identity.origin();
        block.putInt(FLAGS, (origin == null ? 0 : HAS_ORIGIN) | (identity.member() ? IS_MEMBER : 0));
        if (origin != null) {
            block.putLong(ORIGIN_SALT, origin.logSalt())
                    .putLong(ORIGIN_POSITION, origin.position())
                    .putLong(ORIGIN_TIME, origin.timeMicros());
        }
    }

    private static Safekeeping readSafekeeping(ByteBuffer block) {
        byte[] path = new byte[Math.min(block.getChar(ARCHIVE_LENGTH), Settings.MAX_ARCHIVE_PATH_BYTES)];
        block.get(ARCHIVE, path);
        return new Safekeeping(
                path.length == 0 ? null : new String(path, StandardCharsets.UTF_8),
                block.getInt(HOME),
                block.getLong(STAND_IN),
                block.getLong(BACKUP_TIME));
    }

    private void writeSafekeeping(ByteBuffer block) {
        byte[] path = Objects.requireNonNullElse(safekeeping.archive(), "").getBytes(StandardCharsets.UTF_8);
        block.putInt(HOME, safekeeping.home())
                .putLong(STAND_IN, safekeeping.acceptedStandIn())
                .putLong(BACKUP_TIME, safekeeping.backupMicros())
                .putChar(ARCHIVE_LENGTH, (char) path.length)
                .put(ARCHIVE, path);
    }

    public void write(ByteBuffer block) {
        block.put(0, new byte[Disk.BLOCK_BYTES]);
        block.putLong(MAGIC, GANGROOT)
                .putInt(VERSION, identity == null ? 1 : FORMAT_VERSION)
                .putLong(SERIAL, serial)
                .putInt(FILE_BLOCKS, fileBlocks);
        block.putInt(CLEAN, clean ? 1 : 0);
        manifest.write(block, MANIFEST);
        if (identity != null) {
            writeIdentity(identity, block);
            writeSafekeeping(block);
        }
        block.putInt(CHECKSUM, Pointer.checksumOf(block.slice(0, CHECKSUM)));
    }
}
