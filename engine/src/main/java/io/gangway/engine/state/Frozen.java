package io.gangway.engine.state;

import io.gangway.engine.buffer.Buffer;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.MergedChanges;
import java.util.List;

/** Buffers that no longer change, newest first, with the last commit that they hold. */
public record Frozen(List<Buffer> buffers, HistoryPoint last) {
    public long lastLsn() {
        return last.lsn();
    }

    /** Returns their net changes from a key on. */
    public Changes changesFrom(byte[] key) {
        return MergedChanges.of(
                buffers.stream().map(buffer -> buffer.changesFrom(key)).toList());
    }

    public long keyCount() {
        return buffers.stream().mapToLong(Buffer::keyCount).sum();
    }

    public long heapBytes() {
        return buffers.stream().mapToLong(Buffer::heapBytes).sum();
    }
}
