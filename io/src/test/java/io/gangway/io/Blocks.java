package io.gangway.io;

import static io.gangway.io.Disk.BLOCK_BYTES;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One state of a file's bytes. One thread at a time.
 *
 * <p>A block's array never changes, so copies share it; all zero blocks are one array, and a hole is null. Bytes at or
 * past the size are zero.
 */
final class Blocks {
    private static final byte[] ZERO = new byte[BLOCK_BYTES];

    private byte[][] blocks = new byte[0][];
    private long size;
    private int allocated;

    static int countFor(long bytes) {
        return Math.toIntExact((bytes + BLOCK_BYTES - 1) / BLOCK_BYTES);
    }

    Blocks copy() {
        Blocks copy = new Blocks();
        copy.blocks = blocks.clone();
        copy.size = size;
        copy.allocated = allocated;
        return copy;
    }

    long size() {
        return size;
    }

    long allocatedBytes() {
        return (long) allocated * BLOCK_BYTES;
    }

    boolean isHole(int index) {
        return index >= blocks.length || blocks[index] == null;
    }

    byte[] get(int index) {
        return isHole(index) ? ZERO : blocks[index];
    }

    /** Replaces a block; the caller sees to the size. */
    void set(int index, byte[] block) {
        if (index >= blocks.length) {
            blocks = Arrays.copyOf(blocks, Math.max(index + 1, 2 * blocks.length));
        }
        allocated += blocks[index] == null ? 1 : 0;
        blocks[index] = block;
    }

    void resize(long newSize) {
        int count = countFor(newSize);
        for (int index = count; index < blocks.length; index++) {
            allocated -= blocks[index] == null ? 0 : 1;
            blocks[index] = null;
        }
        int tail = (int) (newSize % BLOCK_BYTES);
        if (tail != 0 && !isHole(count - 1)) {
            blocks[count - 1] = Arrays.copyOf(Arrays.copyOf(blocks[count - 1], tail), BLOCK_BYTES);
        }
        size = newSize;
    }

    void read(ByteBuffer target, long position, int length) {
        for (long at = position, end = position + length; at < end; ) {
            int offset = (int) (at % BLOCK_BYTES);
            int part = (int) Math.min(BLOCK_BYTES - offset, end - at);
            target.put(get((int) (at / BLOCK_BYTES)), offset, part);
            at += part;
        }
    }

    void write(ByteBuffer source, long position, int length) {
        for (long at = position, end = position + length; at < end; ) {
            int index = (int) (at / BLOCK_BYTES);
            int offset = (int) (at % BLOCK_BYTES);
            int part = (int) Math.min(BLOCK_BYTES - offset, end - at);
            if (part == BLOCK_BYTES && source.slice(source.position(), part).equals(ByteBuffer.wrap(ZERO))) {
                source.position(source.position() + part);
                set(index, ZERO);
            } else {
                byte[] block = get(index).clone();
                source.get(block, offset, part);
                set(index, block);
            }
            at += part;
            size = Math.max(size, at);
        }
    }
}
