package io.gangway.engine.batch;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.LayerSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Scans a {@link PackedBatch}. */
final class PackedSource implements LayerSource {
    private final PackedBatch batch;
    private final SortedWrites writes;
    private final byte[] end;
    private final Direction direction;
    private int position = References.END;
    private @Nullable Write write;
    private byte @Nullable [] key;

    PackedSource(PackedBatch batch, SortedWrites writes, byte[] end, Direction direction) {
        this.batch = batch;
        this.writes = writes;
        this.end = end;
        this.direction = direction;
    }

    @Override
    public void seek(byte[] bound) {
        int ceiling = writes.ceiling(bound);
        moveTo(direction == Direction.FORWARD ? ceiling : writes.previous(ceiling));
    }

    @Override
    public void advance() {
        moveTo(direction == Direction.FORWARD ? writes.next(position) : writes.previous(position));
    }

    private void moveTo(int next) {
        position = next;
        write = next == References.END ? null : writes.get(next);
        byte[] found = write == null ? null : write.key();
        key = found != null && direction.precedes(found, end) ? found : null;
    }

    @Override
    public byte @Nullable [] key() {
        return key;
    }

    @Override
    public boolean deleted() {
        return Objects.requireNonNull(write).isDelete();
    }

    @Override
    public byte[] value() {
        return Objects.requireNonNull(write).value();
    }

    @Override
    public boolean hasClears() {
        return batch.rangeCount() > 0;
    }

    @Override
    public @Nullable KeyRange clearedAround(byte[] other) {
        return batch.rangeAround(other);
    }

    @Override
    public long deadline() {
        return Objects.requireNonNull(write).deadline();
    }
}
