package io.gangway.engine.buffer;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.LayerSource;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Sample;
import io.gangway.engine.record.StoreRecord;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Small commits, with every version. One thread at a time applies records and checks for changes, under the commit
 * lock; any number read without it, each as of an LSN that is fully applied. Only a scan can wait, for its keys to be
 * put in order.
 *
 * <p>This is multi-version concurrency control (MVCC): a write adds a version and changes none, and a reader takes the
 * newest version at or below its LSN. Records are applied in the order of their LSNs, so each key's {@link Versions}
 * are linked newest first, and so are all versions together, which lets a check for conflicts stop at the snapshot's
 * LSN.
 */
public final class WriteBuffer implements Buffer {
    /** What a key's node and its version take in the arena, on average, with some to spare. */
    private static final int INTS_PER_KEY = 20;

    private final Arena arena;
    private final Nodes nodes;
    private final Versions versions;
    private final KeyOrder order;
    private final KeyIndex keys;
    private final ChangeFinder finder;
    private final ConcurrentNavigableMap<Long, ClearedRanges> clearedAt = new ConcurrentSkipListMap<>();
    private ClearedRanges cleared = ClearedRanges.NONE;
    private long clearBytes;

    /** Every node in key order, once a checkpoint has asked. */
    private int[] sorted = new int[0];

    private volatile boolean hasClears;
    private volatile long earliestDeadline = Deadline.NONE;
    private volatile int lastWithDeadline = Nodes.NONE;
    private volatile long lastLsn;
    private volatile long bytes;
    private volatile long heapBytes;

    /** Makes a buffer for records from an LSN on, sized like the one before it, if there was one. */
    public WriteBuffer(long baseLsn, @Nullable WriteBuffer before) {
        this(baseLsn, before, before == null ? 0 : before.bytes(), before == null ? 0 : before.keys.count());
    }

    private WriteBuffer(long baseLsn, @Nullable WriteBuffer before, long expectedBytes, int expectedKeys) {
        arena = new Arena(expectedBytes);
        nodes = new Nodes(arena);
        versions = new Versions(arena, nodes, baseLsn);
        order = new KeyOrder(nodes, before == null ? null : before.order);
        keys = new KeyIndex(arena, nodes, order, expectedKeys);
        finder = new ChangeFinder(nodes, versions, keys, order);
        heapBytes = arena.heapBytes() + keys.heapBytes();
    }

    /** Returns a buffer to follow this one, which starts small. */
    public WriteBuffer smallSuccessor(long baseLsn) {
        return new WriteBuffer(baseLsn, this, 0, 0);
    }

    /** Allocates the large arrays that a record will need, while a lack of memory can still fail it cleanly. */
    public void reserve(StoreRecord record) {
        arena.reserve(record.logged().length, record.keyCount() * INTS_PER_KEY);
        keys.reserve(record.keyCount());
    }

    /** Allocates the large arrays that later records will need. Any thread may call it, without a lock. */
    public void provide() {
        arena.provide();
        keys.provide();
    }

    /** Applies a {@link Batch}, which must never change again. */
    public void apply(long lsn, byte[] record) {
        write(lsn, record, Versions.DELETE);
    }

    /** As {@link #apply}, for the deletes of keys that have expired. */
    public void applyRemoval(long lsn, byte[] record) {
        write(lsn, record, Versions.REMOVAL);
    }

    private void write(long lsn, byte[] record, int deleteLength) {
        if (record.length == 0) {
            return;
        }
        int chunk = arena.store(record);
        int start = arena.storedOffset();
        for (Batch batch = new Batch(record); batch.next(); ) {
            if (batch.kind() == Batch.Kind.CLEAR) {
                clear(batch.range(), lsn);
            } else {
                int length = batch.kind() == Batch.Kind.PUT ? batch.valueLength() : deleteLength;
                int node = keys.findOrAdd(chunk, start + batch.keyOffset(), batch.keyLength(), versions.relative(lsn));
                versions.add(
                        node,
                        lsn,
                        chunk,
                        start + batch.keyOffset() + batch.keyLength(),
                        length,
                        batch.deadline() != Deadline.NONE);
                if (batch.deadline() != Deadline.NONE) {
                    earliestDeadline = Math.min(earliestDeadline, batch.deadline());
                    lastWithDeadline = versions.last();
                }
            }
        }
        lastLsn = lsn;
        // The hash table is counted by its keys, so that one sized in advance does not make a new buffer look full.
        bytes = arena.usedBytes() + 3L * Long.BYTES * keys.count() + clearBytes;
        long allocated = arena.heapBytes() + keys.heapBytes() + clearBytes;
        if (allocated != heapBytes) {
            heapBytes = allocated;
        }
    }

    private void clear(KeyRange range, long lsn) {
        if (!range.isEmpty()) {
            cleared = cleared.with(range, lsn);
            clearedAt.put(lsn, cleared);
            finder.noteClear(range, lsn);
            hasClears = true;
            clearBytes += StoreRecord.CLEAR_BYTES + range.lower().length + range.upper().length;
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key, long lsn, Moment moment) {
        if (isEmpty()) {
            return null;
        }
        int node = keys.find(key);
        int version = node == Nodes.NONE ? Nodes.NONE : versions.asOf(node, lsn);
        long clearedLsn = clearedAsOf(lsn).lsnAt(key);
        if (version == Nodes.NONE || versions.lsnOf(version) < clearedLsn) {
            return clearedLsn == 0 ? null : DELETED;
        }
        if (Deadline.isPast(versions.deadline(version), moment)) {
            return EXPIRED;
        }
        return versions.isDelete(version) ? DELETED : versions.copyValue(version);
    }

    @Override
    public void sample(KeyRange range, long lsn, Sample sample) {
        if (!mayChange(range)) {
            return;
        }
        ClearedRanges clears = clearedAsOf(lsn);
        order.of(range).sample(range, 4 * Sample.ENTRIES, (node, weight) -> {
            int version = versions.asOf(node, lsn);
            byte[] key = nodes.key(node);
            if (version != Nodes.NONE && !versions.isDelete(version) && versions.lsnOf(version) >= clears.lsnAt(key)) {
                sample.add(key, versions.valueLength(version), versions.deadline(version), weight);
            }
        });
    }

    @Override
    public void forEachDeadline(long through, ObjLongConsumer<byte[]> action) {
        int last = earliestDeadline <= through ? lastWithDeadline : Nodes.NONE;
        for (int version = last; version != Nodes.NONE; version = versions.before(version)) {
            int node = versions.nodeOf(version);
            if (versions.deadline(version) <= through && nodes.newest(node) == version) {
                action.accept(nodes.key(node), versions.deadline(version));
            }
        }
    }

    @Override
    public boolean mayChange(KeyRange range) {
        return !isEmpty() && (hasClears || order.mayHold(range));
    }

    @Override
    public LayerSource scan(KeyRange range, Direction direction, long lsn) {
        return new BufferSource(
                versions, nodes, order.of(range), clearedAsOf(lsn), direction.end(range), direction, lsn);
    }

    @Override
    public Changes changesFrom(byte[] key) {
        if (sorted.length != keys.count()) {
            int[] all = new int[keys.count()];
            for (int version = versions.last(), left = all.length; left > 0; version = versions.before(version)) {
                if (versions.older(version) == Nodes.NONE) {
                    all[--left] = versions.nodeOf(version);
                }
            }
            NodeSort.sort(nodes, all);
            sorted = all;
        }
        return new BufferChanges(versions, nodes, sorted, cleared, key);
    }

    @Override
    public byte @Nullable [] firstChanged(Footprint footprint, long lsn) {
        return lastLsn <= lsn ? null : finder.firstChanged(footprint, lsn, cleared);
    }

    @Override
    public boolean mayHavePutSince(KeyRange range, long lsn) {
        return finder.writtenSince(range, lsn, false) != null;
    }

    @Override
    public int countIn(KeyRange range, int limit) {
        int count = order.countInOrder(range, limit);
        for (KeyRange clear = cleared.from(range.lower());
                count < limit && clear != null && Keys.compare(clear.lower(), range.upper()) < 0;
                clear = cleared.from(clear.upper())) {
            count++;
        }
        return count;
    }

    /** Says whether a scan of a range would find its keys in order. */
    boolean isOrdered(KeyRange range) {
        return order.ifComplete(range) != null;
    }

    public boolean isEmpty() {
        return bytes == 0;
    }

    /** Returns how much of its memory is in use. */
    public long bytes() {
        return bytes;
    }

    @Override
    public long heapBytes() {
        return heapBytes;
    }

    @Override
    public long lastLsn() {
        return lastLsn;
    }

    @Override
    public int keyCount() {
        return keys.count();
    }

    private ClearedRanges clearedAsOf(long lsn) {
        Map.Entry<Long, ClearedRanges> entry = hasClears ? clearedAt.floorEntry(lsn) : null;
        return entry == null ? ClearedRanges.NONE : entry.getValue();
    }
}
