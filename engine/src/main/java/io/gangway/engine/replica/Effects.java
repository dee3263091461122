package io.gangway.engine.replica;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Layer;
import io.gangway.engine.record.PreparedState;
import io.gangway.engine.record.StoreRecord;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The writes of one entry so far, which become one record. One thread. */
final class Effects {
    private final PackedBatch writes = new PackedBatch();

    /** Whether the entry has one request, so that nothing will read or overwrite its writes here. */
    private final boolean alone;

    private @Nullable PackedBatch largeWrites;
    private @Nullable ByteBuffer largePrepare;

    Effects(boolean alone) {
        this.alone = alone;
    }

    PackedBatch writes() {
        return writes;
    }

    /** Adds the writes of a record. If it is large and alone, they are not copied here. */
    void add(ByteBuffer record, boolean hasHiddenKeys) {
        if (!alone || record.remaining() <= Request.PIECE_BYTES) {
            merge(record);
        } else if (hasHiddenKeys) {
            largePrepare = record;
        } else {
            largeWrites = PackedBatch.indexOf(record);
        }
    }

    void addOutcome(PreparedState prepared, boolean commit, byte @Nullable [] heuristic) {
        StoreRecord outcome = prepared.outcome(commit, heuristic, alone ? Request.PIECE_BYTES : Long.MAX_VALUE);
        largeWrites = outcome.layer();
        merge(ByteBuffer.wrap(outcome.logged()));
    }

    /** A record's clears apply to earlier records only, so they come before its other writes. */
    private void merge(ByteBuffer record) {
        for (Batch write = new Batch(record); write.next(); ) {
            if (write.kind() == Batch.Kind.CLEAR) {
                writes.clear(write.range());
            }
        }
        for (Batch write = new Batch(record); write.next(); ) {
            if (write.kind() != Batch.Kind.CLEAR) {
                writes.put(
                        write.key(), write.kind() == Batch.Kind.PUT ? write.value() : Layer.DELETED, write.deadline());
            }
        }
    }

    StoreRecord toRecord() {
        byte[] small = writes.encoded(false);
        if (writes.unloggedBytes() > 0) {
            // Only the drop of a seed's unlogged table comes here, and that is logged.
            byte[] unlogged = writes.encoded(true);
            small = Batch.allocate((long) small.length + unlogged.length)
                    .put(small)
                    .put(unlogged)
                    .array();
        }
        if (largeWrites != null) {
            return StoreRecord.ofLayer(largeWrites, small);
        }
        return StoreRecord.decode(
                largePrepare == null
                        ? small
                        : Batch.allocate((long) largePrepare.remaining() + small.length)
                                .put(largePrepare.duplicate())
                                .put(small)
                                .array());
    }
}
