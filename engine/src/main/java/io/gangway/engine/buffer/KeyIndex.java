package io.gangway.engine.buffer;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a write buffer, in a skip list for order and a hash table for point reads. One thread adds; any number
 * read without locks. Nothing is removed, and a node is whole before a releasing store makes it reachable.
 *
 * <pre>
 * node, in ints:  key chunk, key offset, key length, newest version, head (three), next at each level
 * </pre>
 *
 * <p>The head is the key's first twelve bytes, padded with zeros, which decide most comparisons without a cache miss.
 */
final class KeyIndex {
    /** No node and no version: the address belongs to the list's head. */
    static final int NONE = 0;

    private static final int HEAD = 0;
    private static final int CHUNK = 0;
    private static final int OFFSET = 1;
    private static final int LENGTH = 2;
    private static final int NEWEST = 3;
    private static final int KEY_HEAD = 4;
    private static final int NEXT = 7;
    private static final int MAX_HEIGHT = 14;
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final VarHandle SLOTS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** Secret, so that keys cannot be chosen to collide. */
    private static final long SEED = new SecureRandom().nextLong();

    private final Arena arena;
    private final int[] path = new int[MAX_HEIGHT];

    /** Open addressing, at most half full; a slot is a hash and a node. */
    private volatile long[] slots;

    private int count;

    KeyIndex(Arena arena, int expectedKeys) {
        this.arena = arena;
        slots = new long[Integer.highestOneBit(Math.max(16, Math.min(1 << 22, expectedKeys))) * 4];
        arena.allocate(NEXT + MAX_HEIGHT);
    }

    int count() {
        return count;
    }

    int find(byte[] key) {
        return find(key, 0, key.length, hash(key, 0, key.length));
    }

    private int find(byte[] bytes, int offset, int length, int hash) {
        long[] table = slots;
        for (int i = hash; ; i++) {
            long slot = (long) SLOTS.getAcquire(table, i & (table.length - 1));
            if (slot == 0
                    || ((int) (slot >>> Integer.SIZE) == hash && compare((int) slot, bytes, offset, length) == 0)) {
                return (int) slot;
            }
        }
    }

    /** Returns the node of a key that lies in the arena, adding one without versions if there is none. */
    int findOrAdd(int chunk, int offset, int length) {
        byte[] bytes = arena.bytes(chunk);
        int hash = hash(bytes, offset, length);
        int node = find(bytes, offset, length, hash);
        if (node != NONE) {
            return node;
        }
        int height = Math.min(MAX_HEIGHT, 1 + Integer.numberOfLeadingZeros(hash) / 2);
        node = arena.allocate(NEXT + height);
        int[] ints = arena.ints(node);
        int at = Arena.index(node);
        ints[at + CHUNK] = chunk;
        ints[at + OFFSET] = offset;
        ints[at + LENGTH] = length;
        for (int i = 0; i < NEXT - KEY_HEAD; i++) {
            ints[at + KEY_HEAD + i] = head(bytes, offset, length, i);
        }
        lower(bytes, offset, length, path);
        for (int level = 0; level < height; level++) {
            ints[at + NEXT + level] = next(path[level], level);
            INTS.setRelease(arena.ints(path[level]), Arena.index(path[level]) + NEXT + level, node);
        }
        if (++count > slots.length / 2) {
            grow();
        }
        insert(slots, (long) hash << Integer.SIZE | node);
        return node;
    }

    private void grow() {
        long[] larger = new long[slots.length * 2];
        for (long slot : slots) {
            if (slot != 0) {
                insert(larger, slot);
            }
        }
        slots = larger;
    }

    private static void insert(long[] table, long slot) {
        int i = (int) (slot >>> Integer.SIZE);
        while (table[i & (table.length - 1)] != 0) {
            i++;
        }
        SLOTS.setRelease(table, i & (table.length - 1), slot);
    }

    /** Returns the last node below a bound. */
    int lower(byte[] bound) {
        return lower(bound, 0, bound.length, null);
    }

    /** Returns the first node at or after a bound. */
    int ceiling(byte[] bound) {
        int node = next(lower(bound));
        // A smaller key may have been added since the search passed.
        while (node != NONE && compare(node, bound) < 0) {
            node = next(node);
        }
        return node;
    }

    private int lower(byte[] bytes, int offset, int length, int @Nullable [] passed) {
        int table = head(bytes, offset, length, 0);
        long head = word(head(bytes, offset, length, 1), head(bytes, offset, length, 2));
        int node = HEAD;
        int notLower = NONE;
        for (int level = MAX_HEIGHT - 1; level >= 0; level--) {
            int next = next(node, level);
            while (next != NONE && next != notLower) {
                int order = compareHead(next, table, head);
                if ((order != 0 ? order : compare(next, bytes, offset, length)) >= 0) {
                    break;
                }
                node = next;
                next = next(node, level);
            }
            notLower = next;
            if (passed != null) {
                passed[level] = node;
            }
        }
        return node;
    }

    private int compareHead(int node, int table, long head) {
        int[] ints = arena.ints(node);
        int at = Arena.index(node) + KEY_HEAD;
        return ints[at] != table
                ? Integer.compareUnsigned(ints[at], table)
                : Long.compareUnsigned(word(ints[at + 1], ints[at + 2]), head);
    }

    private static long word(int high, int low) {
        return (long) high << Integer.SIZE | Integer.toUnsignedLong(low);
    }

    private static int head(byte[] bytes, int offset, int length, int index) {
        int head = 0;
        for (int i = index * Integer.BYTES; i < (index + 1) * Integer.BYTES; i++) {
            head = head << Byte.SIZE | (i < length ? bytes[offset + i] & 0xFF : 0);
        }
        return head;
    }

    int next(int node) {
        return next(node, 0);
    }

    private int next(int node, int level) {
        return (int) INTS.getAcquire(arena.ints(node), Arena.index(node) + NEXT + level);
    }

    int newest(int node) {
        return (int) INTS.getAcquire(arena.ints(node), Arena.index(node) + NEWEST);
    }

    void setNewest(int node, int version) {
        INTS.setRelease(arena.ints(node), Arena.index(node) + NEWEST, version);
    }

    byte[] key(int node) {
        int[] ints = arena.ints(node);
        int at = Arena.index(node);
        return Arrays.copyOfRange(
                arena.bytes(ints[at + CHUNK]), ints[at + OFFSET], ints[at + OFFSET] + ints[at + LENGTH]);
    }

    int compare(int node, byte[] key) {
        return compare(node, key, 0, key.length);
    }

    private int compare(int node, byte[] key, int from, int keyLength) {
        int[] ints = arena.ints(node);
        int at = Arena.index(node);
        byte[] bytes = arena.bytes(ints[at + CHUNK]);
        int offset = ints[at + OFFSET];
        return Arrays.compareUnsigned(bytes, offset, offset + ints[at + LENGTH], key, from, from + keyLength);
    }

    private static int hash(byte[] bytes, int offset, int length) {
        long hash = SEED + length;
        int i = 0;
        for (; i + Long.BYTES <= length; i += Long.BYTES) {
            hash = mix(hash ^ (long) WORDS.get(bytes, offset + i));
        }
        long tail = 0;
        for (; i < length; i++) {
            tail = tail << Byte.SIZE | (bytes[offset + i] & 0xFF);
        }
        return (int) mix(mix(hash ^ tail));
    }

    private static long mix(long value) {
        return Math.multiplyHigh(value, 0x9E3779B97F4A7C15L) ^ (value * 0x9E3779B97F4A7C15L);
    }
}
