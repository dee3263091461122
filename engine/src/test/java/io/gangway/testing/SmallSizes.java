package io.gangway.testing;

import static io.gangway.testing.Bytes.KIB;

import io.gangway.checkpoint.policy.SweepPolicy;
import io.gangway.engine.common.Sizes;
import java.util.SplittableRandom;

/** Sizes under which a store of a few pages uses the mechanisms of a large one. */
public final class SmallSizes {
    /** Every replaced page ends a round, and every second page a slice. */
    public static final Sizes SMALLEST = new Sizes(
            32 * KIB,
            4 * KIB,
            4 * KIB,
            8 * KIB,
            8 * KIB,
            2,
            Sizes.DEFAULT.retainedBytes(),
            0,
            8 * KIB,
            8 * KIB,
            SweepPolicy.DEFAULT);

    /** As {@link #SMALLEST}, with runs. */
    public static final Sizes SMALLEST_SPILLING = new Sizes(
            32 * KIB,
            4 * KIB,
            4 * KIB,
            8 * KIB,
            8 * KIB,
            2,
            Sizes.DEFAULT.retainedBytes(),
            0,
            4 * KIB,
            64 * KIB,
            spilling(4));

    /** Every checkpoint spills all that it may, and sweeps a quarter, in regions of one page. */
    public static final Sizes SPILLING = new Sizes(
            256 * KIB,
            16 * KIB,
            4 * KIB,
            64 * KIB,
            16 * KIB,
            64,
            Sizes.DEFAULT.retainedBytes(),
            Sizes.DEFAULT.youngNanos(),
            4 * KIB,
            64 * KIB,
            spilling(4));

    private SmallSizes() {}

    /** Draws each size by itself, from the smallest up to the default. */
    public static Sizes draw(SplittableRandom random) {
        Sizes usual = Sizes.DEFAULT;
        int smallestSlice = oneOf(random, 4 * KIB, 16 * KIB, usual.smallestSliceBytes());
        return new Sizes(
                oneOf(random, 16 * KIB, 64 * KIB, 256 * KIB),
                oneOf(random, 4 * KIB, 16 * KIB, 64 * KIB, (int) usual.roundBytes()),
                smallestSlice,
                oneOf(random, 2 * smallestSlice, usual.largestSliceBytes()),
                oneOf(random, 8 * KIB, 64 * KIB, usual.writeBytes()),
                oneOf(random, 2, 4, usual.openPageFiles()),
                usual.retainedBytes(),
                0,
                oneOf(random, 4 * KIB, 8 * KIB, 32 * KIB),
                32 * KIB,
                switch (random.nextInt(4)) {
                    case 0 -> SweepPolicy.DEFAULT;
                    case 1 -> new SweepPolicy(0, 1, 1, 3);
                    default -> spilling(oneOf(random, 2, 4, 16));
                });
    }

    public static Sizes withPageFileBytes(Sizes sizes, long bytes) {
        return new Sizes(
                bytes,
                sizes.roundBytes(),
                sizes.smallestSliceBytes(),
                sizes.largestSliceBytes(),
                sizes.writeBytes(),
                sizes.openPageFiles(),
                sizes.retainedBytes(),
                sizes.youngNanos(),
                sizes.stretchBytes(),
                sizes.archiveFileBytes(),
                sizes.sweep());
    }

    /** Returns sizes under which readers of any age expire once they hold so much. */
    public static Sizes withRetainedBytes(Sizes sizes, long bytes) {
        return new Sizes(
                sizes.pageFileBytes(),
                sizes.roundBytes(),
                sizes.smallestSliceBytes(),
                sizes.largestSliceBytes(),
                sizes.writeBytes(),
                sizes.openPageFiles(),
                bytes,
                0,
                sizes.stretchBytes(),
                sizes.archiveFileBytes(),
                sizes.sweep());
    }

    private static SweepPolicy spilling(int maxRuns) {
        return new SweepPolicy(0, 0, 1000, maxRuns);
    }

    private static int oneOf(SplittableRandom random, int... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
