package io.gangway.engine.common;

/** What an array really takes of the heap. */
public final class HeapCost {
    private static final int HEADER_BYTES = 16;

    /** The size that G1 chooses for its regions: a 2,048th of the heap, rounded up to a power of two. */
    private static final long REGION_BYTES = Math.max(
            1 << 20,
            Math.min(32 << 20, 2 * Long.highestOneBit(Runtime.getRuntime().maxMemory() / 2048 - 1)));

    private HeapCost() {}

    /** Returns the cost of an array with so many bytes in it. From half a region on, G1 gives it whole regions. */
    public static long ofArray(long bytes) {
        long size = bytes + HEADER_BYTES;
        return size <= REGION_BYTES / 2 ? size : (size + REGION_BYTES - 1) & -REGION_BYTES;
    }
}
