package io.gangway.engine.buffer;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.LayerSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Scans a write buffer as of an LSN. */
final class BufferSource implements LayerSource {
    private final WriteBuffer buffer;
    private final Nodes nodes;
    private final SkipList list;
    private final ClearedRanges cleared;
    private final byte[] end;
    private final Direction direction;
    private final long lsn;
    private int node;
    private int version;
    private byte @Nullable [] key;

    BufferSource(
            WriteBuffer buffer,
            Nodes nodes,
            SkipList list,
            ClearedRanges cleared,
            byte[] end,
            Direction direction,
            long lsn) {
        this.buffer = buffer;
        this.nodes = nodes;
        this.list = list;
        this.cleared = cleared;
        this.end = end;
        this.direction = direction;
        this.lsn = lsn;
    }

    @Override
    public void seek(byte[] bound) {
        node = direction == Direction.FORWARD ? list.ceiling(bound) : list.lower(bound);
        settle();
    }

    @Override
    public void advance() {
        node = direction == Direction.FORWARD ? list.next(node) : list.lower(Objects.requireNonNull(key));
        settle();
    }

    private void settle() {
        key = node == Nodes.NONE ? null : nodes.key(node);
        if (key != null && direction.precedes(key, end)) {
            version = buffer.versionAt(node, lsn);
        } else {
            key = null;
        }
    }

    @Override
    public boolean tooNew() {
        return version == Nodes.NONE;
    }

    @Override
    public byte @Nullable [] key() {
        return key;
    }

    @Override
    public boolean deleted() {
        return buffer.isDelete(version) || buffer.lsnOf(version) < cleared.lsnAt(Objects.requireNonNull(key));
    }

    @Override
    public byte[] value() {
        return buffer.copyValue(version);
    }

    @Override
    public boolean hasClears() {
        return cleared != ClearedRanges.NONE;
    }

    @Override
    public @Nullable KeyRange clearedAround(byte[] other) {
        return cleared.around(other);
    }
}
