package io.gangway.engine.page;

import io.gangway.io.Disk;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a root publishes: a tree, its place in the log, and the map of its blocks. Stored as an extent.
 *
 * <pre>
 *  0  u32  CRC32 of the rest
 *  4  u32  number of map blocks
 *  8  "GANGMANI"
 * 16  u64  generation
 * 24  u64  lsn       the tree holds every record through this one; replay starts after it
 * 32  u64  reachLsn  the tree may hold parts of records through this one; replay must get so far
 * 40  u32  height of the tree; 0 if it is empty
 * 44  the pointer to the tree's top page, or zeros
 * 64  a pointer to each map block
 * </pre>
 *
 * <p>A map block has a bit for each of 32,768 blocks, lowest first, which is set if the tree reaches it. The manifest
 * and the map blocks themselves are not marked.
 */
public record Manifest(
        long generation,
        long lsn,
        long reachLsn,
        int height,
        @Nullable Pointer top,
        List<Pointer> map) {
    static final int BLOCKS_PER_MAP = Disk.BLOCK_BYTES * Byte.SIZE;

    private static final long GANGMANI = 0x494e414d474e4147L;
    private static final int MAX_HEIGHT = 64;

    // Offsets.
    private static final int CHECKSUM = 0;
    private static final int MAP_COUNT = 4;
    private static final int MAGIC = 8;
    private static final int GENERATION = 16;
    private static final int LSN = 24;
    private static final int REACH_LSN = 32;
    private static final int HEIGHT = 40;
    private static final int TOP = 44;
    private static final int HEADER_BYTES = 64;

    /** Returns the length of the manifest that starts a block, or -1 if none does. */
    public static int lengthAt(ByteBuffer block) {
        int count = block.getInt(MAP_COUNT);
        boolean plausible =
                block.getLong(MAGIC) == GANGMANI && count >= 0 && count < Integer.MAX_VALUE / BLOCKS_PER_MAP;
        return plausible ? HEADER_BYTES + count * Pointer.BYTES : -1;
    }

    /** Returns the manifest in an extent, or null if it holds none. */
    public static @Nullable Manifest read(byte[] extent) {
        ByteBuffer bytes = ByteBuffer.wrap(extent).order(ByteOrder.LITTLE_ENDIAN);
        if (extent.length < HEADER_BYTES
                || lengthAt(bytes) != extent.length
                || bytes.getInt(CHECKSUM) != Pointer.selfChecksumOf(extent)) {
            return null;
        }
        List<Pointer> map = new ArrayList<>();
        for (int at = HEADER_BYTES; at < extent.length; at += Pointer.BYTES) {
            map.add(Pointer.read(bytes, at));
        }
        int height = bytes.getInt(HEIGHT);
        Pointer top = height == 0 ? null : Pointer.read(bytes, TOP);
        Manifest manifest = new Manifest(
                bytes.getLong(GENERATION), bytes.getLong(LSN), bytes.getLong(REACH_LSN), height, top, List.copyOf(map));
        boolean sane = height >= 0
                && height <= MAX_HEIGHT
                && manifest.lsn >= 0
                && manifest.lsn <= manifest.reachLsn
                && map.stream().allMatch(block -> block.length() == Disk.BLOCK_BYTES);
        return sane ? manifest : null;
    }

    public byte[] toBytes() {
        byte[] extent = new byte[HEADER_BYTES + map.size() * Pointer.BYTES];
        ByteBuffer bytes = ByteBuffer.wrap(extent).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(MAP_COUNT, map.size())
                .putLong(MAGIC, GANGMANI)
                .putLong(GENERATION, generation)
                .putLong(LSN, lsn);
        bytes.putLong(REACH_LSN, reachLsn).putInt(HEIGHT, height);
        if (top != null) {
            top.write(bytes, TOP);
        }
        for (int i = 0; i < map.size(); i++) {
            map.get(i).write(bytes, HEADER_BYTES + i * Pointer.BYTES);
        }
        bytes.putInt(CHECKSUM, Pointer.selfChecksumOf(extent));
        return extent;
    }
}
