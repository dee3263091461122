package io.gangway.engine.buffer;

import io.gangway.engine.common.HeapCost;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A write buffer's memory: a few large arrays, so that the collector has little to trace. One thread allocates.
 *
 * <p>Any thread may read what it has learned of through an acquiring load. Arrays grow with the buffer, up to a size
 * that collectors place straight in old space and never copy.
 */
final class Arena {
    private static final int OFFSET_BITS = 20;
    private static final int MIN_CHUNK_BYTES = 4 << 10;

    private static final int MAX_CHUNK_BYTES = 4 << 20;

    /** A chunk is a power of two with its header, so that it fills the regions that a collector gives it. */
    private static final int HEADER_BYTES = 64;

    private static final int ADOPTED_BYTES = 16 << 10;

    /** The next chunk is asked for when this part of the present one is left. */
    private static final int LAST_PART = 32;

    private final Spare<int[]> nextInts = new Spare<>(int[]::new, Integer.BYTES);
    private final Spare<byte[]> nextBytes = new Spare<>(byte[]::new, 1);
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
    private long heapBytes;

    /** The next chunk of ints, if it was allocated ahead of need. */
    private int @Nullable [] spareInts;

    Arena(long expectedBytes) {
        firstChunkBytes = (int) Math.min(MAX_CHUNK_BYTES, Math.max(MIN_CHUNK_BYTES, expectedBytes / 12));
        nextBytes.ask(nextChunkBytes(0));
        nextBytes.provide();
    }

    /** Returns the address of some zeroed ints. The first is 0. */
    int allocate(int count) {
        if (intChunkCount == 0 || intsUsed + count > intChunks[intChunkCount - 1].length) {
            int[][] chunks = intChunkCount < intChunks.length ? intChunks : Arrays.copyOf(intChunks, 2 * intChunkCount);
            chunks[intChunkCount] = spareInts == null ? newInts(0) : spareInts;
            spareInts = null;
            intChunks = chunks;
            intChunkCount++;
            intsUsed = 0;
        }
        int address = (intChunkCount - 1) << OFFSET_BITS | intsUsed;
        intsUsed += count;
        usedBytes += (long) count * Integer.BYTES;
        return address;
    }

    private int[] newInts(int count) {
        int[] ints = nextInts.take(nextChunkBytes((long) count * Integer.BYTES) / Integer.BYTES);
        heapBytes += HeapCost.ofArray((long) ints.length * Integer.BYTES);
        return ints;
    }

    /** Allocates now the chunks that a record and so many ints would need. */
    void reserve(int recordBytes, int ints) {
        if (spareInts == null && intsUsed + ints > intChunks[intChunkCount - 1].length) {
            spareInts = newInts(ints);
        } else if (spareInts == null && isNearlyFull(intsUsed, intChunks[intChunkCount - 1].length)) {
            nextInts.ask(nextChunkBytes(0) / Integer.BYTES);
        }
        if (recordBytes < ADOPTED_BYTES) {
            makeRoom(recordBytes);
            if (isNearlyFull(bytesUsed, byteChunks[currentBytes].length)) {
                nextBytes.ask(nextChunkBytes(0));
            }
        }
    }

    private static boolean isNearlyFull(int used, int length) {
        return length - used < length / LAST_PART;
    }

    /** Allocates the chunks that will soon be needed. Any thread may call it. */
    void provide() {
        nextInts.provide();
        nextBytes.provide();
    }

    private void makeRoom(int recordBytes) {
        if (currentBytes < 0 || bytesUsed + recordBytes > byteChunks[currentBytes].length) {
            currentBytes = addChunk(nextBytes.take(nextChunkBytes(4L * recordBytes)));
            bytesUsed = 0;
        }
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
        makeRoom(record.length);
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

    long heapBytes() {
        return heapBytes + nextInts.heapBytes() + nextBytes.heapBytes();
    }

    private int addChunk(byte[] chunk) {
        byte[][] chunks =
                byteChunkCount < byteChunks.length ? byteChunks : Arrays.copyOf(byteChunks, 2 * byteChunkCount);
        chunks[byteChunkCount] = chunk;
        byteChunks = chunks;
        heapBytes += HeapCost.ofArray(chunk.length);
        return byteChunkCount++;
    }

    private int nextChunkBytes(long neededBytes) {
        long wanted = Math.max(2 * (neededBytes + HEADER_BYTES), Math.max(firstChunkBytes, usedBytes / 8));
        return (int) Long.highestOneBit(Math.min(MAX_CHUNK_BYTES, wanted)) - HEADER_BYTES;
    }
}
