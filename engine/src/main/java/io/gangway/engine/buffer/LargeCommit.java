package io.gangway.engine.buffer;

import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.LayerSource;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Sample;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** One commit that is a layer by itself, since it would hold others up to apply it key by key. Immutable. */
public final class LargeCommit implements Buffer {
    private static final PackedBatch NOTHING = new PackedBatch();

    private final long lastLsn;
    private final PackedBatch writes;

    public LargeCommit(long lsn, PackedBatch writes) {
        this.lastLsn = lsn;
        this.writes = writes;
    }

    @Override
    public long lastLsn() {
        return lastLsn;
    }

    @Override
    public byte @Nullable [] get(byte[] key, long lsn, Moment moment) {
        return lsn < lastLsn ? null : writes.get(key, moment);
    }

    @Override
    public void sample(KeyRange range, long lsn, Sample sample) {
        (lsn < lastLsn ? NOTHING : writes).sample(range, sample);
    }

    @Override
    public void forEachDeadline(long through, ObjLongConsumer<byte[]> action) {
        writes.forEachDeadline(through, action);
    }

    @Override
    public boolean mayChange(KeyRange range) {
        return writes.firstIn(range) != null;
    }

    @Override
    public LayerSource scan(KeyRange range, Direction direction, long lsn) {
        return (lsn < lastLsn ? NOTHING : writes).scan(range, direction);
    }

    @Override
    public long heapBytes() {
        return writes.heapBytes();
    }

    @Override
    public int keyCount() {
        return writes.keyCount();
    }

    @Override
    public byte @Nullable [] firstChanged(Footprint footprint, long lsn) {
        return lsn < lastLsn ? footprint.sharedWith(writes) : null;
    }

    @Override
    public boolean mayHavePutSince(KeyRange range, long lsn) {
        return lsn < lastLsn && mayChange(range);
    }

    @Override
    public int countIn(KeyRange range, int limit) {
        return writes.countIn(range, limit);
    }

    @Override
    public Changes changesFrom(byte[] key) {
        return writes.changesFrom(key);
    }
}
