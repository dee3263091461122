package io.gangway.io;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * What a power cut leaves of all that was not synced. Writes reach the disk in any order.
 *
 * <p>One thing is assumed: a sector that is rewritten with the bytes that it already durably holds is not harmed.
 */
public enum Survival {
    NOTHING,
    EVERYTHING,
    /** Each block, size and change of a directory is kept or lost by itself. */
    BLOCKS,
    /** As {@link #BLOCKS}, with blocks torn between their sectors. */
    SECTORS,
    /** As {@link #SECTORS}, with some sectors neither old nor new. */
    GARBAGE;

    static final int SECTOR_BYTES = 512;

    private static final Survival[] ALL = values();

    static Survival any(SplittableRandom random) {
        return ALL[random.nextInt(ALL.length)];
    }

    /** Decides the fate of one indivisible change. */
    boolean keeps(SplittableRandom random) {
        return this == EVERYTHING || (this != NOTHING && random.nextBoolean());
    }

    /** Returns the size of a file whose growth or truncation was not synced. */
    long size(long durable, long written, SplittableRandom random) {
        if (keeps(random)) {
            return written;
        }
        return written > durable && keeps(random) ? random.nextLong(durable, written) : durable;
    }

    /** Returns what a block holds after a write over it was cut off. Changes neither array. */
    byte[] block(byte[] old, byte[] written, SplittableRandom random) {
        // Whole blocks must be common too, or nothing past the first block of a write would ever matter.
        if (compareTo(BLOCKS) <= 0 || random.nextBoolean()) {
            return keeps(random) ? written : old;
        }
        byte[] torn = old.clone();
        for (int from = 0; from < torn.length; from += SECTOR_BYTES) {
            int to = from + SECTOR_BYTES;
            // Drawn whatever the bytes are, so that a run replays although its salts differ.
            long fate = random.nextLong();
            if (this == GARBAGE && fate % 3 == 0 && !Arrays.equals(old, from, to, written, from, to)) {
                byte[] garbage = new byte[SECTOR_BYTES];
                new SplittableRandom(fate).nextBytes(garbage);
                System.arraycopy(garbage, 0, torn, from, SECTOR_BYTES);
            } else if (fate > 0) {
                System.arraycopy(written, from, torn, from, SECTOR_BYTES);
            }
        }
        return torn;
    }
}
