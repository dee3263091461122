package io.gangway.testing;

import java.nio.charset.StandardCharsets;
import java.util.SplittableRandom;

/** Arrays for keys and values. */
public final class Bytes {
    public static final int KIB = 1 << 10;
    public static final int MIB = 1 << 20;

    private Bytes() {}

    public static byte[] bytes(int... values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < values.length; i++) {
            bytes[i] = (byte) values[i];
        }
        return bytes;
    }

    public static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** Returns random bytes that are the same for the same seed. */
    public static byte[] noise(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }
}
