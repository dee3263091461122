package io.gangway.testing;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Builds the bytes of a record, by stored key. */
public final class Batches {
    private final ByteBuffer bytes = Batch.allocate(64 << 10);

    /** Returns the stored key of some text, in the first table that a store creates. */
    public static byte[] key(String text) {
        return Keys.of(Keys.FIRST_USER_TABLE, Bytes.utf8(text));
    }

    public static KeyRange range(String lower, String upper) {
        return new KeyRange(key(lower), key(upper));
    }

    public Batches put(byte[] key, byte[] value) {
        Batch.put(bytes, key, value);
        return this;
    }

    public Batches delete(byte[] key) {
        Batch.delete(bytes, key);
        return this;
    }

    public Batches clear(KeyRange range) {
        Batch.clear(bytes, range);
        return this;
    }

    public byte[] build() {
        return Arrays.copyOf(bytes.array(), bytes.position());
    }
}
