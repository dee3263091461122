package io.gangway.engine.page;

import java.util.Arrays;

/** Runs of blocks that a tree has dropped, each with the generations from its birth up to its death. One thread. */
final class RetiredRuns {
    /** Told of a run. */
    interface Visitor {
        void visit(int firstBlock, int count);
    }

    // Three longs to a run, since a dropped table can retire millions: first block and count, birth, death.
    private long[] runs = new long[0];
    private int length;

    void add(int firstBlock, int count, long birth, long death) {
        int last = length - 3;
        if (last >= 0
                && runs[last + 1] == birth
                && runs[last + 2] == death
                && (runs[last] >>> Integer.SIZE) + (int) runs[last] == firstBlock) {
            runs[last] += count;
            return;
        }
        if (length == runs.length) {
            runs = Arrays.copyOf(runs, 2 * length + 48);
        }
        runs[length++] = (long) firstBlock << Integer.SIZE | count;
        runs[length++] = birth;
        runs[length++] = death;
    }

    boolean isEmpty() {
        return length == 0;
    }

    /** Forgets the runs that died in a generation that will never be published. */
    void revive(long death) {
        while (length > 0 && runs[length - 1] == death) {
            length -= 3;
        }
    }

    /** Removes and visits each run that belongs to none of these generations, which are sorted. */
    void release(long[] pinned, Visitor visitor) {
        int kept = 0;
        int next = 0;
        try {
            while (next < length) {
                int at = next;
                next += 3;
                if (isPinned(at, pinned)) {
                    System.arraycopy(runs, at, runs, kept, 3);
                    kept += 3;
                } else {
                    visitor.visit((int) (runs[at] >>> Integer.SIZE), (int) runs[at]);
                }
            }
        } finally {
            // If the visitor throws, no run that it was given may stay, or that run would be freed twice.
            System.arraycopy(runs, next, runs, kept, length - next);
            length = kept + length - next;
        }
        if (length < runs.length / 4) {
            runs = Arrays.copyOf(runs, length);
        }
    }

    /** Says whether one of these generations lies between a run's birth and its death. */
    private boolean isPinned(int at, long[] pinned) {
        int found = Arrays.binarySearch(pinned, runs[at + 1]);
        int first = found >= 0 ? found : -found - 1;
        return first < pinned.length && pinned[first] < runs[at + 2];
    }
}
