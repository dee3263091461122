package io.gangway.engine.page;

import java.util.BitSet;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Chooses where the blocks of one generation go. One thread.
 *
 * <p>A cloud volume limits requests more tightly than bytes, so each {@link Lifetime} fills one free <em>stretch</em>
 * at a time. If none is left, the files grow, until the holes that are too small amount to an eighth of the used
 * blocks. From then on the largest holes are used first. A placement that <em>packs</em> takes the first hole that
 * fits, and never grows the files while there is one.
 *
 * <p>Nothing is freed while a generation is built, so each search goes on from where the last one ended.
 */
final class Placement {
    private static final int USED_BLOCKS_PER_HOLE = 8;

    /** What is left of the stretch that one lifetime is filling. */
    private static final class Stretch {
        int next;
        int end;
    }

    private final BitSet taken;
    /** The blocks that are taken only because they lie in somebody's stretch. */
    private final BitSet reserved = new BitSet();

    private final Map<Lifetime, Stretch> stretches = new EnumMap<>(Lifetime.class);
    private final int stretchBlocks;
    private final long fileBlocks;
    /** Where the search for a hole of each length goes on. No hole of that length or more lies before it. */
    private final NavigableMap<Integer, Integer> cursors = new TreeMap<>();
    /** The same for single blocks. */
    private int cursor;

    private int wantedBlocks;
    private long takenBlocks;

    // The blocks that must not be given out.
    private int avoidedFrom;
    private int avoidedTo;

    /** Takes the blocks that are not free, to which it adds, and the length of a stretch, which is 1 to pack. */
    Placement(BitSet taken, int stretchBlocks, long fileBlocks) {
        this.taken = taken;
        this.stretchBlocks = stretchBlocks;
        this.fileBlocks = Math.max(fileBlocks, taken.length());
        this.wantedBlocks = stretchBlocks;
        this.takenBlocks = taken.cardinality();
    }

    void avoid(int from, int to) {
        avoidedFrom = from;
        avoidedTo = to;
    }

    /** Returns the first of so many neighbouring blocks, which the caller must mark as taken. */
    int place(int count, Lifetime lifetime) {
        Stretch stretch = stretches.computeIfAbsent(lifetime, absent -> new Stretch());
        if (count >= stretchBlocks || (stretch.end - stretch.next < count && !reserve(stretch, count))) {
            takenBlocks += count;
            return find(count >= stretchBlocks ? count : Math.max(count, wantedBlocks));
        }
        reserved.clear(stretch.next, stretch.next + count);
        stretch.next += count;
        return stretch.next - count;
    }

    /** Moves on to another stretch within the files, or says false if they should grow instead. */
    private boolean reserve(Stretch stretch, int count) {
        while (true) {
            int length = Math.max(count, wantedBlocks);
            int start = find(length);
            if ((long) start + length <= fileBlocks) {
                int free = length;
                while (free < 2 * stretchBlocks && start + free < fileBlocks && !taken.get(start + free)) {
                    free++;
                }
                // The rest of a hole comes along if it would be too small to be a stretch by itself.
                stretch.next = start;
                stretch.end = start + (free < 2 * stretchBlocks ? free : stretchBlocks);
                taken.set(start, stretch.end);
                reserved.set(start, stretch.end);
                takenBlocks += stretch.end - start;
                return true;
            }
            if (length == count || taken.length() - takenBlocks <= takenBlocks / USED_BLOCKS_PER_HOLE) {
                return false;
            }
            wantedBlocks /= 2;
        }
    }

    /** Returns the start of the first hole that fits so many blocks, which may be the end of the files. */
    int find(int count) {
        if (count == 1) {
            cursor = nextFree(cursor, 1);
            return cursor;
        }
        Map.Entry<Integer, Integer> known = cursors.floorEntry(count);
        int start = nextFree(Math.max(cursor, known == null ? 0 : known.getValue()), count);
        for (int last;
                (last = taken.previousSetBit((int) Math.min(Integer.MAX_VALUE, start + count - 1L))) >= start; ) {
            start = nextFree(last, count);
        }
        cursors.put(count, start);
        return start;
    }

    private int nextFree(int from, int count) {
        int start = taken.nextClearBit(from);
        return start < avoidedTo && start > avoidedFrom - count ? taken.nextClearBit(avoidedTo) : start;
    }

    /** Frees what was not used of the stretches. */
    void finish() {
        taken.andNot(reserved);
    }
}
