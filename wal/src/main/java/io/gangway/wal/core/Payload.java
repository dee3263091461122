package io.gangway.wal.core;

import java.nio.ByteBuffer;

/** The bytes of a record, which need not lie in one array, and must never change. */
public interface Payload {
    int length();

    /** Copies a part into a buffer. One thread at a time asks for consecutive parts, starting from zero. */
    void copyTo(ByteBuffer target, int offset, int count);

    /** Returns the payload that is all of an array. */
    static Payload of(byte[] bytes) {
        return new Payload() {
            @Override
            public int length() {
                return bytes.length;
            }

            @Override
            public void copyTo(ByteBuffer target, int offset, int count) {
                target.put(bytes, offset, count);
            }
        };
    }
}
