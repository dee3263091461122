package io.gangway.engine.batch;

import io.gangway.engine.common.HeapCost;
import java.util.Arrays;

/**
 * A list of references that is cheap to insert into anywhere: a B+tree of two levels, without keys. One thread at a
 * time changes it.
 *
 * <p>A <em>position</em> is the number of a leaf and a slot in it, and holds until the next insertion or removal. No
 * leaf is empty. A change that runs out of memory has no effect.
 */
final class References {
    /** The position after the last, and before the first. */
    static final int END = -1;

    private static final int SLOT_BITS = 9;
    private static final int LEAF_SLOTS = 1 << SLOT_BITS;
    private static final int FIRST_SLOTS = 4;

    private long[][] leaves = new long[1][];
    private int[] sizes = new int[1];
    private int leafCount;
    private int count;

    static int position(int leaf, int slot) {
        return leaf << SLOT_BITS | slot;
    }

    private static int leafOf(int position) {
        return position >>> SLOT_BITS;
    }

    private static int slotOf(int position) {
        return position & (LEAF_SLOTS - 1);
    }

    int count() {
        return count;
    }

    int leafCount() {
        return leafCount;
    }

    int sizeOf(int leaf) {
        return sizes[leaf];
    }

    long get(int position) {
        return leaves[leafOf(position)][slotOf(position)];
    }

    void set(int position, long reference) {
        leaves[leafOf(position)][slotOf(position)] = reference;
    }

    int first() {
        return startOf(0);
    }

    private int startOf(int leaf) {
        return leaf < leafCount ? position(leaf, 0) : END;
    }

    int next(int position) {
        int leaf = leafOf(position);
        return slotOf(position) + 1 < sizes[leaf] ? position + 1 : startOf(leaf + 1);
    }

    /** Returns how many references come before a position. */
    int rank(int position) {
        return position == END
                ? count
                : Arrays.stream(sizes, 0, leafOf(position)).sum() + slotOf(position);
    }

    /** Returns the position so many after another. */
    int skip(int position, int distance) {
        int leaf = leafOf(position);
        int slot = slotOf(position) + distance;
        for (; leaf < leafCount && slot >= sizes[leaf]; leaf++) {
            slot -= sizes[leaf];
        }
        return leaf < leafCount ? position(leaf, slot) : END;
    }

    /** Returns the position before another, which for {@link #END} is the last. */
    int previous(int position) {
        if (position != END && slotOf(position) > 0) {
            return position - 1;
        }
        int leaf = (position == END ? leafCount : leafOf(position)) - 1;
        return leaf < 0 ? END : position(leaf, sizes[leaf] - 1);
    }

    /** Inserts before a position. Appending fills each leaf, so keys that come in order waste no space. */
    void insert(int position, long reference) {
        int leaf = position == END ? leafCount - 1 : leafOf(position);
        if (position == END && (leaf < 0 || sizes[leaf] == LEAF_SLOTS)) {
            leaf++;
            addLeaf(leaf, new long[leaf == 0 ? FIRST_SLOTS : LEAF_SLOTS], 0);
        }
        int slot = position == END ? sizes[leaf] : slotOf(position);
        if (sizes[leaf] == LEAF_SLOTS) {
            int half = LEAF_SLOTS / 2;
            addLeaf(leaf + 1, Arrays.copyOfRange(leaves[leaf], half, half + LEAF_SLOTS), half);
            sizes[leaf] = half;
            if (slot > half) {
                leaf++;
                slot -= half;
            }
        } else if (sizes[leaf] == leaves[leaf].length) {
            leaves[leaf] = Arrays.copyOf(leaves[leaf], 2 * sizes[leaf]);
        }
        System.arraycopy(leaves[leaf], slot, leaves[leaf], slot + 1, sizes[leaf] - slot);
        leaves[leaf][slot] = reference;
        sizes[leaf]++;
        count++;
    }

    private void addLeaf(int leaf, long[] slots, int size) {
        if (leafCount == leaves.length) {
            sizes = Arrays.copyOf(sizes, 2 * leafCount);
            leaves = Arrays.copyOf(leaves, 2 * leafCount);
        }
        System.arraycopy(leaves, leaf, leaves, leaf + 1, leafCount - leaf);
        System.arraycopy(sizes, leaf, sizes, leaf + 1, leafCount - leaf);
        leaves[leaf] = slots;
        sizes[leaf] = size;
        leafCount++;
    }

    /** Removes a reference, and returns the position of the next. It allocates nothing. */
    int remove(int position) {
        int leaf = leafOf(position);
        int slot = slotOf(position);
        count--;
        sizes[leaf]--;
        System.arraycopy(leaves[leaf], slot + 1, leaves[leaf], slot, sizes[leaf] - slot);
        if (sizes[leaf] > 0) {
            return slot < sizes[leaf] ? position : startOf(leaf + 1);
        }
        leafCount--;
        System.arraycopy(leaves, leaf + 1, leaves, leaf, leafCount - leaf);
        System.arraycopy(sizes, leaf + 1, sizes, leaf, leafCount - leaf);
        Arrays.fill(leaves, leafCount, leafCount + 1, null);
        return startOf(leaf);
    }

    long heapBytes() {
        return leafCount == 0 ? 0 : leafCount * HeapCost.ofArray((long) Long.BYTES * leaves[0].length);
    }
}
