package io.gangway.engine.record;

import io.gangway.engine.batch.Batch;
import io.gangway.wal.core.Payload;
import java.nio.ByteBuffer;

/**
 * A record's time and then its writes. The time is only known under the commit lock, when the writes are encoded
 * already.
 *
 * @param skippedBytes how much at the start of the writes is left out, because it is the time that they were read with
 */
record TimedPayload(long timeMicros, Payload writes, int skippedBytes) implements Payload {
    @Override
    public int length() {
        return Batch.TIME_BYTES + writes.length() - skippedBytes;
    }

    @Override
    public void copyTo(ByteBuffer target, int offset, int count) {
        int at = offset;
        int end = offset + count;
        for (; at < Math.min(end, Batch.TIME_BYTES); at++) {
            target.put(Batch.timeByte(timeMicros, at));
        }
        if (at < end) {
            writes.copyTo(target, at - Batch.TIME_BYTES + skippedBytes, end - at);
        }
    }
}
