package io.gangway.engine.common;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The content of a log record: writes that take effect together, and a reader of them.
 *
 * <pre>
 * put     u8 1, u16 key length, u32 value length, key, value
 * delete  u8 2, u16 key length, key
 * clear   u8 3, u16 lower length, u16 upper length, lower, upper
 * </pre>
 *
 * <p>A clear is a range delete. It applies to earlier records only, so the order within a record does not matter.
 */
public final class Batch {
    /** The kinds of write. */
    public enum Kind {
        PUT,
        DELETE,
        CLEAR
    }

    private final ByteBuffer bytes;
    private Kind kind = Kind.PUT;
    private int keyOffset;
    private int keyLength;
    private int valueLength;

    /** Reads the writes that remain in a heap buffer, which it leaves as it is. */
    public Batch(ByteBuffer batch) {
        bytes = batch.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }

    public static ByteBuffer allocate(long size) {
        return ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static long putBytes(byte[] key, long valueLength) {
        return 7 + key.length + valueLength;
    }

    public static long deleteBytes(byte[] key) {
        return 3L + key.length;
    }

    public static long clearBytes(KeyRange range) {
        return 5L + range.lower().length + range.upper().length;
    }

    /** Writes a put up to its value, which the caller adds. */
    public static ByteBuffer startPut(ByteBuffer target, byte[] key, int valueLength) {
        return target.put((byte) 1)
                .putShort((short) key.length)
                .putInt(valueLength)
                .put(key);
    }

    public static void put(ByteBuffer target, byte[] key, byte[] value) {
        startPut(target, key, value.length).put(value);
    }

    public static void delete(ByteBuffer target, byte[] key) {
        target.put((byte) 2).putShort((short) key.length).put(key);
    }

    public static void clear(ByteBuffer target, KeyRange range) {
        target.put((byte) 3).putShort((short) range.lower().length).putShort((short) range.upper().length);
        target.put(range.lower()).put(range.upper());
    }

    /** Moves to the next write. Throws {@link IllegalArgumentException} if the bytes are no batch. */
    public boolean next() {
        if (!bytes.hasRemaining()) {
            return false;
        }
        byte type = bytes.get();
        require(type >= 1 && type <= 3 && bytes.remaining() >= 2 + Keys.TABLE_BYTES);
        kind = type == 1 ? Kind.PUT : type == 2 ? Kind.DELETE : Kind.CLEAR;
        keyLength = bytes.getShort();
        valueLength = type == 1 ? bytes.getInt() : type == 2 ? 0 : bytes.getShort();
        require(keyLength >= 1 && keyLength <= Keys.TABLE_BYTES + Keys.MAX_USER_KEY_BYTES + 1);
        require(valueLength >= 0 && valueLength <= bytes.remaining() - keyLength);
        keyOffset = bytes.arrayOffset() + bytes.position();
        bytes.position(bytes.position() + keyLength + valueLength);
        return true;
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException("is not a list of writes");
        }
    }

    public Kind kind() {
        return kind;
    }

    /** Returns where the key starts in the buffer's array. The value follows it. */
    public int keyOffset() {
        return keyOffset;
    }

    public int keyLength() {
        return keyLength;
    }

    public int valueLength() {
        return valueLength;
    }

    public byte[] key() {
        return copy(keyOffset, keyLength);
    }

    public byte[] value() {
        return copy(keyOffset + keyLength, valueLength);
    }

    /** Returns the range of a clear. */
    public KeyRange range() {
        return new KeyRange(key(), value());
    }

    private byte[] copy(int offset, int length) {
        return Arrays.copyOfRange(bytes.array(), offset, offset + length);
    }
}
