package io.gangway.engine.buffer;

import java.util.Arrays;

/**
 * A write buffer's memory: a few large arrays, so that the collector has little to trace. One thread allocates.
 *
 * <p>Any thread may read what it has learned of through an acquiring load. Arrays grow with the buffer, up to a size
 * that collectors place straight in old space and never copy.
 */
final class Arena {
    private static final int OFFSET_BITS = 20;
    private static final int MIN_CHUNK_BYTES = 4 << 10;

    /** Leaves room for the array's header within a power of two. */
    private static final int MAX_CHUNK_BYTES = (4 << 20) - 64;

    private static final int ADOPTED_BYTES = 16 << 10;

    private final int firstChunkBytes;
    private volatile int[][] intChunks = new int[8][];
    private volatile byte[][] byteChunks = new byte[8][];
    private int intChunkCount;
    private int byteChunkCount;
    private int intsUsed;
    private int currentBytes = -1;
    private int bytesUsed;
    private int storedOffset;
    private long usedBytes;

    Arena(long expectedBytes) {
        firstChunkBytes = (int) Math.min(MAX_CHUNK_BYTES, Math.max(MIN_CHUNK_BYTES, expectedBytes / 12));
    }

    /** Returns the address of some zeroed ints. The first is 0. */
    int allocate(int count) {
        if (intChunkCount == 0 || intsUsed + count > intChunks[intChunkCount - 1].length) {
            int[][] chunks = intChunkCount < intChunks.length ? intChunks : Arrays.copyOf(intChunks, 2 * intChunkCount);
            chunks[intChunkCount] = new int[nextChunkBytes() / Integer.BYTES];
            intChunks = chunks;
            intChunkCount++;
            intsUsed = 0;
        }
        int address = (intChunkCount - 1) << OFFSET_BITS | intsUsed;
        intsUsed += count;
        usedBytes += (long) count * Integer.BYTES;
        return address;
    }

    int[] ints(int address) {
        return intChunks[address >>> OFFSET_BITS];
    }

    static int index(int address) {
        return address & ((1 << OFFSET_BITS) - 1);
    }

    /** Keeps a record, and returns the number of its chunk. A large one is not copied, but becomes a chunk. */
    int store(byte[] record) {
        usedBytes += record.length;
        if (record.length >= ADOPTED_BYTES) {
            storedOffset = 0;
            return addChunk(record);
        }
        if (currentBytes < 0 || bytesUsed + record.length > byteChunks[currentBytes].length) {
            currentBytes = addChunk(new byte[Math.max(4 * record.length, nextChunkBytes())]);
            bytesUsed = 0;
        }
        System.arraycopy(record, 0, byteChunks[currentBytes], bytesUsed, record.length);
        storedOffset = bytesUsed;
        bytesUsed += record.length;
        return currentBytes;
    }

    /** Returns where in its chunk the last stored record starts. */
    int storedOffset() {
        return storedOffset;
    }

    byte[] bytes(int chunk) {
        return byteChunks[chunk];
    }

    long usedBytes() {
        return usedBytes;
    }

    private int addChunk(byte[] chunk) {
        byte[][] chunks =
                byteChunkCount < byteChunks.length ? byteChunks : Arrays.copyOf(byteChunks, 2 * byteChunkCount);
        chunks[byteChunkCount] = chunk;
        byteChunks = chunks;
        return byteChunkCount++;
    }

    private int nextChunkBytes() {
        return (int) Math.min(MAX_CHUNK_BYTES, Math.max(firstChunkBytes, usedBytes / 8));
    }
}
