package io.gangway.engine.state;

import io.gangway.engine.buffer.Buffer;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.MergedChanges;
import java.util.List;

/** Buffers that no longer change, newest first, and the LSN through which the tree is complete once they are merged. */
public record Frozen(List<Buffer> buffers, long lastLsn) {
    /** Returns their net changes from a key on. */
    public Changes changesFrom(byte[] key) {
        return MergedChanges.of(
                buffers.stream().map(buffer -> buffer.changesFrom(key)).toList());
    }

    public long keyCount() {
        return buffers.stream().mapToLong(Buffer::keyCount).sum();
    }
}
