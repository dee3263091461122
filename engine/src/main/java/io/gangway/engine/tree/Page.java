package io.gangway.engine.tree;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Keys;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Disk;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a page, and its one decoder. A page is one block unless three of its entries need more.
 *
 * <pre>
 *  0  u32  CRC32 of the rest
 *  4  u16  count of entries
 *  6  u16  length of the prefix that all keys share
 *  8  u8   level; 0 is a leaf; the top bit is set in the pages of a run
 *  9  u8   blocks
 * 10  u48  generation
 * 16  u32  for each entry, its head: the first four bytes of the key after the prefix, as a number
 *     u16  for each entry, and for the end of the last, its offset
 *     the prefix
 *     in a run, its u64 number
 *          each entry: u16 length of the rest of its key, and two flags; the rest of its key; a deadline, if it
 *          has one; the value or the pointer
 * </pre>
 *
 * <p>The top flag says that the entry holds a pointer. The next says that it has an i64 deadline, or if nothing follows
 * the key, that it is a delete. Only runs have deletes.
 *
 * <p>In a branch, an entry's key is the least that its child may hold, and the first key is not used. Its deadline is
 * the earliest beneath it.
 *
 * <p>A page is read where it lies. A <em>copy</em> in an array was found well formed. A page {@link #in} the cache may
 * be garbage: then a method may return anything or throw, but always ends, and the reader finds out from its ticket.
 */
public final class Page {
    // Offsets.
    static final int CHECKSUM = 0;
    static final int COUNT = 4;
    static final int PREFIX_LENGTH = 6;
    static final int LEVEL = 8;
    static final int BLOCKS = 9;
    static final int GENERATION = 10;
    static final int HEADS = 16;

    static final int POINTER_FLAG = 0x8000;
    static final int MARK_FLAG = 0x4000;
    static final int RUN_FLAG = 0x80;

    /** An entry's head, its offset and the length of its key. */
    static final int ENTRY_OVERHEAD = Integer.BYTES + 2 * Character.BYTES;

    /** Larger values take extents of their own. With the longest keys, three entries still fit 16-bit offsets. */
    static final int MAX_INLINE_BYTES = Disk.BLOCK_BYTES;

    private static final VarHandle CHARS = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);

    /**
     * An array or a little-endian buffer. A heap buffer could stand for the array, but then every read of the cache
     * would have to tell two kinds of buffer apart, and would compile to far more.
     */
    private final Object bytes;

    private final int start;
    private final int count;
    private final int prefixLength;

    private Page(Object bytes, int start) {
        this.bytes = bytes;
        this.start = start;
        this.count = u16(bytes, start + COUNT);
        this.prefixLength = u16(bytes, start + PREFIX_LENGTH);
    }

    /** Returns the page at an offset of little-endian memory, unchecked. */
    public static Page in(ByteBuffer memory, int start) {
        return new Page(memory, start);
    }

    /** Returns the page in an array, which it keeps, or null if it is malformed. */
    public static @Nullable Page parse(byte[] bytes) {
        Page page = bytes.length < Disk.BLOCK_BYTES ? null : new Page(bytes, 0);
        return page != null && page.isWellFormed() ? page : null;
    }

    /** Returns the page that was read through a pointer, or throws if it is not one of this level. */
    public static Page of(byte[] bytes, int level, Pointer pointer, PageReader reader) {
        Page page = parse(bytes);
        if (page == null || page.level() != level) {
            throw reader.damage(pointer, "the page is malformed");
        }
        return page;
    }

    static int headOffset(int index) {
        return HEADS + Integer.BYTES * index;
    }

    static int offsetOfOffset(int count, int index) {
        return headOffset(count) + Character.BYTES * index;
    }

    static int prefixOffset(int count) {
        return offsetOfOffset(count, count + 1);
    }

    public int count() {
        return count;
    }

    public int level() {
        return i8(bytes, start + LEVEL) & (RUN_FLAG - 1);
    }

    /** Returns the number of the run that it belongs to, or {@link Tree#NO_RUN}. */
    public long run() {
        return isInRun() ? buffer(bytes).getLong(start + prefixOffset(count) + prefixLength) : Tree.NO_RUN;
    }

    private boolean isInRun() {
        return (i8(bytes, start + LEVEL) & RUN_FLAG) != 0;
    }

    public int blocks() {
        return i8(bytes, start + BLOCKS);
    }

    public long generation() {
        return u16(bytes, start + GENERATION)
                | Integer.toUnsignedLong(i32(bytes, start + GENERATION + Character.BYTES)) << Character.SIZE;
    }

    /** Returns the index of a key among the entries from {@code first} on, or else {@code -1 - insertionPoint}. */
    int search(byte[] key, int first) {
        return search(bytes, start, key, first);
    }

    /**
     * Does the search. The JIT does not inline a method this long, so it takes the page's fields and not the page. The
     * caller's page then does not escape, and a cached get allocates none.
     */
    private static int search(Object bytes, int start, byte[] key, int first) {
        Page page = new Page(bytes, start);
        int order = page.comparePrefix(key);
        if (order != 0) {
            return -1 - (order > 0 ? first : page.count);
        }
        int head = Keys.word(key, page.prefixLength, key.length);
        int low = first;
        int high = page.count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            order = Integer.compareUnsigned(page.head(middle), head);
            if (order == 0) {
                order = page.compareSuffix(middle, key);
                if (order == 0) {
                    return middle;
                }
            }
            if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1 - low;
    }

    /** Returns the index of a leaf's first key at or after a bound. */
    int ceiling(byte[] bound) {
        int found = search(bound, 0);
        return found < 0 ? -1 - found : found;
    }

    /** Returns the child of a branch that a scan from a bound enters first. Forward, that is also a key's child. */
    int childIndex(byte[] bound, Direction direction) {
        int found = search(bound, 1);
        return found < 0 ? -2 - found : direction == Direction.FORWARD ? found : found - 1;
    }

    /** Compares an entry's key with another. */
    int compareKey(int index, byte[] key) {
        int order = comparePrefix(key);
        return order != 0 ? order : compareSuffix(index, key);
    }

    private int comparePrefix(byte[] key) {
        return compare(bytes, start + prefixOffset(count), prefixLength, key, 0, Math.min(prefixLength, key.length));
    }

    private int compareSuffix(int index, byte[] key) {
        int entry = entry(index);
        return compare(bytes, start + entry + Character.BYTES, suffixLength(entry), key, prefixLength, key.length);
    }

    public byte[] key(int index) {
        return key(index, Keys.EMPTY);
    }

    /** Returns a key, in a spare array if that has its length. */
    byte[] key(int index, byte[] spare) {
        int entry = entry(index);
        int length = prefixLength + suffixLength(entry);
        byte[] key = length == spare.length ? spare : new byte[length];
        copy(bytes, start + prefixOffset(count), key, 0, prefixLength);
        copy(bytes, start + entry + Character.BYTES, key, prefixLength, length - prefixLength);
        return key;
    }

    public boolean holdsPointer(int index) {
        return u16(bytes, start + entry(index)) >= POINTER_FLAG;
    }

    /** Says whether an entry has a deadline or is a delete. */
    boolean isMarked(int index) {
        return (u16(bytes, start + entry(index)) & MARK_FLAG) != 0;
    }

    public boolean isDelete(int index) {
        return isMarked(index) && keyEnd(index) == payloadEnd(index);
    }

    /** Returns the {@link Deadline} of an entry's key. */
    public long deadline(int index) {
        return isMarked(index) && !isDelete(index) ? buffer(bytes).getLong(start + keyEnd(index)) : Deadline.NONE;
    }

    /** Returns the earliest deadline in this page or beneath it. */
    long earliestDeadline() {
        long earliest = Deadline.NONE;
        for (int i = 0; i < count; i++) {
            earliest = Math.min(earliest, deadline(i));
        }
        return earliest;
    }

    /** Returns the length of an entry's value, wherever that lies. */
    int valueLength(int index) {
        return holdsPointer(index) ? pointer(index).length() : payloadEnd(index) - payloadStart(index);
    }

    public Pointer pointer(int index) {
        return Pointer.read(buffer(bytes), start + payloadStart(index));
    }

    /** Returns a value that is in the page. */
    public byte[] value(int index) {
        return copyOf(payloadStart(index), payloadEnd(index));
    }

    /** Returns the value of an entry that has no flag, as most have none, and otherwise null. */
    byte @Nullable [] plainValue(int index) {
        int entry = entry(index);
        int suffix = u16(bytes, start + entry);
        return suffix < MARK_FLAG ? copyOf(entry + Character.BYTES + suffix, payloadEnd(index)) : null;
    }

    private byte[] copyOf(int from, int to) {
        byte[] value = new byte[to - from];
        copy(bytes, start + from, value, 0, value.length);
        return value;
    }

    /** Returns where in the page an entry's value or pointer starts. */
    int payloadStart(int index) {
        int entry = entry(index);
        int suffix = u16(bytes, start + entry);
        int keyEnd = entry + Character.BYTES + (suffix & (MARK_FLAG - 1));
        return (suffix & MARK_FLAG) == 0 ? keyEnd : Math.min(payloadEnd(index), keyEnd + Deadline.BYTES);
    }

    private int keyEnd(int index) {
        int entry = entry(index);
        return entry + Character.BYTES + suffixLength(entry);
    }

    int payloadEnd(int index) {
        return entry(index + 1);
    }

    /** Returns an entry of a copy, which refers to the copy's array. */
    Entry entry(int index, Heat heat) {
        if (isDelete(index)) {
            return Entry.ofDelete(key(index), heat);
        }
        int from = payloadStart(index);
        return holdsPointer(index)
                ? Entry.pointing(key(index), pointer(index), deadline(index), heat)
                : new Entry(key(index), array(), from, payloadEnd(index) - from, null, deadline(index), heat);
    }

    /** Returns an entry of a copy as a change to an older tree, which refers to the copy's array. */
    Changes.Change change(int index) {
        int from = payloadStart(index);
        ByteBuffer payload = isDelete(index) ? null : ByteBuffer.wrap(array(), from, payloadEnd(index) - from);
        return new Changes.Change(key(index), null, payload, holdsPointer(index), deadline(index));
    }

    /** Returns the array of a copy. */
    byte[] array() {
        return (byte[]) bytes;
    }

    /** Returns the part of a copy that is in use. */
    double fill() {
        return entry(count) / (double) array().length;
    }

    /** Says whether the keys of a leaf rise, as {@link #search} compares them. */
    boolean isOrdered() {
        for (int i = 1; i < count; i++) {
            int order = Integer.compareUnsigned(head(i - 1), head(i));
            if (order > 0 || (order == 0 && compareSuffix(i - 1, key(i)) >= 0)) {
                return false;
            }
        }
        return true;
    }

    /** Says whether every entry lies within the array, so that no other method can throw. */
    private boolean isWellFormed() {
        if (count == 0 || prefixOffset(count) + prefixLength + (isInRun() ? Long.BYTES : 0) > array().length) {
            return false;
        }
        boolean branch = level() > 0;
        for (int i = 0, from = entry(0); i < count; i++) {
            int end = entry(i + 1);
            if (from + Character.BYTES > end || end > array().length) {
                return false;
            }
            int suffix = u16(bytes, start + from);
            int payloadBytes = end - from - Character.BYTES - (suffix & (MARK_FLAG - 1));
            if ((suffix & MARK_FLAG) != 0 && (payloadBytes != 0 || !isInRun())) {
                payloadBytes -= Deadline.BYTES;
            }
            if (suffix >= POINTER_FLAG ? payloadBytes != Pointer.BYTES : branch || payloadBytes < 0) {
                return false;
            }
            from = end;
        }
        return true;
    }

    private int entry(int index) {
        return u16(bytes, start + offsetOfOffset(count, index));
    }

    private int suffixLength(int entry) {
        return u16(bytes, start + entry) & (MARK_FLAG - 1);
    }

    private int head(int index) {
        return i32(bytes, start + headOffset(index));
    }

    // Only the methods below know where the bytes lie.

    private static int i8(Object bytes, int at) {
        return bytes instanceof byte[] array ? array[at] : ((ByteBuffer) bytes).get(at);
    }

    private static int u16(Object bytes, int at) {
        return bytes instanceof byte[] array ? (char) CHARS.get(array, at) : ((ByteBuffer) bytes).getChar(at);
    }

    private static int i32(Object bytes, int at) {
        return bytes instanceof ByteBuffer memory
                ? memory.getInt(at)
                : u16(bytes, at) | u16(bytes, at + Character.BYTES) << Character.SIZE;
    }

    private static ByteBuffer buffer(Object bytes) {
        return bytes instanceof byte[] array
                ? ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN)
                : (ByteBuffer) bytes;
    }

    private static void copy(Object bytes, int at, byte[] target, int to, int length) {
        if (bytes instanceof byte[] array) {
            Keys.copy(array, at, target, to, length);
        } else {
            ((ByteBuffer) bytes).get(at, target, to, length);
        }
    }

    /** Compares bytes of a page with a part of a key. */
    private static int compare(Object bytes, int at, int length, byte[] key, int from, int to) {
        if (bytes instanceof byte[] array) {
            return Arrays.compareUnsigned(array, at, at + length, key, from, to);
        }
        int shared = Math.min(length, to - from);
        for (int i = 0; i < shared; i++) {
            int difference = (((ByteBuffer) bytes).get(at + i) & 0xFF) - (key[from + i] & 0xFF);
            if (difference != 0) {
                return difference;
            }
        }
        return length - (to - from);
    }
}
