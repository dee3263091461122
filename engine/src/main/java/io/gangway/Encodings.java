package io.gangway;

import io.gangway.io.Text;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;

/**
 * The encodings of single values, which are part of the file format. All are big-endian.
 *
 * <pre>
 * STRING  UTF-8
 * LONG    u64, with the sign bit flipped
 * INT     u32, with the sign bit flipped
 * UUID    u64 most significant bits, u64 least significant bits
 * </pre>
 */
final class Encodings {
    private Encodings() {}

    static byte[] utf8(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))
                    && text.codePointAt(i++) < Character.MIN_SUPPLEMENTARY_CODE_POINT) {
                throw new IllegalArgumentException(
                        "The text has an unpaired surrogate at index " + (i - 1) + ", which UTF-8 cannot store");
            }
        }
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static String text(byte[] bytes) {
        String text = new String(bytes, StandardCharsets.UTF_8);
        // The constructor replaces what is malformed, so only text with a replacement character needs a second look.
        if (text.indexOf(0xFFFD) >= 0 && !Arrays.equals(bytes, text.getBytes(StandardCharsets.UTF_8))) {
            throw new IllegalArgumentException("The bytes are not UTF-8: " + Text.bytes(bytes));
        }
        return text;
    }

    static byte[] ofLong(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value ^ Long.MIN_VALUE).array();
    }

    static long toLong(byte[] bytes) {
        return exactly(Long.BYTES, bytes, "LONG").getLong() ^ Long.MIN_VALUE;
    }

    static byte[] ofInt(int value) {
        return ByteBuffer.allocate(Integer.BYTES)
                .putInt(value ^ Integer.MIN_VALUE)
                .array();
    }

    static int toInt(byte[] bytes) {
        return exactly(Integer.BYTES, bytes, "INT").getInt() ^ Integer.MIN_VALUE;
    }

    static byte[] ofUuid(UUID value) {
        return ByteBuffer.allocate(16)
                .putLong(value.getMostSignificantBits())
                .putLong(value.getLeastSignificantBits())
                .array();
    }

    static UUID toUuid(byte[] bytes) {
        ByteBuffer buffer = exactly(16, bytes, "UUID");
        return new UUID(buffer.getLong(), buffer.getLong());
    }

    private static ByteBuffer exactly(int length, byte[] bytes, String codec) {
        if (bytes.length != length) {
            throw new IllegalArgumentException(
                    codec + " needs " + length + " bytes, but got " + bytes.length + "; were they written with it?");
        }
        return ByteBuffer.wrap(bytes);
    }
}
