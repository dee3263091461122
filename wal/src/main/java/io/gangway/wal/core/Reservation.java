package io.gangway.wal.core;

/**
 * What appending a record does to the log space that is set aside for later records, so that those fit on a full disk.
 *
 * @param madeBytes the space that this record sets aside
 * @param usedBytes the space that an earlier record set aside for this one
 */
public record Reservation(long madeBytes, long usedBytes) {
    public static final Reservation NONE = new Reservation(0, 0);

    /** Says whether the record was promised its space, and may therefore take the log's last blocks. */
    boolean isPromised() {
        return usedBytes > 0 && madeBytes == 0;
    }

    long growthBytes() {
        return madeBytes - usedBytes;
    }
}
