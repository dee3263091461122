package io.gangway.engine.page;

/**
 * Chooses which cache slot to reuse. {@link #touch} is for any thread; the rest is used under the cache's lock.
 *
 * <p>The policy is S3-FIFO. A new block is on probation, in a small queue. Only if it is used again, or returns while a
 * ghost list still remembers its leaving, does it join the main, protected queue, where each use buys another round. So
 * a scan displaces only other blocks on probation.
 */
final class Eviction {
    private static final int MAX_USES = 3;

    // Two rings, whose heads follow the slots.
    private final int[] next;
    private final int[] previous;
    private final int probation;
    private final int protectedHead;
    private final byte[] uses;
    private final boolean[] isProtected;
    private final int[] recentlyEvicted;
    private int onProbation;

    Eviction(int slots) {
        probation = slots;
        protectedHead = slots + 1;
        next = new int[slots + 2];
        previous = new int[slots + 2];
        for (int head = probation; head <= protectedHead; head++) {
            next[head] = head;
            previous[head] = head;
        }
        uses = new byte[slots];
        isProtected = new boolean[slots];
        recentlyEvicted = new int[slots / 2 + 1];
    }

    /** Notes a hit. Racy by design: a lost count only makes the policy a little less exact. */
    void touch(int slot) {
        if (uses[slot] < MAX_USES) {
            uses[slot]++;
        }
    }

    Heat heat(int slot) {
        return isProtected[slot] || uses[slot] > 0 ? Heat.PROTECTED : Heat.PROBATION;
    }

    /** Starts to track a slot that holds the block with this hash. */
    void add(int slot, int hash, Heat heat) {
        uses[slot] = 0;
        link(slot, heat == Heat.PROTECTED || recentlyEvicted[hash % recentlyEvicted.length] == hash + 1);
    }

    void remove(int slot) {
        next[previous[slot]] = next[slot];
        previous[next[slot]] = previous[slot];
        onProbation -= isProtected[slot] ? 0 : 1;
    }

    /** Returns the slot to reuse, given how many are in use. */
    int victim(int used) {
        // Readers may keep every count up, so the search is bounded.
        for (long steps = 0; ; steps++) {
            boolean fromProbation = onProbation > used / 10 || onProbation == used;
            int slot = next[fromProbation ? probation : protectedHead];
            if (uses[slot] <= 0 || steps > (MAX_USES + 1L) * used) {
                return slot;
            }
            uses[slot] = (byte) (fromProbation ? 0 : uses[slot] - 1);
            remove(slot);
            link(slot, true);
        }
    }

    void evicted(int slot, int hash) {
        if (!isProtected[slot]) {
            recentlyEvicted[hash % recentlyEvicted.length] = hash + 1;
        }
    }

    private void link(int slot, boolean protect) {
        int head = protect ? protectedHead : probation;
        isProtected[slot] = protect;
        onProbation += protect ? 0 : 1;
        next[slot] = head;
        previous[slot] = previous[head];
        next[previous[head]] = slot;
        previous[head] = slot;
    }
}
