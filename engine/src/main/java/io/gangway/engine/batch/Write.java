package io.gangway.engine.batch;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One encoded write, where it lies. Immutable. A clear has its lower bound as its key, and its upper as its value. */
record Write(byte[] bytes, int offset) {
    int size() {
        return Batch.endOffset(bytes, offset) - offset;
    }

    boolean isDelete() {
        return Batch.isDelete(bytes, offset);
    }

    private boolean isUnlogged() {
        return bytes[Batch.keyOffset(bytes, offset)] < 0;
    }

    /** Returns what it counts towards a transaction's limit: its keys without their tables' ids, and its value. */
    long userBytes() {
        return userBytes(bytes, offset);
    }

    static long userBytes(byte[] bytes, int offset) {
        long stored = (long) Batch.endOffset(bytes, offset) - Batch.keyOffset(bytes, offset);
        return Batch.isClear(bytes, offset) ? Math.max(1, stored - 2 * Keys.TABLE_BYTES) : stored - Keys.TABLE_BYTES;
    }

    /** Returns what the log gets of it: all of it, or nothing if its table is unlogged. */
    ByteBuffer logged() {
        return ByteBuffer.wrap(bytes, offset, isUnlogged() ? 0 : size());
    }

    byte[] key() {
        return Arrays.copyOfRange(bytes, Batch.keyOffset(bytes, offset), Batch.valueOffset(bytes, offset));
    }

    byte[] value() {
        return Arrays.copyOfRange(bytes, Batch.valueOffset(bytes, offset), Batch.endOffset(bytes, offset));
    }

    int valueLength() {
        return Batch.endOffset(bytes, offset) - Batch.valueOffset(bytes, offset);
    }

    ByteBuffer valueInPlace() {
        int from = Batch.valueOffset(bytes, offset);
        return ByteBuffer.wrap(bytes, from, Batch.endOffset(bytes, offset) - from);
    }

    long deadline() {
        return Batch.deadline(bytes, offset);
    }

    KeyRange range() {
        return new KeyRange(key(), value());
    }
}
