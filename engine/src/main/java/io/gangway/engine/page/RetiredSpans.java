package io.gangway.engine.page;

import java.util.Arrays;

/** Spans of blocks that a tree has dropped, each with the generations from its birth up to its death. One thread. */
final class RetiredSpans {
    /** Told of a span. */
    interface Visitor {
        void visit(int firstBlock, int count);
    }

    // Three longs to a span, since a dropped table can retire millions: first block and count, birth, death.
    private long[] spans = new long[0];
    private int length;

    void add(int firstBlock, int count, long birth, long death) {
        int last = length - 3;
        if (last >= 0
                && spans[last + 1] == birth
                && spans[last + 2] == death
                && (spans[last] >>> Integer.SIZE) + (int) spans[last] == firstBlock) {
            spans[last] += count;
            return;
        }
        if (length == spans.length) {
            spans = Arrays.copyOf(spans, 2 * length + 48);
        }
        spans[length++] = (long) firstBlock << Integer.SIZE | count;
        spans[length++] = birth;
        spans[length++] = death;
    }

    boolean isEmpty() {
        return length == 0;
    }

    /** Forgets the spans that died in a generation that will never be published. */
    void revive(long death) {
        while (length > 0 && spans[length - 1] == death) {
            length -= 3;
        }
    }

    /** Removes and visits each span that belongs to none of these generations, which are sorted. */
    void release(long[] pinned, Visitor visitor) {
        int kept = 0;
        int next = 0;
        try {
            while (next < length) {
                int at = next;
                next += 3;
                if (isPinned(at, pinned)) {
                    System.arraycopy(spans, at, spans, kept, 3);
                    kept += 3;
                } else {
                    visitor.visit((int) (spans[at] >>> Integer.SIZE), (int) spans[at]);
                }
            }
        } finally {
            // If the visitor throws, no span that it was given may stay, or that span would be freed twice.
            System.arraycopy(spans, next, spans, kept, length - next);
            length = kept + length - next;
        }
        if (length < spans.length / 4) {
            spans = Arrays.copyOf(spans, length);
        }
    }

    /** Says whether one of these generations lies between a span's birth and its death. */
    private boolean isPinned(int at, long[] pinned) {
        int found = Arrays.binarySearch(pinned, spans[at + 1]);
        int first = found >= 0 ? found : -found - 1;
        return first < pinned.length && pinned[first] < spans[at + 2];
    }
}
