package io.gangway.engine.buffer;

import io.gangway.engine.common.Deadline;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The layout of a write buffer's versions, and the walks over them. A version is whole before a releasing store makes
 * it its key's newest, and never changes.
 *
 * <pre>
 * version, in ints:  LSN less the base, node, value chunk, value offset (its top bit is set if the key has a
 *                    deadline), value length or below 0 for a delete,
 *                    the key's older version, the version applied before this one,
 *                    and unless it is the key's first: a jump to a still older version, and the length of that jump
 * </pre>
 *
 * <p>The jumps are those of a skew-binary random-access list. Each is set in constant time, and together they lead to
 * any older version in a logarithmic number of steps, so an old snapshot reads a hot key cheaply.
 */
final class Versions {
    /** The length of a delete. */
    static final int DELETE = -1;

    /** The length of a delete that removes an expired key. */
    static final int REMOVAL = -2;

    private static final int LSN = 0;
    private static final int NODE = 1;
    private static final int CHUNK = 2;
    private static final int OFFSET = 3;
    private static final int LENGTH = 4;
    private static final int OLDER = 5;
    private static final int BEFORE = 6;
    private static final int JUMP = 7;
    private static final int SPAN = 8;

    private static final int HAS_DEADLINE = Integer.MIN_VALUE;

    private final Arena arena;
    private final Nodes nodes;
    private final long baseLsn;
    private int last = Nodes.NONE;

    Versions(Arena arena, Nodes nodes, long baseLsn) {
        this.arena = arena;
        this.nodes = nodes;
        this.baseLsn = baseLsn;
    }

    /** Returns an LSN as nodes and versions hold it, or -1 if it comes before all of them. */
    int relative(long lsn) {
        return (int) Math.max(-1, Math.min(Nodes.UNBORN - 1, lsn - baseLsn));
    }

    /** Makes a value, or a delete if its length is negative, the newest version of a key. */
    void add(int node, long lsn, int chunk, int offset, int length, boolean hasDeadline) {
        int older = nodes.newest(node);
        int version = arena.allocate(older == Nodes.NONE ? JUMP : SPAN + 1);
        int[] ints = arena.ints(version);
        int at = Arena.index(version);
        ints[at + LSN] = Math.toIntExact(lsn - baseLsn);
        ints[at + NODE] = node;
        ints[at + CHUNK] = chunk;
        ints[at + OFFSET] = hasDeadline ? offset | HAS_DEADLINE : offset;
        ints[at + LENGTH] = length;
        ints[at + OLDER] = older;
        ints[at + BEFORE] = last;
        if (older != Nodes.NONE) {
            int span = span(older);
            boolean joins = span > 0 && span == span(field(older, JUMP));
            ints[at + JUMP] = joins ? field(field(older, JUMP), JUMP) : older;
            ints[at + SPAN] = joins ? 2 * span + 1 : 1;
        }
        nodes.setNewest(node, version);
        last = version;
    }

    private int span(int version) {
        return older(version) == Nodes.NONE ? 0 : field(version, SPAN);
    }

    /** Returns a key's newest version at or below an LSN, or {@link Nodes#NONE}. */
    int asOf(int node, long lsn) {
        int version = nodes.newest(node);
        while (version != Nodes.NONE && lsnOf(version) > lsn) {
            int older = older(version);
            version = older != Nodes.NONE && lsnOf(field(version, JUMP)) > lsn ? field(version, JUMP) : older;
        }
        return version;
    }

    /** Returns the version that was applied last. Only the writer may ask, or anybody once it has stopped. */
    int last() {
        return last;
    }

    /** Returns the version that was applied before another, whatever its key. */
    int before(int version) {
        return field(version, BEFORE);
    }

    /** Returns the version of the same key that another replaced. */
    int older(int version) {
        return field(version, OLDER);
    }

    int nodeOf(int version) {
        return field(version, NODE);
    }

    long lsnOf(int version) {
        return baseLsn + field(version, LSN);
    }

    /** Says whether there is such a version, and it is newer than an LSN. */
    boolean isAfter(int version, long lsn) {
        return version != Nodes.NONE && lsnOf(version) > lsn;
    }

    boolean isDelete(int version) {
        return field(version, LENGTH) < 0;
    }

    boolean isRemoval(int version) {
        return field(version, LENGTH) == REMOVAL;
    }

    /**
     * Says whether a transaction wrote a key after an LSN. The removal of an expired key does not count, and since two
     * removals never follow each other, one older version is enough to look at.
     */
    boolean isWrittenAfter(int node, long lsn) {
        int newest = nodes.newest(node);
        return isAfter(newest, lsn) && (!isRemoval(newest) || isAfter(older(newest), lsn));
    }

    int valueLength(int version) {
        return field(version, LENGTH);
    }

    /**
     * Returns a version's deadline. A record holds the deadline, the key and the value in a row, so it is found by
     * counting back from the value.
     */
    long deadline(int version) {
        if ((field(version, OFFSET) & HAS_DEADLINE) == 0) {
            return Deadline.NONE;
        }
        int keyOffset = offset(version) - nodes.length(nodeOf(version));
        return Deadline.read(arena.bytes(field(version, CHUNK)), keyOffset - Deadline.BYTES);
    }

    private int offset(int version) {
        return field(version, OFFSET) & ~HAS_DEADLINE;
    }

    byte[] copyValue(int version) {
        int offset = offset(version);
        return Arrays.copyOfRange(arena.bytes(field(version, CHUNK)), offset, offset + field(version, LENGTH));
    }

    /** Reads a byte of each end of a value, which brings it into the CPU's cache, and returns their sum. */
    int touchValue(int version) {
        byte[] chunk = arena.bytes(field(version, CHUNK));
        int before = offset(version) - 1;
        return chunk[before] + chunk[before + Math.max(0, field(version, LENGTH))];
    }

    ByteBuffer value(int version) {
        return ByteBuffer.wrap(arena.bytes(field(version, CHUNK)), offset(version), field(version, LENGTH));
    }

    private int field(int version, int field) {
        return arena.ints(version)[Arena.index(version) + field];
    }
}
