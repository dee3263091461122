package io.gangway.engine.buffer;

import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.LayerSource;
import io.gangway.engine.record.Batch;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * The commits since a checkpoint began, with every version. One thread at a time applies records and checks for
 * changes, under the commit lock; any number read without it, each as of an LSN that is fully applied. Only a scan can
 * wait, for its keys to be put in order.
 *
 * <p>This is multi-version concurrency control (MVCC): a write adds a version and changes none, and a reader takes the
 * newest version at or below its LSN. Records are applied in the order of their LSNs, so each key's versions are linked
 * newest first, and so are all versions together, which lets a check for conflicts stop at the snapshot's LSN.
 *
 * <pre>
 * version, in ints:  LSN less the base, node, value chunk, value offset, value length or -1 for a delete,
 *                    the key's older version, the version applied before this one
 * </pre>
 */
public final class WriteBuffer implements Layer {
    private static final int LSN = 0;
    private static final int NODE = 1;
    private static final int CHUNK = 2;
    private static final int OFFSET = 3;
    private static final int LENGTH = 4;
    private static final int OLDER = 5;
    private static final int BEFORE = 6;
    private static final int VERSION_INTS = 7;

    /** About what the boundaries that one range delete copies take. */
    private static final int CLEAR_BYTES = 1536;

    /** About how many versions can be looked at in the time that it takes to put one key in order. */
    private static final long STEPS_PER_SORTED_KEY = 8;

    private final long baseLsn;
    private final Arena arena;
    private final Nodes nodes;
    private final KeyOrder order;
    private final KeyIndex keys;
    private final ConcurrentNavigableMap<Long, ClearedRanges> clearedAt = new ConcurrentSkipListMap<>();
    private ClearedRanges cleared = ClearedRanges.NONE;
    private int lastVersion = Nodes.NONE;
    private long clearBytes;
    private long unorderedSteps;

    /** Every node in key order, once a checkpoint has asked. */
    private int[] sorted = new int[0];

    private volatile boolean hasClears;
    private volatile long lastLsn;
    private volatile long bytes;

    /** Makes a buffer for records from an LSN on, sized like the one before it, if there was one. */
    public WriteBuffer(long baseLsn, @Nullable WriteBuffer before) {
        this.baseLsn = baseLsn;
        this.arena = new Arena(before == null ? 0 : before.bytes());
        this.nodes = new Nodes(arena);
        this.order = new KeyOrder(nodes, before == null ? null : before.order);
        this.keys = new KeyIndex(arena, nodes, order, before == null ? 0 : before.keys.count());
    }

    /** Applies a {@link Batch}, which must never change again. */
    public void apply(long lsn, byte[] record) {
        if (record.length == 0) {
            return;
        }
        int chunk = arena.store(record);
        int start = arena.storedOffset();
        for (Batch batch = new Batch(record); batch.next(); ) {
            if (batch.kind() == Batch.Kind.CLEAR) {
                clear(batch.range(), lsn);
            } else {
                int length = batch.kind() == Batch.Kind.PUT ? batch.valueLength() : -1;
                int node = keys.findOrAdd(chunk, start + batch.keyOffset(), batch.keyLength());
                addVersion(node, lsn, chunk, start + batch.keyOffset() + batch.keyLength(), length);
            }
        }
        lastLsn = lsn;
        // The hash table is counted by its keys, so that one sized in advance does not make a new buffer look full.
        bytes = arena.usedBytes() + 3L * Long.BYTES * keys.count() + clearBytes;
    }

    private void clear(KeyRange range, long lsn) {
        if (!range.isEmpty()) {
            cleared = cleared.with(range, lsn);
            clearedAt.put(lsn, cleared);
            hasClears = true;
            clearBytes += CLEAR_BYTES + range.lower().length + range.upper().length;
        }
    }

    private void addVersion(int node, long lsn, int chunk, int offset, int length) {
        int version = arena.allocate(VERSION_INTS);
        int[] ints = arena.ints(version);
        int at = Arena.index(version);
        ints[at + LSN] = Math.toIntExact(lsn - baseLsn);
        ints[at + NODE] = node;
        ints[at + CHUNK] = chunk;
        ints[at + OFFSET] = offset;
        ints[at + LENGTH] = length;
        ints[at + OLDER] = nodes.newest(node);
        ints[at + BEFORE] = lastVersion;
        nodes.setNewest(node, version);
        lastVersion = version;
    }

    @Override
    public byte @Nullable [] get(byte[] key, long lsn) {
        if (isEmpty()) {
            return null;
        }
        int node = keys.find(key);
        int version = node == Nodes.NONE ? Nodes.NONE : versionAt(node, lsn);
        long clearedLsn = clearedAsOf(lsn).lsnAt(key);
        if (version == Nodes.NONE || lsnOf(version) < clearedLsn) {
            return clearedLsn == 0 ? null : DELETED;
        }
        return isDelete(version) ? DELETED : copyValue(version);
    }

    @Override
    public boolean mayChange(KeyRange range) {
        return !isEmpty() && (hasClears || order.mayHold(range));
    }

    @Override
    public LayerSource scan(KeyRange range, Direction direction, long lsn) {
        return new BufferSource(this, nodes, order.of(range), clearedAsOf(lsn), direction.end(range), direction, lsn);
    }

    /** Returns the net changes from a key on. The buffer must be frozen. */
    public BufferChanges changesFrom(byte[] key) {
        if (sorted.length != keys.count()) {
            int[] all = new int[keys.count()];
            for (int version = lastVersion, left = all.length; left > 0; version = field(version, BEFORE)) {
                if (field(version, OLDER) == Nodes.NONE) {
                    all[--left] = field(version, NODE);
                }
            }
            NodeSort.sort(nodes, all);
            sorted = all;
        }
        return new BufferChanges(this, nodes, sorted, cleared, key);
    }

    /** Says whether a key was written after an LSN. */
    public boolean changedSince(byte[] key, long lsn) {
        int node = keys.find(key);
        return (node != Nodes.NONE && lsnOf(nodes.newest(node)) > lsn) || cleared.lsnAt(key) > lsn;
    }

    /** Says whether a range delete after an LSN overlaps a range. */
    public boolean clearedSince(KeyRange range, long lsn) {
        return cleared.overlapsSince(range, lsn);
    }

    /**
     * Returns a key in a range that was put, or also deleted, after an LSN. It walks the range and the newer versions
     * in step, and so costs as much as the shorter of the two. Sorting would hold up every commit, so where the keys
     * are not in order it walks only the versions, until that has cost as much as a sort.
     */
    public byte @Nullable [] writtenSince(KeyRange range, long lsn, boolean deletesCount) {
        if (lastLsn <= lsn || !order.mayHold(range)) {
            return null;
        }
        SkipList list = order.ifComplete(range);
        if (list == null && unorderedSteps > STEPS_PER_SORTED_KEY * keys.count()) {
            unorderedSteps = 0;
            list = order.of(range);
        }
        int node = list == null ? Nodes.NONE : list.ceiling(range.lower());
        for (int v = lastVersion; v != Nodes.NONE && lsnOf(v) > lsn; v = field(v, BEFORE)) {
            if (list == null) {
                unorderedSteps++;
            } else if (node == Nodes.NONE || nodes.compare(node, range.upper()) >= 0) {
                return null;
            } else if (hasVersionSince(node, lsn, deletesCount)) {
                return nodes.key(node);
            } else {
                node = list.next(node);
            }
            int written = field(v, NODE);
            if ((deletesCount || !isDelete(v))
                    && nodes.compare(written, range.lower()) >= 0
                    && nodes.compare(written, range.upper()) < 0) {
                return nodes.key(written);
            }
        }
        return null;
    }

    /** Says whether a scan of a range would find its keys in order. */
    boolean isOrdered(KeyRange range) {
        return order.ifComplete(range) != null;
    }

    private boolean hasVersionSince(int node, long lsn, boolean deletesCount) {
        for (int v = nodes.newest(node); v != Nodes.NONE && lsnOf(v) > lsn; v = field(v, OLDER)) {
            if (deletesCount || !isDelete(v)) {
                return true;
            }
        }
        return false;
    }

    public boolean isEmpty() {
        return bytes == 0;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    /** Returns the LSN of the last record with writes, or 0. */
    public long lastLsn() {
        return lastLsn;
    }

    public int keyCount() {
        return keys.count();
    }

    int versionAt(int node, long lsn) {
        int version = nodes.newest(node);
        while (version != Nodes.NONE && lsnOf(version) > lsn) {
            version = field(version, OLDER);
        }
        return version;
    }

    long lsnOf(int version) {
        return baseLsn + field(version, LSN);
    }

    boolean isDelete(int version) {
        return field(version, LENGTH) < 0;
    }

    byte[] copyValue(int version) {
        int offset = field(version, OFFSET);
        return Arrays.copyOfRange(arena.bytes(field(version, CHUNK)), offset, offset + field(version, LENGTH));
    }

    /** Reads a byte of each end of a value, which brings it into the CPU's cache, and returns their sum. */
    int touchValue(int version) {
        byte[] chunk = arena.bytes(field(version, CHUNK));
        int before = field(version, OFFSET) - 1;
        return chunk[before] + chunk[before + Math.max(0, field(version, LENGTH))];
    }

    ByteBuffer value(int version) {
        return ByteBuffer.wrap(arena.bytes(field(version, CHUNK)), field(version, OFFSET), field(version, LENGTH));
    }

    private ClearedRanges clearedAsOf(long lsn) {
        Map.Entry<Long, ClearedRanges> entry = hasClears ? clearedAt.floorEntry(lsn) : null;
        return entry == null ? ClearedRanges.NONE : entry.getValue();
    }

    private int field(int version, int field) {
        return arena.ints(version)[Arena.index(version) + field];
    }
}
