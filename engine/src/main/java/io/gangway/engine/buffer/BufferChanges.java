package io.gangway.engine.buffer;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import org.jspecify.annotations.Nullable;

/** The net effect of a frozen write buffer: each key's newest version, and deleted ranges cut around those keys. */
public final class BufferChanges implements Changes {
    private final WriteBuffer buffer;
    private final KeyIndex keys;
    private final ClearedRanges cleared;
    private int node;
    private @Nullable KeyRange range;
    private int keysDone;

    BufferChanges(WriteBuffer buffer, KeyIndex keys, ClearedRanges cleared, byte[] from) {
        this.buffer = buffer;
        this.keys = keys;
        this.cleared = cleared;
        this.node = keys.ceiling(from);
        this.range = cleared.from(from);
    }

    @Override
    public @Nullable Change next() {
        byte[] key = nextLiveKey();
        if (range != null && (key == null || Keys.compare(range.lower(), key) < 0)) {
            byte[] end = key == null ? range.upper() : Keys.min(range.upper(), key);
            Change clear = new Change(range.lower(), end, null);
            range = cleared.from(end);
            return clear;
        }
        if (key == null) {
            return null;
        }
        if (range != null && Keys.compare(range.lower(), key) == 0) {
            range = cleared.from(Keys.successor(key));
        }
        int version = keys.newest(node);
        step();
        return new Change(key, null, buffer.isDelete(version) ? null : buffer.value(version));
    }

    /** Moves past keys that a later range delete covers. */
    private byte @Nullable [] nextLiveKey() {
        for (; node != KeyIndex.NONE; step()) {
            byte[] key = keys.key(node);
            if (buffer.lsnOf(keys.newest(node)) >= cleared.lsnAt(key)) {
                return key;
            }
        }
        return null;
    }

    private void step() {
        node = keys.next(node);
        keysDone++;
    }

    @Override
    public byte @Nullable [] peek(byte[] bound) {
        int found = keys.ceiling(bound);
        return found == KeyIndex.NONE ? null : keys.key(found);
    }

    /** Returns how many of the buffer's keys have been passed. */
    public int keysDone() {
        return keysDone;
    }
}
