package io.gangway.engine.batch;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Keys;
import org.jspecify.annotations.Nullable;

/** The keys, or the ranges, of a {@link PackedBatch} as changes to a tree. One thread. */
final class PackedChanges implements Changes {
    private final SortedWrites writes;
    private final byte[] from;
    private int position;
    private long keysDone;

    /** Starts at a position, and cuts off what a range there holds before a key. */
    PackedChanges(SortedWrites writes, int position, byte[] from) {
        this.writes = writes;
        this.position = position;
        this.from = from;
    }

    @Override
    public @Nullable Change next() {
        if (position == References.END) {
            return null;
        }
        Write write = writes.get(position);
        position = writes.next(position);
        if (Batch.isClear(write.bytes(), write.offset())) {
            return new Change(Keys.max(from, write.key()), write.value(), null);
        }
        keysDone++;
        return new Change(write.key(), null, write.isDelete() ? null : write.valueInPlace(), false, write.deadline());
    }

    @Override
    public byte @Nullable [] peek(byte[] bound) {
        int found = writes.ceiling(bound);
        return found == References.END ? null : writes.get(found).key();
    }

    @Override
    public long keysDone() {
        return keysDone;
    }
}
