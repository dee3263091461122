package io.gangway.engine.record;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.KeyRange;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A list of keys and ranges in a {@link PreparedState}. Immutable.
 *
 * @param bytes a {@link Batch}
 * @param index the same, sorted, if there are too many to claim one by one
 */
public record Section(ByteBuffer bytes, int count, @Nullable PackedBatch index) {
    private static final int MAX_UNINDEXED = 256;

    /** About what the lock table needs for a claim of its own. */
    private static final int CLAIM_BYTES = 160;

    /** Checks the batch that remains in a buffer. */
    static Section read(ByteBuffer bytes) {
        int start = bytes.arrayOffset() + bytes.position();
        if (Batch.timeBytes(bytes.array(), start, start + bytes.remaining()) > 0) {
            throw new MalformedException("has a prepared transaction with a time among its writes");
        }
        int count = 0;
        for (Batch batch = new Batch(bytes); batch.next(); count++) {
            if (HiddenKeys.isHidden(batch.table())) {
                throw new MalformedException("has a prepared transaction that uses a hidden key");
            }
        }
        return new Section(bytes, count, count > MAX_UNINDEXED ? PackedBatch.indexOf(bytes) : null);
    }

    /** Returns its keys and ranges, sorted. */
    public PackedBatch footprint() {
        return index != null ? index : PackedBatch.indexOf(bytes);
    }

    /** Visits each key, as a range, and each range. */
    public void forEach(Consumer<KeyRange> action) {
        for (Batch batch = new Batch(bytes); batch.next(); ) {
            action.accept(batch.kind() == Batch.Kind.CLEAR ? batch.range() : KeyRange.ofKey(batch.key()));
        }
    }

    /** Returns about how much of the write buffer its writes would take. */
    long bufferBytes() {
        int clears = index == null ? 0 : index.rangeCount();
        return StoreRecord.bufferBytes(bytes.remaining(), count - clears, clears);
    }

    long heapBytes() {
        return bytes.remaining() + (index == null ? (long) CLAIM_BYTES * count : index.indexBytes());
    }
}
