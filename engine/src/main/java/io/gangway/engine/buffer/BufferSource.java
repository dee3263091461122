package io.gangway.engine.buffer;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.LayerSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Scans a write buffer as of an LSN. */
final class BufferSource implements LayerSource {
    private final Versions versions;
    private final Nodes nodes;
    private final SkipList list;
    private final ClearedRanges cleared;
    private final byte[] end;
    private final Direction direction;
    private final long lsn;
    private final int bornBy;
    private int node;
    private int version;
    private byte @Nullable [] key;

    BufferSource(
            Versions versions,
            Nodes nodes,
            SkipList list,
            ClearedRanges cleared,
            byte[] end,
            Direction direction,
            long lsn) {
        this.versions = versions;
        this.nodes = nodes;
        this.list = list;
        this.cleared = cleared;
        this.end = end;
        this.direction = direction;
        this.lsn = lsn;
        this.bornBy = versions.relative(lsn);
    }

    @Override
    public void seek(byte[] bound) {
        node = direction == Direction.FORWARD ? list.ceiling(bound, bornBy) : list.lower(bound, bornBy);
        settle();
    }

    @Override
    public void advance() {
        node = direction == Direction.FORWARD
                ? list.next(node, bornBy)
                : list.lower(Objects.requireNonNull(key), bornBy);
        settle();
    }

    private void settle() {
        key = node == Nodes.NONE ? null : nodes.key(node);
        if (key != null && direction.precedes(key, end)) {
            version = versions.asOf(node, lsn);
        } else {
            key = null;
        }
    }

    @Override
    public byte @Nullable [] key() {
        return key;
    }

    @Override
    public boolean deleted() {
        return versions.isDelete(version) || versions.lsnOf(version) < cleared.lsnAt(Objects.requireNonNull(key));
    }

    @Override
    public byte[] value() {
        return versions.copyValue(version);
    }

    @Override
    public boolean hasClears() {
        return cleared != ClearedRanges.NONE;
    }

    @Override
    public @Nullable KeyRange clearedAround(byte[] other) {
        return cleared.around(other);
    }

    @Override
    public long deadline() {
        return versions.deadline(version);
    }
}
