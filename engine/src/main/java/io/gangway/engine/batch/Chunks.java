package io.gangway.engine.batch;

import io.gangway.engine.common.HeapCost;
import io.gangway.engine.common.Keys;
import java.util.Arrays;

/**
 * The memory of {@link SortedWrites}: encoded writes, end to end in arrays. A <em>reference</em> is the number of an
 * array and an offset. One thread at a time changes it.
 *
 * <p>Bytes are never changed once written, so whoever holds an array may go on reading it. The space of a write that
 * was replaced comes back when its owner has moved the rest out of a {@link #sparse} chunk.
 */
final class Chunks {
    static final int NONE = -1;

    /** Most transactions have one write, or a few short keys. */
    private static final int FIRST_BYTES = 64;

    private static final int MIN_BYTES = 256;

    /** Small enough that no collector has trouble placing it. */
    private static final int MAX_BYTES = 128 << 10;

    private static final int MAX_SLACK_BYTES = 256;

    /** Marks a chunk that is known to be sparse, or is somebody else's array, so that its garbage is not counted. */
    private static final int UNCOUNTED = -1;

    private byte[][] arrays = new byte[2][];
    private int[] garbageBytes = new int[2];

    /** Links the numbers that are free, and separately the chunks that are sparse. */
    private int[] links = new int[2];

    private int count;
    private int firstFree = NONE;
    private int firstSparse = NONE;
    private int tail = NONE;
    private int tailUsed;
    private long heapBytes;

    static long reference(int chunk, int offset) {
        return (long) chunk << Integer.SIZE | offset;
    }

    static int offset(long reference) {
        return (int) reference;
    }

    byte[] array(long reference) {
        return arrays[(int) (reference >>> Integer.SIZE)];
    }

    /** Returns a reference to room for one write, which counts only once it has been {@link #filled}. */
    long allocate(int size) {
        if (tail == NONE || size > arrays[tail].length - tailUsed) {
            if (size > MAX_BYTES / 8) {
                return reference(add(new byte[size]), 0);
            }
            long usual = tail == NONE ? FIRST_BYTES : Math.max(MIN_BYTES, Math.min(MAX_BYTES, heapBytes / 2));
            int next = add(new byte[(int) Math.max(size, usual)]);
            endTail();
            tail = next;
            tailUsed = 0;
        }
        return reference(tail, tailUsed);
    }

    void filled(long reference, int size) {
        tailUsed += (int) (reference >>> Integer.SIZE) == tail ? size : 0;
    }

    private void endTail() {
        if (tail != NONE) {
            if (arrays[tail].length - tailUsed > MAX_SLACK_BYTES) {
                replace(tail, Arrays.copyOf(arrays[tail], tailUsed));
            } else if (tailUsed < arrays[tail].length) {
                // No write starts with a zero, so one marks the end.
                arrays[tail][tailUsed] = 0;
            }
            noteIfSparse(tail);
        }
    }

    /** Takes in an array of writes, and returns its number. It is kept to the end, and its size is not counted. */
    int adopt(byte[] array) {
        int chunk = add(array);
        garbageBytes[chunk] = UNCOUNTED;
        heapBytes -= HeapCost.ofArray(array.length);
        return chunk;
    }

    private int add(byte[] array) {
        int chunk = firstFree;
        if (chunk != NONE) {
            firstFree = links[chunk];
        } else {
            if (count == arrays.length) {
                // The capacity is arrays.length, so that array grows last. Running out of memory then does no harm.
                garbageBytes = Arrays.copyOf(garbageBytes, 2 * count);
                links = Arrays.copyOf(links, 2 * count);
                arrays = Arrays.copyOf(arrays, 2 * count);
            }
            chunk = count++;
        }
        arrays[chunk] = array;
        garbageBytes[chunk] = 0;
        heapBytes += HeapCost.ofArray(array.length);
        return chunk;
    }

    private void replace(int chunk, byte[] array) {
        heapBytes += HeapCost.ofArray(array.length) - HeapCost.ofArray(arrays[chunk].length);
        arrays[chunk] = array;
    }

    /** Notes that a write is no longer referred to. It allocates nothing. */
    void free(long reference, int size) {
        int chunk = (int) (reference >>> Integer.SIZE);
        if (garbageBytes[chunk] != UNCOUNTED) {
            garbageBytes[chunk] += size;
            if (chunk != tail) {
                noteIfSparse(chunk);
            }
        }
    }

    private void noteIfSparse(int chunk) {
        if (garbageBytes[chunk] > arrays[chunk].length / 5) {
            garbageBytes[chunk] = UNCOUNTED;
            links[chunk] = firstSparse;
            firstSparse = chunk;
        }
    }

    /** Returns a chunk of which a fifth is garbage, once, or {@link #NONE}. */
    int sparse() {
        int chunk = firstSparse;
        if (chunk != NONE) {
            firstSparse = links[chunk];
        }
        return chunk;
    }

    /** Lets go of a sparse chunk to which nothing refers any more. */
    void drop(int chunk) {
        heapBytes -= HeapCost.ofArray(arrays[chunk].length);
        arrays[chunk] = Keys.EMPTY;
        links[chunk] = firstFree;
        firstFree = chunk;
    }

    long heapBytes() {
        return heapBytes;
    }
}
