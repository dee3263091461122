package io.gangway.engine.batch;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.HeapCost;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.LayerSource;
import io.gangway.engine.common.MergedChanges;
import io.gangway.engine.common.Moment;
import io.gangway.engine.common.Sample;
import io.gangway.wal.core.Payload;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes to keys and to ranges, sorted and packed. It is what a transaction writes or reads, and then, unchanged, the
 * layer of a large commit or the claims of a large prepare. One thread at a time changes it; once that has ended, any
 * number may read it. It keeps no array of its callers' but that of {@link #indexOf}.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>Ranges never overlap, and are never empty.
 *   <li>The write of a key counts as newer than a range that holds the key.
 * </ol>
 */
public final class PackedBatch implements Footprint {
    private SortedWrites keys = SortedWrites.EMPTY;
    private SortedWrites ranges = SortedWrites.EMPTY;

    /** The encoded batch that this is an index of, if any. */
    private @Nullable ByteBuffer encoded;

    /** Indexes the well-formed {@link Batch} that remains in a heap buffer, which must never change. */
    public static PackedBatch indexOf(ByteBuffer batch) {
        PackedBatch packed = new PackedBatch();

        int keyChunk = packed.ownKeys().adopt(batch.array());
        int rangeChunk = packed.ownRanges().adopt(batch.array());
        Batch write = new Batch(batch);
        int timeBytes = write.position() - batch.arrayOffset() - batch.position();
        packed.encoded = batch.slice(batch.position() + timeBytes, batch.remaining() - timeBytes);
        for (int at = write.position(); write.next(); at = write.position()) {
            if (write.kind() != Batch.Kind.CLEAR) {
                packed.keys.putInPlace(keyChunk, at);
            } else if (!write.range().isEmpty() && packed.firstRangeIn(write.range()) == null) {
                packed.ranges.putInPlace(rangeChunk, at);
            } else {
                packed.addRange(write.range());
            }
        }
        return packed;
    }

    private SortedWrites ownKeys() {
        keys = keys == SortedWrites.EMPTY ? new SortedWrites() : keys;
        return keys;
    }

    private SortedWrites ownRanges() {
        ranges = ranges == SortedWrites.EMPTY ? new SortedWrites() : ranges;
        return ranges;
    }

    /** Sets a key's value, which may be {@link Layer#DELETED}. */
    public void put(byte[] key, byte[] value, long deadline) {
        ownKeys().put(keys.ceiling(key), Batch.kindOf(value), key, value, deadline);
    }

    /** Adds a key as a delete, unless it is there already. */
    public void addKey(byte[] key) {
        int position = keys.ceiling(key);
        if (!keys.holds(position, key)) {
            ownKeys().put(position, Batch.Kind.DELETE, key, Keys.EMPTY, Deadline.NONE);
        }
    }

    /** Adds a range, merged with those that it overlaps, and with those of its table that it touches. */
    public void addRange(KeyRange range) {
        KeyRange before = rangeAt(ranges.previous(ranges.ceiling(Keys.successor(range.lower()))));
        if (range.isEmpty() || (before != null && Keys.compare(range.upper(), before.upper()) <= 0)) {
            return;
        }
        byte[] lower = before != null && joins(before, range) ? before.lower() : range.lower();
        int position = ranges.ceiling(range.upper());
        KeyRange after = rangeAt(position);
        KeyRange last = after != null && joins(range, after) ? after : rangeAt(ranges.previous(position));
        KeyRange merged = new KeyRange(lower, last == null ? range.upper() : Keys.max(range.upper(), last.upper()));
        byte[] absorbedFrom = Keys.successor(lower);
        ownRanges().put(ranges.ceiling(lower), Batch.Kind.CLEAR, lower, merged.upper(), Deadline.NONE);
        ranges.remove(absorbedFrom, merged.upper());
    }

    private static boolean joins(KeyRange first, KeyRange second) {
        int order = Keys.compare(second.lower(), first.upper());
        return order < 0 || (order == 0 && Keys.table(first.lower()) == Keys.table(second.lower()));
    }

    /** Deletes a range, and with it the writes of its keys so far. */
    public void clear(KeyRange range) {
        addRange(range);
        keys.remove(range.lower(), range.upper());
    }

    /** Gives back the memory of what was replaced or removed. */
    public void tidy() {
        keys.tidy();
        ranges.tidy();
    }

    /** Returns a copy of a key's value, {@link Layer#DELETED}, {@link Layer#EXPIRED}, or null if it was not written. */
    public byte @Nullable [] get(byte[] key, Moment moment) {
        int position = keys.find(key);
        if (position == References.END) {
            return rangeAround(key) == null ? null : Layer.DELETED;
        }
        Write write = keys.get(position);
        if (Deadline.isPast(write.deadline(), moment)) {
            return Layer.EXPIRED;
        }
        return write.isDelete() ? Layer.DELETED : write.value();
    }

    /** Returns a time that no deadline here is before. */
    public long earliestDeadline() {
        return keys.earliestDeadline();
    }

    /** Gives the keys that have a deadline up to a time, each with that deadline. */
    public void forEachDeadline(long through, ObjLongConsumer<byte[]> action) {
        if (earliestDeadline() <= through) {
            for (Write write : keys.as(Function.identity())) {
                if (write.deadline() <= through) {
                    action.accept(write.key(), write.deadline());
                }
            }
        }
    }

    /** Gives a sample of the puts in a range. */
    public void sample(KeyRange range, Sample sample) {
        int start = keys.ceiling(range.lower());
        int count = keys.distance(start, keys.ceiling(range.upper()));
        int stride = count / Sample.ENTRIES + 1;
        for (int i = 0, at = start; i < count; i += stride, at = keys.skip(at, stride)) {
            Write write = keys.get(at);
            if (!write.isDelete()) {
                sample.add(write.key(), write.valueLength(), write.deadline(), Math.min(stride, count - i));
            }
        }
    }

    /** Returns the writes that a change of a range could touch: those of its keys, and the ranges that it meets. */
    public Image imageOf(KeyRange range, boolean withRanges) {
        List<Write> writes = new ArrayList<>();
        for (int at = keys.ceiling(range.lower()); keys.isBelow(at, range.upper()); at = keys.next(at)) {
            writes.add(keys.get(at));
        }
        KeyRange rangesIn = new KeyRange(range.lower(), range.lower());
        if (withRanges) {
            KeyRange before = rangeAt(ranges.previous(ranges.ceiling(range.lower())));
            rangesIn = new KeyRange(before == null ? range.lower() : before.lower(), Keys.successor(range.upper()));
        }
        for (int at = ranges.ceiling(rangesIn.lower()); ranges.isBelow(at, rangesIn.upper()); at = ranges.next(at)) {
            writes.add(ranges.get(at));
        }
        return Image.of(range, rangesIn, writes);
    }

    /** Takes back the change that an image was made for. All later ones must have been taken back. */
    public void restore(Image image) {
        keys.remove(image.keysIn().lower(), image.keysIn().upper());
        ranges.remove(image.rangesIn().lower(), image.rangesIn().upper());
        for (Batch write = new Batch(image.writes()); write.next(); ) {
            SortedWrites target = write.kind() == Batch.Kind.CLEAR ? ownRanges() : ownKeys();
            target.put(target.ceiling(write.key()), write.kind(), write.key(), write.value(), write.deadline());
        }
    }

    @Nullable
    KeyRange rangeAround(byte[] key) {
        KeyRange floor = ranges.count() == 0 ? null : rangeAt(ranges.previous(ranges.ceiling(Keys.successor(key))));
        return floor != null && floor.contains(key) ? floor : null;
    }

    private @Nullable KeyRange rangeAt(int position) {
        return position == References.END ? null : ranges.get(position).range();
    }

    private byte @Nullable [] firstRangeIn(KeyRange range) {
        if (rangeAround(range.lower()) != null) {
            return range.lower();
        }
        return firstOf(ranges, range);
    }

    private static byte @Nullable [] firstOf(SortedWrites writes, KeyRange range) {
        int position = writes.ceiling(range.lower());
        return writes.isBelow(position, range.upper()) ? writes.get(position).key() : null;
    }

    @Override
    public byte @Nullable [] firstIn(KeyRange range) {
        byte[] key = firstOf(keys, range);
        byte[] cleared = range.isEmpty() ? null : firstRangeIn(range);
        return key == null ? cleared : cleared == null ? key : Keys.min(key, cleared);
    }

    @Override
    public boolean covers(byte[] key) {
        return keys.find(key) != References.END || rangeAround(key) != null;
    }

    /** Returns how many keys and ranges start in a range, counting no further than a limit. */
    public int countIn(KeyRange range, int limit) {
        int count = 0;
        for (SortedWrites writes : List.of(keys, ranges)) {
            for (int at = writes.ceiling(range.lower()); count < limit && writes.isBelow(at, range.upper()); count++) {
                at = writes.next(at);
            }
        }
        return count;
    }

    /** Returns the {@link #userBytes} of the keys in a range. */
    public long userBytesIn(KeyRange range) {
        long bytes = 0;
        for (int at = keys.ceiling(range.lower()); keys.isBelow(at, range.upper()); at = keys.next(at)) {
            bytes += keys.get(at).userBytes();
        }
        return bytes;
    }

    /** Returns the writes in a range. After a change the source keeps its entry, but must seek before it moves. */
    public LayerSource scan(KeyRange range, Direction direction) {
        return new PackedSource(this, keys, direction.end(range), direction);
    }

    /** Returns the net changes from a key on. */
    public Changes changesFrom(byte[] key) {
        KeyRange around = rangeAround(key);
        byte[] from = around == null ? key : around.lower();
        Changes puts = new PackedChanges(keys, keys.ceiling(key), key);
        return ranges.count() == 0
                ? puts
                : new MergedChanges(puts, new PackedChanges(ranges, ranges.ceiling(from), key));
    }

    /** Returns the writes to logged tables, or all of an indexed batch, and then some more bytes, without a copy. */
    public Payload payload(byte[] tail) {
        List<Iterable<ByteBuffer>> parts = encoded == null
                ? List.of(ranges.as(Write::logged), keys.as(Write::logged), List.of(ByteBuffer.wrap(tail)))
                : List.of(List.of(encoded.duplicate(), ByteBuffer.wrap(tail)));
        return new GatheredPayload(Math.toIntExact(loggedBytes() + tail.length), parts.iterator());
    }

    /** Encodes the writes to the logged tables, or those to the unlogged ones, into a heap buffer. */
    public void encode(boolean unlogged, ByteBuffer target) {
        int start = target.arrayOffset() + target.position();
        int end = keys.copyTo(unlogged, target.array(), ranges.copyTo(unlogged, target.array(), start));
        target.position(end - target.arrayOffset());
    }

    /** As {@link #encode}, into an array of their size. */
    public byte[] encoded(boolean unlogged) {
        long bytes = unlogged ? unloggedBytes() : loggedBytes();
        if (bytes == 0) {
            return Keys.EMPTY;
        }
        ByteBuffer batch = Batch.allocate(bytes);
        encode(unlogged, batch);
        return batch.array();
    }

    @Override
    public long size() {
        return (long) keys.count() + ranges.count();
    }

    public int keyCount() {
        return keys.count();
    }

    public int rangeCount() {
        return ranges.count();
    }

    @Override
    public Iterable<byte[]> keys() {
        return keys.as(Write::key);
    }

    @Override
    public Iterable<KeyRange> ranges() {
        return ranges.as(Write::range);
    }

    public long loggedBytes() {
        return encoded != null ? encoded.remaining() : keys.loggedBytes() + ranges.loggedBytes();
    }

    public long unloggedBytes() {
        return encoded != null ? 0 : keys.unloggedBytes() + ranges.unloggedBytes();
    }

    /** Returns the size of the keys without their tables' ids, and of the values. */
    public long userBytes() {
        return keys.userBytes() + ranges.userBytes();
    }

    public long heapBytes() {
        return indexBytes() + (encoded == null ? 0 : HeapCost.ofArray(encoded.array().length));
    }

    /** Returns the memory without the array of an indexed batch. */
    public long indexBytes() {
        return keys.heapBytes() + ranges.heapBytes();
    }
}
