package io.gangway.io;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** Time, as the policies and the background work see it. Thread-safe. */
public interface Clock {
    /** The system's clocks. */
    Clock SYSTEM = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public Instant now() {
            return Instant.now();
        }

        @Override
        public void sleep(long nanos) {
            Threads.park(nanos);
        }
    };

    /** Returns a monotonic time, of which only differences mean anything. */
    long nanos();

    Instant now();

    /** Returns {@link #now} in microseconds since 1970. */
    default long micros() {
        Instant now = now();
        return TimeUnit.SECONDS.toMicros(now.getEpochSecond()) + TimeUnit.NANOSECONDS.toMicros(now.getNano());
    }

    /** Sleeps for at most this long, and keeps the interrupt flag as it is. */
    void sleep(long nanos);

    /** Converts a duration, capped at about 70 years so that deadlines cannot overflow. */
    static long toNanos(Duration duration) {
        return Math.min(TimeUnit.NANOSECONDS.convert(duration), Long.MAX_VALUE / 4);
    }
}
