package io.gangway.engine.buffer;

import io.gangway.engine.common.Keys;
import java.util.Arrays;

/** Sorts nodes by key, four bytes at a time, in passes whose cache misses do not wait for each other. */
final class NodeSort {
    private static final int MIN_GROUP = 6;
    private static final int MAX_SPLITS = 32;
    private static final int MIN_RADIX_GROUP = 512;

    private final Nodes nodes;

    /** For each node, four bytes of its key and then its address. */
    private final long[] items;

    private final long[] spare;

    private NodeSort(Nodes nodes, long[] items) {
        this.nodes = nodes;
        this.items = items;
        this.spare = new long[items.length < MIN_RADIX_GROUP ? 0 : items.length];
    }

    /** Sorts nodes, in place. */
    static void sort(Nodes nodes, int[] addresses) {
        long[] items = new long[addresses.length];
        for (int i = 0; i < items.length; i++) {
            items[i] = addresses[i];
        }
        new NodeSort(nodes, items).sort(0, items.length, 0, 0);
        for (int i = 0; i < items.length; i++) {
            addresses[i] = (int) items[i];
        }
    }

    /** Sorts a group whose keys, padded with zeros, are equal up to a depth. */
    private void sort(int from, int to, int equalBytes, int splits) {
        int depth = equalBytes;
        int varying = 0;
        while (varying == 0) {
            if (to - from < MIN_GROUP || splits == MAX_SPLITS || depth > Keys.TABLE_BYTES + Keys.MAX_USER_KEY_BYTES) {
                sortByComparing(from, to);
                return;
            }
            varying = loadWords(from, to, depth);
            depth += Integer.BYTES;
        }
        sortByWord(from, to, varying);
        for (int start = from, end = from + 1; end <= to; end++) {
            if (end == to || wordOf(items[end]) != wordOf(items[start])) {
                if (end - start > 1) {
                    sort(start, end, depth, splits + 1);
                }
                start = end;
            }
        }
    }

    /** Returns the bits in which the words differ. */
    private int loadWords(int from, int to, int depth) {
        int varying = 0;
        for (int i = from; i < to; i++) {
            int node = (int) items[i];
            int word = nodes.word(node, depth);
            items[i] = (long) word << Integer.SIZE | Integer.toUnsignedLong(node);
            varying |= word ^ wordOf(items[from]);
        }
        return varying;
    }

    private void sortByComparing(int from, int to) {
        Long[] group = new Long[to - from];
        Arrays.setAll(group, i -> items[from + i]);
        Arrays.sort(group, (a, b) -> nodes.compare(a.intValue(), b.intValue()));
        for (int i = from; i < to; i++) {
            items[i] = group[i - from];
        }
    }

    private void sortByWord(int from, int to, int varyingBits) {
        if (to - from < MIN_RADIX_GROUP) {
            // The JDK sorts by signed value.
            flipSigns(from, to);
            Arrays.sort(items, from, to);
            flipSigns(from, to);
            return;
        }
        for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
            if (((varyingBits >>> shift) & 0xFF) != 0) {
                sortByByte(from, to, Integer.SIZE + shift);
            }
        }
    }

    private void flipSigns(int from, int to) {
        for (int i = from; i < to; i++) {
            items[i] ^= Long.MIN_VALUE;
        }
    }

    /** One stable pass of a radix sort. */
    private void sortByByte(int from, int to, int shift) {
        int[] starts = new int[0x101];
        for (int i = from; i < to; i++) {
            starts[(int) ((items[i] >>> shift) & 0xFF) + 1]++;
        }
        for (int digit = 1; digit < starts.length; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (int i = from; i < to; i++) {
            spare[starts[(int) ((items[i] >>> shift) & 0xFF)]++] = items[i];
        }
        System.arraycopy(spare, 0, items, from, to - from);
    }

    private static int wordOf(long item) {
        return (int) (item >>> Integer.SIZE);
    }
}
