package io.gangway.engine.common;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;

/**
 * Stored keys. All tables share one key space, so a stored key is a table's id, big-endian, and then the user's key.
 *
 * <pre>
 * id 0 to 15               hidden tables
 * id 16 to 0x7FFFFFFE      users' tables
 * id with the top bit set  unlogged tables
 * </pre>
 */
public final class Keys {
    public static final int TABLE_BYTES = Integer.BYTES;
    public static final int MAX_USER_KEY_BYTES = 8 << 10;
    public static final int FIRST_USER_TABLE = 16;
    public static final int UNLOGGED = 0x8000_0000;
    public static final Comparator<byte[]> ORDER = Keys::compare;

    @SuppressWarnings("MutablePublicArray") // it has no elements
    public static final byte[] EMPTY = new byte[0];

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private Keys() {}

    public static int compare(byte[] a, byte[] b) {
        return Arrays.compareUnsigned(a, b);
    }

    public static byte[] min(byte[] a, byte[] b) {
        return compare(a, b) <= 0 ? a : b;
    }

    public static byte[] max(byte[] a, byte[] b) {
        return compare(a, b) >= 0 ? a : b;
    }

    public static byte[] of(int table, byte[] userKey) {
        byte[] key = new byte[TABLE_BYTES + userKey.length];
        for (int i = 0; i < TABLE_BYTES; i++) {
            key[i] = (byte) (table >>> (Byte.SIZE * (TABLE_BYTES - 1 - i)));
        }
        System.arraycopy(userKey, 0, key, TABLE_BYTES, userKey.length);
        return key;
    }

    public static int table(byte[] key) {
        return intAt(key, 0);
    }

    public static byte[] userKey(byte[] key) {
        byte[] userKey = new byte[key.length - TABLE_BYTES];
        copy(key, TABLE_BYTES, userKey, 0, userKey.length);
        return userKey;
    }

    /**
     * Copies between two different arrays. For the few bytes of a key, two moves cost less than a call of arraycopy.
     */
    public static void copy(byte[] source, int from, byte[] target, int to, int length) {
        if (length >= Long.BYTES && length <= 2 * Long.BYTES) {
            int last = length - Long.BYTES;
            LONGS.set(target, to, (long) LONGS.get(source, from));
            LONGS.set(target, to + last, (long) LONGS.get(source, from + last));
        } else {
            System.arraycopy(source, from, target, to, length);
        }
    }

    public static boolean isUnlogged(byte[] key) {
        return key[0] < 0;
    }

    /** Returns the least key that is greater. */
    public static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** Returns the least key above all that start with a prefix. No table's id is all ones, so there is one. */
    public static byte[] prefixEnd(byte[] prefix) {
        int length = prefix.length;
        while (prefix[length - 1] == -1) {
            length--;
        }
        byte[] end = Arrays.copyOf(prefix, length);
        end[length - 1]++;
        return end;
    }

    /** Returns the four bytes at an offset as a number that sorts like them, with zeros for those past an end. */
    public static int word(byte[] bytes, int offset, int end) {
        if (offset + Integer.BYTES <= end) {
            return intAt(bytes, offset);
        }
        int word = 0;
        for (int i = offset, shift = Integer.SIZE - Byte.SIZE; i < end; i++, shift -= Byte.SIZE) {
            word |= (bytes[i] & 0xFF) << shift;
        }
        return word;
    }

    /** Plain shifts, because a VarHandle is slow until the JIT's last tier, and takes that long to compile. */
    private static int intAt(byte[] bytes, int at) {
        return bytes[at] << 24 | (bytes[at + 1] & 0xFF) << 16 | (bytes[at + 2] & 0xFF) << 8 | (bytes[at + 3] & 0xFF);
    }

    public static int commonPrefix(byte[] a, byte[] b) {
        int mismatch = Arrays.mismatch(a, b);
        return mismatch < 0 ? a.length : mismatch;
    }
}
