package io.gangway.engine.common;

/**
 * The finalizer of the SplitMix64 generator, which spreads each bit of a number over all bits. Filters and the
 * history's hash are stored with it, so it must never change.
 */
public final class SplitMix {
    private SplitMix() {}

    public static long mix(long value) {
        long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }
}
