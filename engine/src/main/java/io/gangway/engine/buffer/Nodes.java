package io.gangway.engine.buffer;

import io.gangway.engine.common.Keys;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * The layout of a write buffer's nodes, one for each key. A node is whole before a releasing store makes it reachable,
 * and then only its newest version, its links and their births change.
 *
 * <pre>
 * node, in ints:  key chunk, key offset, height and key length (16 bits each), newest version, head (three),
 *                 and for each level of its height a link and a birth
 * </pre>
 *
 * <p>The head is the key's first twelve bytes, padded with zeros, which decide most comparisons without a cache miss. A
 * birth is the LSN, less the buffer's base, of a key's first version. At the lowest level it is the node's own, and at
 * the others the earliest among the nodes that the link passes over.
 */
final class Nodes {
    /** No node and no version. The address belongs to a node without a key, which comes before all others. */
    static final int NONE = 0;

    static final int MAX_HEIGHT = 14;

    /** The birth of a link that passes over nothing. */
    static final int UNBORN = Integer.MAX_VALUE;

    private static final int CHUNK = 0;
    private static final int OFFSET = 1;
    private static final int SIZES = 2;
    private static final int NEWEST = 3;
    private static final int HEAD = 4;
    private static final int LINKS = 7;
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);

    private final Arena arena;

    Nodes(Arena arena) {
        this.arena = arena;
        arena.allocate(LINKS + 2 * MAX_HEIGHT);
        arena.ints(NONE)[SIZES] = MAX_HEIGHT << Character.SIZE;
        for (int level = 1; level < MAX_HEIGHT; level++) {
            setBirth(NONE, level, UNBORN);
        }
    }

    /** Returns a new node, without versions or links, for a key that lies in the arena. */
    int create(int chunk, int offset, int length, int height, int birth) {
        int node = arena.allocate(LINKS + 2 * height);
        int[] ints = arena.ints(node);
        int at = Arena.index(node);
        ints[at + CHUNK] = chunk;
        ints[at + OFFSET] = offset;
        ints[at + LINKS + 1] = birth;
        ints[at + SIZES] = height << Character.SIZE | length;
        byte[] bytes = arena.bytes(chunk);
        for (int i = 0; i < LINKS - HEAD; i++) {
            ints[at + HEAD + i] = Keys.word(bytes, offset + i * Integer.BYTES, offset + length);
        }
        return node;
    }

    /** Returns four bytes of a node's key, from a multiple of four on. */
    int word(int node, int depth) {
        return depth < (LINKS - HEAD) * Integer.BYTES
                ? field(node, HEAD + depth / Integer.BYTES)
                : Keys.word(bytes(node), offset(node) + depth, offset(node) + length(node));
    }

    /** Returns the array that a node's key lies in. */
    byte[] bytes(int node) {
        return arena.bytes(field(node, CHUNK));
    }

    int offset(int node) {
        return field(node, OFFSET);
    }

    int length(int node) {
        return (char) field(node, SIZES);
    }

    int height(int node) {
        return field(node, SIZES) >>> Character.SIZE;
    }

    byte[] key(int node) {
        return Arrays.copyOfRange(bytes(node), offset(node), offset(node) + length(node));
    }

    int compare(int node, int other) {
        return compare(node, bytes(other), offset(other), length(other));
    }

    /** Says whether a node's key is the one in a part of an array. */
    boolean matches(int node, byte[] key, int from, int keyLength) {
        return Arrays.equals(bytes(node), offset(node), offset(node) + length(node), key, from, from + keyLength);
    }

    int compare(int node, byte[] key) {
        return compare(node, key, 0, key.length);
    }

    /** Compares a node's key with the one in a part of an array. */
    int compare(int node, byte[] key, int from, int keyLength) {
        int[] ints = arena.ints(node);
        int at = Arena.index(node);
        for (int i = 0; i < LINKS - HEAD; i++) {
            int theirs = Keys.word(key, from + i * Integer.BYTES, from + keyLength);
            if (ints[at + HEAD + i] != theirs) {
                return Integer.compareUnsigned(ints[at + HEAD + i], theirs);
            }
        }
        int offset = ints[at + OFFSET];
        return Arrays.compareUnsigned(
                arena.bytes(ints[at + CHUNK]), offset, offset + (char) ints[at + SIZES], key, from, from + keyLength);
    }

    int link(int node, int level) {
        return (int) INTS.getAcquire(arena.ints(node), Arena.index(node) + LINKS + 2 * level);
    }

    int birth(int node, int level) {
        return (int) INTS.getAcquire(arena.ints(node), Arena.index(node) + LINKS + 2 * level + 1);
    }

    void setBirth(int node, int level, int birth) {
        INTS.setRelease(arena.ints(node), Arena.index(node) + LINKS + 2 * level + 1, birth);
    }

    void setLink(int node, int level, int target) {
        INTS.setRelease(arena.ints(node), Arena.index(node) + LINKS + 2 * level, target);
    }

    int newest(int node) {
        return (int) INTS.getAcquire(arena.ints(node), Arena.index(node) + NEWEST);
    }

    void setNewest(int node, int version) {
        INTS.setRelease(arena.ints(node), Arena.index(node) + NEWEST, version);
    }

    private int field(int node, int field) {
        return arena.ints(node)[Arena.index(node) + field];
    }
}
