package io.gangway.engine.batch;

import io.gangway.engine.common.KeyRange;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A part of a {@link PackedBatch} as it was before a change. Immutable.
 *
 * @param keysIn where the change may touch writes of keys
 * @param rangesIn where the ranges that it may touch begin
 * @param writes a {@link Batch} of all that was there
 */
public record Image(KeyRange keysIn, KeyRange rangesIn, byte[] writes) {
    private static final int OBJECT_BYTES = 192;

    static Image of(KeyRange keysIn, KeyRange rangesIn, List<Write> writes) {
        ByteBuffer copy = Batch.allocate(writes.stream().mapToLong(Write::size).sum());
        writes.forEach(write -> copy.put(write.bytes(), write.offset(), write.size()));
        return new Image(keysIn, rangesIn, copy.array());
    }

    /** Says whether the change was the write of one key, and not a range delete. */
    public boolean isOfKey() {
        return rangesIn.isEmpty();
    }

    public long heapBytes() {
        return OBJECT_BYTES + 2L * (keysIn.lower().length + keysIn.upper().length) + writes.length;
    }
}
