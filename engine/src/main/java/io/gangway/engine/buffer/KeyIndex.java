package io.gangway.engine.buffer;

import io.gangway.engine.common.HeapCost;
import io.gangway.engine.common.Keys;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.security.SecureRandom;

/**
 * Finds a write buffer's node by its key, in a hash table. One thread at a time adds; any number read without locks.
 * Nothing is removed.
 */
final class KeyIndex {
    private static final VarHandle SLOTS = MethodHandles.arrayElementVarHandle(long[].class);

    /** Secret, so that keys cannot be chosen to collide. */
    private static final long SEED = new SecureRandom().nextLong();

    private final Arena arena;
    private final Nodes nodes;
    private final KeyOrder order;
    private final Spare<long[]> nextSlots = new Spare<>(long[]::new, Long.BYTES);

    /** Open addressing, at most half full; a slot is a hash and a node. */
    private volatile long[] slots;

    private int count;

    KeyIndex(Arena arena, Nodes nodes, KeyOrder order, int expectedKeys) {
        this.arena = arena;
        this.nodes = nodes;
        this.order = order;
        slots = new long[Integer.highestOneBit(Math.max(16, Math.min(1 << 22, expectedKeys))) * 4];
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
                    || ((int) (slot >>> Integer.SIZE) == hash && nodes.matches((int) slot, bytes, offset, length))) {
                return (int) slot;
            }
        }
    }

    /** Returns the node of a key that lies in the arena, adding one without versions if there is none. */
    int findOrAdd(int chunk, int offset, int length, int birth) {
        byte[] bytes = arena.bytes(chunk);
        int hash = hash(bytes, offset, length);
        int node = find(bytes, offset, length, hash);
        if (node != Nodes.NONE) {
            return node;
        }
        int height = Math.min(Nodes.MAX_HEIGHT, 1 + Integer.numberOfLeadingZeros(hash) / 2);
        node = nodes.create(chunk, offset, length, height, birth);
        order.add(node);
        reserve(1);
        count++;
        insert(slots, (long) hash << Integer.SIZE | node);
        return node;
    }

    /** Makes room for more keys. */
    void reserve(int more) {
        while (count + more > slots.length / 2) {
            grow();
        }
        if (count > slots.length / 2 - slots.length / 256) {
            nextSlots.ask(slots.length * 2);
        }
    }

    /** Allocates the larger table, if it will soon be needed. Any thread may call it. */
    void provide() {
        nextSlots.provide();
    }

    long heapBytes() {
        return HeapCost.ofArray((long) Long.BYTES * slots.length) + nextSlots.heapBytes();
    }

    private void grow() {
        long[] larger = nextSlots.take(slots.length * 2);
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

    private static int hash(byte[] bytes, int offset, int length) {
        long hash = SEED + length;
        for (int at = offset, end = offset + length; at < end; at += Integer.BYTES) {
            hash = mix(hash ^ Keys.word(bytes, at, end));
        }
        return (int) mix(hash);
    }

    private static long mix(long value) {
        return Math.multiplyHigh(value, 0x9E3779B97F4A7C15L) ^ (value * 0x9E3779B97F4A7C15L);
    }
}
