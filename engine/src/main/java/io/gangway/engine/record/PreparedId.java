package io.gangway.engine.record;

import io.gangway.io.Text;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Names a prepared transaction. It is stored as a u8 for its space, and then the bytes, which must not change. */
public record PreparedId(Space space, byte[] bytes) {
    private static final int MAX_BYTES = 256;

    /** Who chose an id. Equal bytes in different spaces name different transactions. */
    public enum Space {
        USER((byte) 0),
        XA((byte) 1);

        final byte tag;

        Space(byte tag) {
            this.tag = tag;
        }
    }

    public PreparedId {
        if (!isValidLength(bytes.length)) {
            throw new IllegalArgumentException("An id must have 1 to " + MAX_BYTES + " bytes, but has " + bytes.length);
        }
    }

    static boolean isValidLength(int length) {
        return length >= 1 && length <= MAX_BYTES;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PreparedId that && space == that.space && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes) + space.tag;
    }

    @Override
    public String toString() {
        return "prepared transaction " + Text.bytes(bytes);
    }
}
