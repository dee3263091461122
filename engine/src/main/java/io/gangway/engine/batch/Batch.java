package io.gangway.engine.batch;

import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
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
 *  put with a deadline   u8 4, u16 key length, u32 value length, i64 deadline, key, value
 * </pre>
 *
 * <p>A record begins with its commit's time, as u8 5 and i64 microseconds since 1970. Those of format version 1 do not.
 *
 * <p>A clear is a range delete. It applies to earlier records only, so the order within a record does not matter.
 */
public final class Batch {
    /** The size of the time at the start of a record. */
    public static final int TIME_BYTES = 1 + Long.BYTES;

    /** The kinds of write. */
    public enum Kind {
        PUT,
        DELETE,
        CLEAR
    }

    // The first byte of a write.
    private static final byte PUT = 1;
    private static final byte DELETE = 2;
    private static final byte CLEAR = 3;
    private static final byte PUT_UNTIL = 4;
    private static final byte TIME = 5;

    // Offsets within a write. A clear has its lower bound in place of a key, and its upper in place of a value.
    private static final int KEY_LENGTH = 1;
    private static final int VALUE_LENGTH = 3;
    private static final int PUT_KEY = 7;
    private static final int DELETE_KEY = 3;
    private static final int CLEAR_KEY = 5;
    private static final int DEADLINE = 7;
    private static final int PUT_UNTIL_KEY = DEADLINE + Deadline.BYTES;

    /** The bound just after the longest key is one byte longer. */
    private static final int MAX_KEY_BYTES = Keys.TABLE_BYTES + Keys.MAX_USER_KEY_BYTES + 1;

    private final byte[] bytes;
    private final int end;
    private int position;
    private int start;
    private Kind kind = Kind.PUT;
    private int keyOffset;
    private int keyLength;
    private int valueLength;

    public Batch(byte[] batch) {
        bytes = batch;
        end = batch.length;
        position = timeBytes(bytes, 0, end);
    }

    /** Reads the writes that remain in a heap buffer, which it leaves as it is. */
    public Batch(ByteBuffer batch) {
        bytes = batch.array();
        end = batch.arrayOffset() + batch.limit();
        position = batch.arrayOffset() + batch.position();
        position += timeBytes(bytes, position, end);
    }

    /** Returns how many bytes at the start of a part of an array are a record's time. */
    public static int timeBytes(byte[] bytes, int from, int to) {
        return to - from >= TIME_BYTES && bytes[from] == TIME ? TIME_BYTES : 0;
    }

    /** Returns the time at the start of a record that has one. */
    public static long timeOf(byte[] record) {
        return ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN).getLong(1);
    }

    /** Returns a byte of the time with which a record begins. */
    public static byte timeByte(long micros, int index) {
        return index == 0 ? TIME : (byte) (micros >>> (Byte.SIZE * (index - 1)));
    }

    public static ByteBuffer allocate(long size) {
        return ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static long putBytes(byte[] key, long valueLength) {
        return PUT_KEY + key.length + valueLength;
    }

    /** Returns the size of a put, or of a delete if the value is {@link Layer#DELETED}. */
    public static long writeBytes(byte[] key, byte[] value, long deadline) {
        return value == Layer.DELETED ? deleteBytes(key) : putBytes(key, value.length) + Deadline.bytesOf(deadline);
    }

    public static long deleteBytes(byte[] key) {
        return (long) DELETE_KEY + key.length;
    }

    public static long clearBytes(KeyRange range) {
        return (long) CLEAR_KEY + range.lower().length + range.upper().length;
    }

    /** Writes a put up to its value, which the caller adds. */
    public static ByteBuffer startPut(ByteBuffer target, byte[] key, int valueLength) {
        int at = target.arrayOffset() + target.position();
        return target.position(
                start(target.array(), at, Kind.PUT, key, valueLength, Deadline.NONE) - target.arrayOffset());
    }

    public static void put(ByteBuffer target, byte[] key, byte[] value) {
        write(target, Kind.PUT, key, value);
    }

    /** Writes a put whose key may have a {@link Deadline}, or a delete if the value is {@link Layer#DELETED}. */
    public static void put(ByteBuffer target, byte[] key, byte[] value, long deadline) {
        write(target.array(), target.arrayOffset() + target.position(), kindOf(value), key, value, deadline);
        target.position(target.position() + sizeOf(kindOf(value), key, value) + Deadline.bytesOf(deadline));
    }

    public static void delete(ByteBuffer target, byte[] key) {
        write(target, Kind.DELETE, key, Keys.EMPTY);
    }

    public static void clear(ByteBuffer target, KeyRange range) {
        write(target, Kind.CLEAR, range.lower(), range.upper());
    }

    static Kind kindOf(byte[] value) {
        return value == Layer.DELETED ? Kind.DELETE : Kind.PUT;
    }

    static int sizeOf(Kind kind, byte[] key, byte[] value) {
        return (kind == Kind.PUT ? PUT_KEY : kind == Kind.DELETE ? DELETE_KEY : CLEAR_KEY) + key.length + value.length;
    }

    /** Every commit comes this way, and a buffer's own methods take the JIT many times as long to compile. */
    private static void write(ByteBuffer target, Kind kind, byte[] key, byte[] value) {
        write(target.array(), target.arrayOffset() + target.position(), kind, key, value, Deadline.NONE);
        target.position(target.position() + sizeOf(kind, key, value));
    }

    static void write(byte[] target, int at, Kind kind, byte[] key, byte[] value, long deadline) {
        System.arraycopy(value, 0, target, start(target, at, kind, key, value.length, deadline), value.length);
    }

    /** Writes a header and a key, and returns where the value goes. */
    private static int start(byte[] target, int at, Kind kind, byte[] key, int valueLength, long deadline) {
        target[at] = kind == Kind.PUT ? PUT : kind == Kind.DELETE ? DELETE : CLEAR;
        putU16(target, at + KEY_LENGTH, key.length);
        if (kind != Kind.DELETE) {
            putU16(target, at + VALUE_LENGTH, valueLength);
        }
        if (kind == Kind.PUT) {
            putU16(target, at + VALUE_LENGTH + Short.BYTES, valueLength >>> Short.SIZE);
        }
        if (deadline != Deadline.NONE) {
            target[at] = PUT_UNTIL;
            Deadline.write(target, at + DEADLINE, deadline);
        }
        int keyOffset = keyOffset(target, at);
        System.arraycopy(key, 0, target, keyOffset, key.length);
        return keyOffset + key.length;
    }

    private static void putU16(byte[] target, int at, int value) {
        target[at] = (byte) value;
        target[at + 1] = (byte) (value >>> Byte.SIZE);
    }

    /** Returns the size of {@link #deleteAll}. */
    public static long deleteAllBytes(Footprint footprint) {
        long bytes = 0;
        for (byte[] key : footprint.keys()) {
            bytes += deleteBytes(key);
        }
        for (KeyRange range : footprint.ranges()) {
            bytes += clearBytes(range);
        }
        return bytes;
    }

    /** Writes keys as deletes and ranges as clears, which is also how a list of them is stored. */
    public static void deleteAll(ByteBuffer target, Footprint footprint) {
        footprint.keys().forEach(key -> delete(target, key));
        footprint.ranges().forEach(range -> clear(target, range));
    }

    /** Moves to the next write. Throws {@link MalformedException} if the bytes are no batch. */
    public boolean next() {
        if (position == end) {
            return false;
        }
        byte type = bytes[position];
        require(type >= PUT && type <= PUT_UNTIL && end - position >= DELETE_KEY + Keys.TABLE_BYTES);
        kind = type == CLEAR ? Kind.CLEAR : type == DELETE ? Kind.DELETE : Kind.PUT;
        start = position;
        keyLength = u16(position + KEY_LENGTH);
        valueLength = type == DELETE ? 0 : u16(position + VALUE_LENGTH);
        if (kind == Kind.PUT) {
            valueLength |= u16(position + VALUE_LENGTH + Short.BYTES) << Short.SIZE;
        }
        keyOffset = keyOffset(bytes, position);
        require(keyLength >= Keys.TABLE_BYTES && keyLength <= MAX_KEY_BYTES);
        require(valueLength >= 0 && valueLength <= end - keyOffset - keyLength);
        position = keyOffset + keyLength + valueLength;
        return true;
    }

    private int u16(int at) {
        return u16(bytes, at);
    }

    private static int u16(byte[] bytes, int at) {
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8;
    }

    // The next methods read a write that is known to be well formed, where it lies.

    static boolean isDelete(byte[] bytes, int at) {
        return bytes[at] == DELETE;
    }

    static boolean isClear(byte[] bytes, int at) {
        return bytes[at] == CLEAR;
    }

    static int keyOffset(byte[] bytes, int at) {
        byte type = bytes[at];
        return at + (type == PUT ? PUT_KEY : type == DELETE ? DELETE_KEY : type == CLEAR ? CLEAR_KEY : PUT_UNTIL_KEY);
    }

    static long deadline(byte[] bytes, int at) {
        return bytes[at] == PUT_UNTIL ? Deadline.read(bytes, at + DEADLINE) : Deadline.NONE;
    }

    /** Returns where the key ends, and the value begins. */
    static int valueOffset(byte[] bytes, int at) {
        return keyOffset(bytes, at) + u16(bytes, at + KEY_LENGTH);
    }

    static int endOffset(byte[] bytes, int at) {
        int low = bytes[at] == DELETE ? 0 : u16(bytes, at + VALUE_LENGTH);
        int high = bytes[at] == PUT || bytes[at] == PUT_UNTIL ? u16(bytes, at + VALUE_LENGTH + Short.BYTES) : 0;
        return valueOffset(bytes, at) + (high << Short.SIZE | low);
    }

    /** Returns where in the array the next write starts. */
    int position() {
        return position;
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new MalformedException("is not a list of writes");
        }
    }

    public Kind kind() {
        return kind;
    }

    /** Returns where the key starts in the buffer's array. The value follows it. */
    public int keyOffset() {
        return keyOffset;
    }

    /** Copies the whole write. */
    public void copyTo(ByteBuffer target) {
        target.put(bytes, start, position - start);
    }

    public long deadline() {
        return deadline(bytes, start);
    }

    public int keyLength() {
        return keyLength;
    }

    public int valueLength() {
        return valueLength;
    }

    /** Returns the table of the key, or the one in which a clear begins. */
    public int table() {
        return Keys.word(bytes, keyOffset, end);
    }

    /** Returns the value where it lies. */
    public ByteBuffer valueInPlace() {
        return ByteBuffer.wrap(bytes, keyOffset + keyLength, valueLength);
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
