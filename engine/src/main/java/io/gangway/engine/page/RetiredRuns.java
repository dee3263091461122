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

    /** Forgets the runs that died in a generation that will never be published. */
    void revive(long death) {
        while (length > 0 && runs[length - 1] == death) {
            length -= 3;
        }
    }

    /** Removes and visits each run that belongs to none of these generations, which are sorted. */
    void release(long[] pinned, Visitor visitor) {
        int kept = 0;
        for (int at = 0; at < length; at += 3) {
            int found = Arrays.binarySearch(pinned, runs[at + 1]);
            int next = found >= 0 ? found : -found - 1;
            if (next < pinned.length && pinned[next] < runs[at + 2]) {
                System.arraycopy(runs, at, runs, kept, 3);
                kept += 3;
            } else {
                visitor.visit((int) (runs[at] >>> Integer.SIZE), (int) runs[at]);
            }
        }
        length = kept;
        if (length < runs.length / 4) {
            runs = Arrays.copyOf(runs, length);
        }
    }
}
