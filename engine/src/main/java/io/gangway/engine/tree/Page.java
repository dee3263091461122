package io.gangway.engine.tree;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Disk;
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

    private static final int COUNT = 4;
    private static final int PREFIX_LENGTH = 6;
    private static final int LEVEL = 8;
    private static final int BLOCKS = 9;
    private static final int POINTER_FLAG = 0x8000;

    private Page() {}

    static int level(byte[] page) {
        return page[LEVEL];
    }

    static Pointer pointer(byte[] page, int index) {
        return Pointer.read(
                ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN), valueEnd(page, index) - Pointer.BYTES);
    }

    static int count(byte[] page) {
        return u16(page, COUNT);
    }

    public static int count(ByteBuffer memory, int page) {
        return memory.getChar(page + COUNT);
    }

    public static int level(ByteBuffer memory, int page) {
        return memory.get(page + LEVEL);
    }

    public static int blocks(ByteBuffer memory, int page) {
        return memory.get(page + BLOCKS);
    }

    public static long generation(ByteBuffer memory, int page) {
        return memory.getLong(page + LEVEL) >>> 16;
    }

    /** Returns the index of a key among the entries from {@code first} on, or else {@code -1 - insertionPoint}. */
    static int search(ByteBuffer memory, int page, byte[] key, int first) {
        int count = count(memory, page);
        int prefix = prefixLength(memory, page);
        int order = compare(key, 0, Math.min(prefix, key.length), memory, page + prefixOffset(count), prefix);
        if (order != 0) {
            return -1 - (order < 0 ? first : count);
        }
        int head = Keys.word(key, prefix, key.length);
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

    /** Returns a key of a page in an array, in a spare array if that has its length. */
    static byte[] key(byte[] page, int index, byte[] spare) {
        int count = u16(page, COUNT);
        int prefix = u16(page, PREFIX_LENGTH);
        int entry = u16(page, offsetOfOffset(count, index));
        int length = prefix + (u16(page, entry) & ~POINTER_FLAG);
        byte[] key = length == spare.length ? spare : new byte[length];
        System.arraycopy(page, prefixOffset(count), key, 0, prefix);
        System.arraycopy(page, entry + 2, key, prefix, key.length - prefix);
        return key;
    }

    /** Compares an entry's key with another. */
    static int compareKey(byte[] page, int index, byte[] key) {
        int count = u16(page, COUNT);
        int prefix = u16(page, PREFIX_LENGTH);
        int at = prefixOffset(count);
        int order = Arrays.compareUnsigned(page, at, at + prefix, key, 0, Math.min(prefix, key.length));
        if (order != 0) {
            return order;
        }
        int entry = u16(page, offsetOfOffset(count, index));
        int end = entry + 2 + (u16(page, entry) & ~POINTER_FLAG);
        return Arrays.compareUnsigned(page, entry + 2, end, key, prefix, key.length);
    }

    /** Returns where an entry's value starts, or -1 if it holds a pointer. */
    static int valueStart(byte[] page, int index) {
        int entry = u16(page, offsetOfOffset(u16(page, COUNT), index));
        int suffix = u16(page, entry);
        return suffix < POINTER_FLAG ? entry + 2 + suffix : -1;
    }

    static int valueEnd(byte[] page, int index) {
        return u16(page, offsetOfOffset(u16(page, COUNT), index + 1));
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

    /** Says whether every entry lies within the page, so that none of the above can throw. */
    static boolean isWellFormed(byte[] page) {
        int count = page.length < Disk.BLOCK_BYTES ? 0 : u16(page, COUNT);
        if (count == 0 || prefixOffset(count) + u16(page, PREFIX_LENGTH) > page.length) {
            return false;
        }
        boolean branch = page[LEVEL] > 0;
        for (int i = 0, start = u16(page, offsetOfOffset(count, 0)); i < count; i++) {
            int end = u16(page, offsetOfOffset(count, i + 1));
            if (start + 2 > end || end > page.length) {
                return false;
            }
            int suffix = u16(page, start);
            int payloadBytes = end - start - 2 - (suffix & ~POINTER_FLAG);
            if (suffix >= POINTER_FLAG ? payloadBytes != Pointer.BYTES : branch || payloadBytes < 0) {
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
        byte[] page = new byte[blocks * Disk.BLOCK_BYTES];
        putU16(page, COUNT, count);
        putU16(page, PREFIX_LENGTH, prefix);
        page[LEVEL] = (byte) level;
        page[BLOCKS] = (byte) blocks;
        System.arraycopy(last, 0, page, prefixOffset(count), prefix);
        int at = prefixOffset(count) + prefix;
        for (int i = 0; i < count; i++) {
            byte[] key = level > 0 && i == 0
                    ? Arrays.copyOf(last, prefix)
                    : entries.get(i).key();
            int head = Keys.word(key, prefix, key.length);
            putU16(page, HEADER_BYTES + Integer.BYTES * i, head);
            putU16(page, HEADER_BYTES + Integer.BYTES * i + 2, head >>> Character.SIZE);
            putU16(page, offsetOfOffset(count, i), at);
            at = putEntry(page, at, key, prefix, entries.get(i));
        }
        putU16(page, offsetOfOffset(count, count), at);
        stamp(page, generation);
        return page;
    }

    /** Returns where the next entry goes. */
    private static int putEntry(byte[] page, int at, byte[] key, int prefix, Entry entry) {
        Pointer pointer = entry.pointer();
        int suffix = key.length - prefix;
        putU16(page, at, pointer == null ? suffix : suffix | POINTER_FLAG);
        System.arraycopy(key, prefix, page, at + 2, suffix);
        if (pointer == null) {
            System.arraycopy(entry.source(), entry.offset(), page, at + 2 + suffix, entry.length());
        } else {
            pointer.write(ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN), at + 2 + suffix);
        }
        return at + 2 + suffix + entry.length();
    }

    /** Sets the generation of a page that is otherwise complete, and then its checksum. */
    static void stamp(byte[] page, long generation) {
        ByteBuffer memory = ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN);
        memory.putLong(LEVEL, generation << Character.SIZE | u16(page, LEVEL));
        memory.putInt(0, Pointer.selfChecksumOf(page));
    }

    private static int u16(byte[] page, int at) {
        return (page[at] & 0xFF) | (page[at + 1] & 0xFF) << Byte.SIZE;
    }

    private static void putU16(byte[] page, int at, int value) {
        page[at] = (byte) value;
        page[at + 1] = (byte) (value >>> Byte.SIZE);
    }

    private static int prefixLength(ByteBuffer memory, int page) {
        return memory.getChar(page + PREFIX_LENGTH);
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

    /** Returns where an entry's value or pointer starts. */
    static int payload(ByteBuffer memory, int page, int index) {
        int entry = entry(memory, page, index);
        return entry + 2 + suffixLength(memory, entry);
    }

    private static int compare(byte[] key, int from, int keyLength, ByteBuffer memory, int at, int length) {
        int shared = Math.min(keyLength, length);
        for (int i = 0; i < shared; i++) {
            int difference = (key[from + i] & 0xFF) - (memory.get(at + i) & 0xFF);
            if (difference != 0) {
                return difference;
            }
        }
        return keyLength - length;
    }
}
