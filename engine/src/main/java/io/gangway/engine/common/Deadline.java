package io.gangway.engine.common;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** The moment at which a key ends, as it is stored: in microseconds since 1970. */
public final class Deadline {
    /** Stands for a key without a deadline, for which none is stored. */
    public static final long NONE = Long.MAX_VALUE;

    public static final int BYTES = Long.BYTES;

    private Deadline() {}

    /** Returns the deadline at an instant, or the nearest that can be stored. */
    public static long at(Instant instant) {
        return after(0, Duration.between(Instant.EPOCH, instant.truncatedTo(ChronoUnit.MICROS)));
    }

    /** Returns the deadline of a positive lifetime that begins at a time, or the last that can be stored. */
    public static long ofLifetime(long startMicros, Duration lifetime) {
        if (lifetime.isNegative() || lifetime.isZero()) {
            throw new IllegalArgumentException("A lifetime must be positive, but is " + lifetime);
        }
        return Math.max(startMicros + 1, after(startMicros, lifetime));
    }

    private static long after(long startMicros, Duration time) {
        // The conversion saturates.
        long micros = TimeUnit.MICROSECONDS.convert(time);
        return micros >= NONE - Math.max(0, startMicros) ? NONE - 1 : startMicros + micros;
    }

    public static Instant toInstant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    /** Returns the space that a key needs for its deadline. */
    public static int bytesOf(long deadline) {
        return deadline == NONE ? 0 : BYTES;
    }

    public static boolean isPast(long deadline, Moment moment) {
        return deadline != NONE && moment.isPast(deadline);
    }

    /** Reads a deadline that is stored at an offset. */
    public static long read(byte[] bytes, int at) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(at);
    }

    public static void write(byte[] bytes, int at, long deadline) {
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putLong(at, deadline);
    }
}
