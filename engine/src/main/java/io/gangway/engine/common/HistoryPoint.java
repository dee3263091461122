package io.gangway.engine.common;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a store's history stands after a record. Two stores with the same point have had the same records.
 *
 * @param timeMicros that of the last commit, since 1970, or 0 if none has a time
 * @param hash runs over the time and the checksum of every record. It catches accidents, and not forgery
 */
public record HistoryPoint(long lsn, long timeMicros, long hash) {
    public static final HistoryPoint START = new HistoryPoint(0, 0, 0);

    /** Returns the point after the next record, which has a time and a CRC32C of its writes. */
    public HistoryPoint after(long recordMicros, int checksum) {
        return new HistoryPoint(lsn + 1, Math.max(timeMicros, recordMicros), nextHash(hash, recordMicros, checksum));
    }

    public static long nextHash(long hash, long recordMicros, int checksum) {
        return SplitMix.mix(SplitMix.mix(hash + recordMicros) + Integer.toUnsignedLong(checksum));
    }

    /** Returns the time, or null if there is none. */
    public @Nullable Instant time() {
        return timeMicros == 0 ? null : Deadline.toInstant(timeMicros);
    }
}
