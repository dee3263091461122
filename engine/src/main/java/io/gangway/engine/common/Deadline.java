package io.gangway.engine.common;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The moment at which a key ends, as it is stored: in microseconds since 1970. */
public final class Deadline {
    /** Stands for a key without a deadline, for which none is stored. */
    public static final long NONE = Long.MAX_VALUE;

    public static final int BYTES = Long.BYTES;

    private Deadline() {}

    /** Reads a deadline that is stored at an offset. */
    public static long read(byte[] bytes, int at) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(at);
    }

    public static void write(byte[] bytes, int at, long deadline) {
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putLong(at, deadline);
    }
}
