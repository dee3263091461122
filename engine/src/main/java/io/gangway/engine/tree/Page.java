package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Disk;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * The layout of a page, which is one block unless three of its entries need more.
 *
 * <pre>
 *  0  u32  CRC32 of the rest
 *  4  u16  count of entries
 *  6  u16  length of the prefix that all keys share
 *  8  u8   level; 0 is a leaf
 *  9  u8   blocks
 * 10  u48  generation
 * 16  u32  for each entry, its head: the first four bytes of the key after the prefix, as a number
 *     u16  for each entry, and for the end of the last, its offset
 *     the prefix
 *     each entry: u16 length of the rest of its key, with the top bit set if it holds a pointer;
 *                 the rest of its key; the value or the pointer
 * </pre>
 *
 * <p>In a branch, an entry's key is the least that its child may hold, and the first key is not used. The static
 * methods read a page where it lies, which may be in the cache.
 */
public final class Page {
    static final int HEADER_BYTES = 16;
    static final int ENTRY_OVERHEAD = 8;

    /** Larger values take extents of their own. With the longest keys, three entries still fit 16-bit offsets. */
    static final int MAX_INLINE_BYTES = Disk.BLOCK_BYTES;

    private static final int POINTER_FLAG = 0x8000;
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Page() {}

    public static int count(ByteBuffer memory, int page) {
        return memory.getChar(page + 4);
    }

    public static int level(ByteBuffer memory, int page) {
        return memory.get(page + 8);
    }

    public static int blocks(ByteBuffer memory, int page) {
        return memory.get(page + 9);
    }

    public static long generation(ByteBuffer memory, int page) {
        return memory.getLong(page + 8) >>> 16;
    }

    /** Returns the index of a key among the entries from {@code first} on, or else {@code -1 - insertionPoint}. */
    static int search(ByteBuffer memory, int page, byte[] key, int first) {
        int count = count(memory, page);
        int prefix = prefixLength(memory, page);
        int order = compare(key, 0, Math.min(prefix, key.length), memory, page + prefixOffset(count), prefix);
        if (order != 0) {
            return -1 - (order < 0 ? first : count);
        }
        int head = head(key, prefix);
        int low = first;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            order = Integer.compareUnsigned(head, memory.getInt(page + HEADER_BYTES + Integer.BYTES * middle));
            if (order == 0) {
                int entry = entry(memory, page, middle);
                order = compare(key, prefix, key.length - prefix, memory, entry + 2, suffixLength(memory, entry));
                if (order == 0) {
                    return middle;
                }
            }
            if (order > 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1 - low;
    }

    /** Returns the child of a branch that a scan from a bound enters first. Forward, that is also a key's child. */
    static int childIndex(ByteBuffer memory, int page, byte[] bound, Direction direction) {
        int found = search(memory, page, bound, 1);
        return found < 0 ? -2 - found : direction == Direction.FORWARD ? found : found - 1;
    }

    static byte[] key(ByteBuffer memory, int page, int index) {
        int prefix = prefixLength(memory, page);
        int entry = entry(memory, page, index);
        byte[] key = new byte[prefix + suffixLength(memory, entry)];
        memory.get(page + prefixOffset(count(memory, page)), key, 0, prefix);
        memory.get(entry + 2, key, prefix, key.length - prefix);
        return key;
    }

    static boolean holdsPointer(ByteBuffer memory, int page, int index) {
        return (memory.getChar(entry(memory, page, index)) & POINTER_FLAG) != 0;
    }

    static Pointer pointer(ByteBuffer memory, int page, int index) {
        return Pointer.read(memory, payload(memory, page, index));
    }

    static byte[] value(ByteBuffer memory, int page, int index) {
        int start = payload(memory, page, index);
        byte[] value = new byte[entry(memory, page, index + 1) - start];
        memory.get(start, value);
        return value;
    }

    /** Returns the bytes that are in use. */
    static int usedBytes(ByteBuffer memory, int page) {
        return entry(memory, page, count(memory, page)) - page;
    }

    /** Says whether every entry lies within a page at the start of a buffer, so that none of the above can throw. */
    static boolean isWellFormed(ByteBuffer memory) {
        int count = memory.limit() < Disk.BLOCK_BYTES ? 0 : count(memory, 0);
        if (count == 0 || prefixOffset(count) + prefixLength(memory, 0) > memory.limit()) {
            return false;
        }
        boolean branch = level(memory, 0) > 0;
        for (int i = 0, start = entry(memory, 0, 0); i < count; i++) {
            int end = entry(memory, 0, i + 1);
            if (start + 2 > end || end > memory.limit()) {
                return false;
            }
            int payloadBytes = end - start - 2 - suffixLength(memory, start);
            if ((memory.getChar(start) & POINTER_FLAG) != 0
                    ? payloadBytes != Pointer.BYTES
                    : branch || payloadBytes < 0) {
                return false;
            }
            start = end;
        }
        return true;
    }

    /** Returns the size of a page, given the sum of {@link Entry#bytes}. */
    static int sizeOf(int count, int entryBytes, int prefix) {
        return HEADER_BYTES + 2 + entryBytes - (count - 1) * prefix;
    }

    static byte[] encode(List<Entry> entries, int level, long generation) {
        int count = entries.size();
        byte[] last = entries.get(count - 1).key();
        int prefix =
                Keys.commonPrefix(entries.get(level > 0 && count > 1 ? 1 : 0).key(), last);
        int entryBytes = level > 0 ? prefix - entries.get(0).key().length : 0;
        for (Entry entry : entries) {
            entryBytes += entry.bytes();
        }
        int blocks = Pointer.blocksFor(sizeOf(count, entryBytes, prefix));
        byte[] bytes = new byte[blocks * Disk.BLOCK_BYTES];
        ByteBuffer page = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        page.putChar(4, (char) count).putChar(6, (char) prefix);
        page.putLong(8, generation << 16 | (long) blocks << 8 | level);
        page.position(prefixOffset(count)).put(last, 0, prefix);
        for (int i = 0; i < count; i++) {
            Entry entry = entries.get(i);
            byte[] key = level > 0 && i == 0 ? Arrays.copyOf(last, prefix) : entry.key();
            Pointer pointer = entry.pointer();
            page.putInt(HEADER_BYTES + Integer.BYTES * i, head(key, prefix));
            page.putChar(offsetOfOffset(count, i), (char) page.position());
            page.putChar((char) ((key.length - prefix) | (pointer == null ? 0 : POINTER_FLAG)));
            page.put(key, prefix, key.length - prefix).put(entry.value());
            if (pointer != null) {
                pointer.write(page, page.position());
                page.position(page.position() + Pointer.BYTES);
            }
        }
        page.putChar(offsetOfOffset(count, count), (char) page.position());
        page.putInt(0, Pointer.selfChecksumOf(bytes));
        return bytes;
    }

    private static int prefixLength(ByteBuffer memory, int page) {
        return memory.getChar(page + 6);
    }

    private static int offsetOfOffset(int count, int index) {
        return HEADER_BYTES + Integer.BYTES * count + Character.BYTES * index;
    }

    private static int prefixOffset(int count) {
        return offsetOfOffset(count, count + 1);
    }

    private static int entry(ByteBuffer memory, int page, int index) {
        return page + memory.getChar(page + offsetOfOffset(count(memory, page), index));
    }

    private static int suffixLength(ByteBuffer memory, int entry) {
        return memory.getChar(entry) & ~POINTER_FLAG;
    }

    private static int payload(ByteBuffer memory, int page, int index) {
        int entry = entry(memory, page, index);
        return entry + 2 + suffixLength(memory, entry);
    }

    private static int head(byte[] key, int from) {
        int head = 0;
        for (int i = from; i < from + Integer.BYTES; i++) {
            head = head << Byte.SIZE | (i < key.length ? key[i] & 0xFF : 0);
        }
        return head;
    }

    private static int compare(byte[] key, int from, int keyLength, ByteBuffer memory, int at, int length) {
        int shared = Math.min(keyLength, length);
        int i = 0;
        for (; i + Long.BYTES <= shared; i += Long.BYTES) {
            long ours = (long) LONG.get(key, from + i);
            long theirs = Long.reverseBytes(memory.getLong(at + i));
            if (ours != theirs) {
                return Long.compareUnsigned(ours, theirs);
            }
        }
        for (; i < shared; i++) {
            int difference = (key[from + i] & 0xFF) - (memory.get(at + i) & 0xFF);
            if (difference != 0) {
                return difference;
            }
        }
        return keyLength - length;
    }
}
