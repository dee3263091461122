package io.gangway.io;

/**
 * Lets a thread whose stack is nearly full overflow it before it changes what other threads share, and not half-way
 * through. Reads and commits run on users' threads, at any depth.
 */
public final class Headroom {
    /** A frame takes about 100 bytes, compiled or not. */
    private static final int BRIEF_FRAMES = 48;

    private static final int DEEP_FRAMES = 256;

    private Headroom() {}

    /** Throws {@link StackOverflowError} unless a few kilobytes are left. It takes a few tenths of a microsecond. */
    public static void check() {
        descend(BRIEF_FRAMES, 1, 2, 3, 4, 5, 6, 7, 8);
    }

    /** As {@link #check}, with room for loading classes too. */
    public static void checkDeep() {
        descend(DEEP_FRAMES, 1, 2, 3, 4, 5, 6, 7, 8);
    }

    /** Every argument is used after the call, so the compiler must keep them all in the frame. */
    private static long descend(int frames, long a, long b, long c, long d, long e, long f, long g, long h) {
        if (frames == 0) {
            return a;
        }
        long below = descend(frames - 1, b, c, d, e, f, g, h, a);
        return ((((((below ^ a) + b) ^ c) + d) ^ e) + f) ^ (g + h);
    }
}
