package io.gangway.engine.merge;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Turns the part of its keys that a merge has passed into the part of its work, by how the last merge's bytes were
 * spread over its keys. One thread at a time.
 *
 * <p>Keys alone mislead: a scattered update rewrites a leaf, while an appended key shares one with dozens. A checkpoint
 * that is paced by them rushes through the first kind, and then idles through the second.
 */
final class Profile {
    private static final int STEPS = 32;

    /** A merge that writes less than this is no pattern for the next. */
    private static final long MIN_BYTES = 4 << 20;

    /** The weight of the keys, which keeps progress moving where the last merge wrote nothing. */
    private static final double KEYS_WEIGHT = 0.125;

    private final double[] workThrough = IntStream.rangeClosed(0, STEPS)
            .mapToDouble(step -> (double) step / STEPS)
            .toArray();
    private final long[] bytesThrough = new long[STEPS + 1];
    private long lastBytes = MIN_BYTES;

    /** Starts to watch a merge, or another attempt at one. */
    void start() {
        Arrays.fill(bytesThrough, 0);
    }

    /** Notes the bytes so far, and returns the part of the work that is done. The part of the keys is below 1. */
    double progress(double keys, long bytes) {
        int step = (int) (keys * STEPS);
        bytesThrough[step + 1] = bytes;
        double work = workThrough[step] + (workThrough[step + 1] - workThrough[step]) * (keys * STEPS - step);
        double byPattern = KEYS_WEIGHT * keys + (1 - KEYS_WEIGHT) * work;
        double byBytes = (double) bytes / lastBytes;
        // The middle one of the three counts, so the other two outvote a pattern that no longer holds.
        return Math.max(Math.min(keys, byPattern), Math.min(Math.max(keys, byPattern), byBytes));
    }

    /** Takes the merge that has just ended as the pattern for the next. */
    void finish() {
        for (int step = 1; step <= STEPS; step++) {
            bytesThrough[step] = Math.max(bytesThrough[step], bytesThrough[step - 1]);
        }
        if (bytesThrough[STEPS] >= MIN_BYTES) {
            lastBytes = bytesThrough[STEPS];
            Arrays.setAll(workThrough, step -> (double) bytesThrough[step] / bytesThrough[STEPS]);
        }
    }
}
