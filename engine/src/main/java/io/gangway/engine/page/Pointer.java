package io.gangway.engine.page;

import io.gangway.io.Disk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Where a page or an extent is. The checksum is here, and not in its target, so it also catches lost and misdirected
 * writes.
 *
 * <pre>
 *  0  u48  first block, counted across all page files
 *  6  u48  generation that wrote it
 * 12  u32  length in bytes; the top bit says that there are large values beneath it
 * 16  u32  CRC32C of those bytes
 * </pre>
 */
public record Pointer(long block, long generation, int length, boolean hasExtents, int checksum) {
    public static final int BYTES = 20;

    private static final long MASK_48 = (1L << 48) - 1;

    // Offsets. The block comes first.
    private static final int GENERATION = 6;
    private static final int LENGTH = 12;
    private static final int CHECKSUM = 16;

    /** Reads a pointer from a little-endian buffer. */
    public static Pointer read(ByteBuffer bytes, int at) {
        int length = bytes.getInt(at + LENGTH);
        return new Pointer(
                blockAt(bytes, at),
                generationAt(bytes, at),
                length & Integer.MAX_VALUE,
                length < 0,
                bytes.getInt(at + CHECKSUM));
    }

    public static long blockAt(ByteBuffer bytes, int at) {
        return bytes.getLong(at) & MASK_48;
    }

    public static long generationAt(ByteBuffer bytes, int at) {
        return bytes.getLong(at + GENERATION) & MASK_48;
    }

    public void write(ByteBuffer bytes, int at) {
        bytes.putLong(at, block).putLong(at + GENERATION, generation);
        bytes.putInt(at + LENGTH, hasExtents ? length | Integer.MIN_VALUE : length)
                .putInt(at + CHECKSUM, checksum);
    }

    /** Reads the pointer at a buffer's position, and moves past it. */
    static Pointer next(ByteBuffer bytes) {
        Pointer pointer = read(bytes, bytes.position());
        bytes.position(bytes.position() + BYTES);
        return pointer;
    }

    static List<Pointer> next(ByteBuffer bytes, int count) {
        List<Pointer> pointers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            pointers.add(next(bytes));
        }
        return List.copyOf(pointers);
    }

    /** Writes itself at a buffer's position, and moves past that. */
    void append(ByteBuffer bytes) {
        write(bytes, bytes.position());
        bytes.position(bytes.position() + BYTES);
    }

    /** Returns the space that its target takes, with the padding. */
    public long storedBytes() {
        return (long) blocks() * Disk.BLOCK_BYTES;
    }

    public int blocks() {
        return blocksFor(length);
    }

    /** Written out, because on JDK 17 a record's generated equals keeps its class loader alive. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Pointer that
                && block == that.block
                && generation == that.generation
                && length == that.length
                && hasExtents == that.hasExtents
                && checksum == that.checksum;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(block);
    }

    public static int blocksFor(int bytes) {
        return (int) ((bytes + Disk.BLOCK_BYTES - 1L) / Disk.BLOCK_BYTES);
    }

    public static int checksumOf(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        return (int) crc.getValue();
    }

    /**
     * Returns the checksum that a page or a manifest keeps in its own first four bytes, so that salvage can recognise
     * it without a pointer. It is a CRC32, because a CRC32C within the bytes would weaken the pointer's CRC32C over
     * them.
     */
    public static int selfChecksumOf(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes, Integer.BYTES, bytes.length - Integer.BYTES);
        return (int) crc.getValue();
    }
}
