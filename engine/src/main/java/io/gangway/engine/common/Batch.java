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

    private final byte[] bytes;
    private final int end;
    private int position;
    private Kind kind = Kind.PUT;
    private int keyOffset;
    private int keyLength;
    private int valueLength;

    /** Reads the writes that remain in a heap buffer, which it leaves as it is. */
    public Batch(ByteBuffer batch) {
        bytes = batch.array();
        position = batch.arrayOffset() + batch.position();
        end = position + batch.remaining();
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
        byte[] header = {
            1,
            (byte) key.length,
            (byte) (key.length >>> 8),
            (byte) valueLength,
            (byte) (valueLength >>> 8),
            (byte) (valueLength >>> 16),
            (byte) (valueLength >>> 24)
        };
        return append(append(target, header), key);
    }

    public static void put(ByteBuffer target, byte[] key, byte[] value) {
        append(startPut(target, key, value.length), value);
    }

    public static void delete(ByteBuffer target, byte[] key) {
        append(append(target, new byte[] {2, (byte) key.length, (byte) (key.length >>> 8)}), key);
    }

    public static void clear(ByteBuffer target, KeyRange range) {
        target.put((byte) 3).putShort((short) range.lower().length).putShort((short) range.upper().length);
        target.put(range.lower()).put(range.upper());
    }

    /** Every commit comes this way, and a buffer's own methods take the JIT many times as long to compile. */
    private static ByteBuffer append(ByteBuffer target, byte[] part) {
        System.arraycopy(part, 0, target.array(), target.arrayOffset() + target.position(), part.length);
        return target.position(target.position() + part.length);
    }

    /** Moves to the next write. Throws {@link IllegalArgumentException} if the bytes are no batch. */
    public boolean next() {
        if (position == end) {
            return false;
        }
        byte type = bytes[position];
        require(type >= 1 && type <= 3 && end - position >= 3 + Keys.TABLE_BYTES);
        kind = type == 1 ? Kind.PUT : type == 2 ? Kind.DELETE : Kind.CLEAR;
        keyLength = u16(position + 1);
        valueLength = type == 2 ? 0 : u16(position + 3) | (type == 1 ? u16(position + 5) << 16 : 0);
        keyOffset = position + (type == 1 ? 7 : type == 2 ? 3 : 5);
        require(keyLength >= 1 && keyLength <= Keys.TABLE_BYTES + Keys.MAX_USER_KEY_BYTES + 1);
        require(valueLength >= 0 && valueLength <= end - keyOffset - keyLength);
        position = keyOffset + keyLength + valueLength;
        return true;
    }

    private int u16(int at) {
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8;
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
        return Arrays.copyOfRange(bytes, offset, offset + length);
    }
}
