package io.gangway.engine.page;

import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Keys;
import io.gangway.io.Disk;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a root publishes: a tree, the runs over it, their place in the log, and the map of their blocks. Stored as an
 * extent.
 *
 * <pre>
 *  0  u32  CRC32 of the rest
 *  4  u32  number of map blocks
 *  8  "GANGMAN2"
 * 16  u64  generation
 * 24  u64  lsn        the tree and the runs hold every record through this one; replay starts after it
 * 32  u64  reachLsn   they may hold parts of records through this one; replay must get so far
 * 40  u32  height of the tree; 0 if it is empty
 * 44       the pointer to the tree's top page, or zeros
 * 64  u32  length of the manifest
 * 68  u32  number of runs
 * 72  i64  time of the commit at the lsn, in microseconds since 1970, or 0
 * 80  u64  hash of the history through the lsn
 * 88       a pointer to each map block
 *          the key at which the sweep goes on, as a u16 length and bytes
 *          each {@link RunEntry}, newest first
 * </pre>
 *
 * <p>That of format version 1 says "GANGMANI", and has only the map's pointers from offset 64 on.
 *
 * <p>A map block has a bit for each of 32,768 blocks, lowest first, which is set if the tree or a run reaches it. The
 * manifest and the map blocks themselves are not marked.
 *
 * <p>Salvage can find a tree without a manifest, but cannot tell live runs from dead ones. So a manifest with runs is
 * stored twice in its extent, each copy from the start of a block.
 */
public record Manifest(
        long generation,
        HistoryPoint point,
        long reachLsn,
        int height,
        @Nullable Pointer top,
        List<RunEntry> runs,
        byte[] sweepFrom,
        List<Pointer> map) {
    static final int BLOCKS_PER_MAP = Disk.BLOCK_BYTES * Byte.SIZE;
    static final int MAX_HEIGHT = 64;

    private static final long GANGMANI = 0x494e414d474e4147L;
    private static final long GANGMAN2 = 0x324e414d474e4147L;
    private static final int MAX_BYTES = 64 << 20;

    // Offsets.
    private static final int CHECKSUM = 0;
    private static final int MAP_COUNT = 4;
    private static final int MAGIC = 8;
    private static final int GENERATION = 16;
    private static final int LSN = 24;
    private static final int REACH_LSN = 32;
    private static final int HEIGHT = 40;
    private static final int TOP = 44;
    private static final int LENGTH = 64;
    private static final int RUN_COUNT = 68;
    private static final int TIME = 72;
    private static final int HASH = 80;
    private static final int MAP = 88;
    private static final int MAP_OF_VERSION_1 = 64;

    /** Returns the length of the manifest that starts a block, or -1 if none does. */
    public static int lengthAt(ByteBuffer block) {
        long magic = block.getLong(MAGIC);
        long length = magic == GANGMANI
                ? MAP_OF_VERSION_1 + (long) block.getInt(MAP_COUNT) * Pointer.BYTES
                : magic == GANGMAN2 ? block.getInt(LENGTH) : -1;
        return length >= (magic == GANGMANI ? MAP_OF_VERSION_1 : MAP) && length <= MAX_BYTES ? (int) length : -1;
    }

    /** Returns the manifest that starts an extent, or null if none does. */
    public static @Nullable Manifest read(byte[] extent) {
        try {
            int length = lengthAt(littleEndian(extent));
            byte[] first = length < 0 || length > extent.length ? null : Arrays.copyOf(extent, length);
            return first == null || littleEndian(first).getInt(CHECKSUM) != Pointer.selfChecksumOf(first)
                    ? null
                    : parse(littleEndian(first));
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            return null;
        }
    }

    private static @Nullable Manifest parse(ByteBuffer bytes) {
        boolean version1 = bytes.getLong(MAGIC) == GANGMANI;
        List<Pointer> map = Pointer.next(bytes.position(version1 ? MAP_OF_VERSION_1 : MAP), bytes.getInt(MAP_COUNT));
        byte[] sweepFrom = version1 ? Keys.EMPTY : nextKey(bytes);
        List<RunEntry> runs = new ArrayList<>();
        for (int left = version1 ? 0 : bytes.getInt(RUN_COUNT); left > 0; left--) {
            RunEntry run = RunEntry.read(bytes);
            if (run == null
                    || (!runs.isEmpty()
                            && run.number() >= runs.get(runs.size() - 1).number())) {
                return null;
            }
            runs.add(run);
        }
        int height = bytes.getInt(HEIGHT);
        Manifest manifest = new Manifest(
                bytes.getLong(GENERATION),
                new HistoryPoint(
                        bytes.getLong(LSN), version1 ? 0 : bytes.getLong(TIME), version1 ? 0 : bytes.getLong(HASH)),
                bytes.getLong(REACH_LSN),
                height,
                height == 0 ? null : Pointer.read(bytes, TOP),
                List.copyOf(runs),
                sweepFrom,
                map);
        boolean sane = !bytes.hasRemaining()
                && height >= 0
                && height <= MAX_HEIGHT
                && manifest.lsn() >= 0
                && manifest.lsn() <= manifest.reachLsn
                && map.stream().allMatch(block -> block.length() == Disk.BLOCK_BYTES);
        return sane ? manifest : null;
    }

    /** Returns the extent that stores it. */
    byte[] toBytes() {
        int length = MAP
                + map.size() * Pointer.BYTES
                + Character.BYTES
                + sweepFrom.length
                + runs.stream().mapToInt(RunEntry::storedBytes).sum();
        byte[] copy = new byte[length];
        ByteBuffer bytes = littleEndian(copy);
        bytes.putInt(MAP_COUNT, map.size())
                .putLong(MAGIC, GANGMAN2)
                .putLong(GENERATION, generation)
                .putLong(LSN, lsn());
        bytes.putLong(REACH_LSN, reachLsn).putInt(HEIGHT, height);
        if (top != null) {
            top.write(bytes, TOP);
        }
        bytes.putInt(LENGTH, length)
                .putInt(RUN_COUNT, runs.size())
                .putLong(TIME, point.timeMicros())
                .putLong(HASH, point.hash())
                .position(MAP);
        map.forEach(block -> block.append(bytes));
        appendKey(bytes, sweepFrom);
        runs.forEach(run -> run.write(bytes));
        bytes.putInt(CHECKSUM, Pointer.selfChecksumOf(copy));
        int second = Pointer.blocksFor(length) * Disk.BLOCK_BYTES;
        return runs.isEmpty()
                ? copy
                : ByteBuffer.allocate(second + length)
                        .put(0, copy)
                        .put(second, copy)
                        .array();
    }

    Manifest withMap(List<Pointer> newMap) {
        return new Manifest(generation, point, reachLsn, height, top, runs, sweepFrom, newMap);
    }

    public long lsn() {
        return point.lsn();
    }

    /** Returns the space that the runs take. */
    public long runBytes() {
        return runs.stream().mapToLong(RunEntry::bytes).sum();
    }

    static byte[] nextKey(ByteBuffer bytes) {
        byte[] key = new byte[bytes.getChar()];
        bytes.get(key);
        return key;
    }

    static void appendKey(ByteBuffer bytes, byte[] key) {
        bytes.putChar((char) key.length).put(key);
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
