package io.gangway.engine.batch;

import io.gangway.engine.common.Deadline;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/**
 * Writes in the order of their keys, one for each, encoded as in a {@link Batch}. One thread at a time changes it; once
 * that has ended, any number may read it. Positions are those of {@link References}.
 *
 * <p>Beyond its key and its value, a write costs a header of up to 7 bytes, 8 more for a deadline, and 8 to 16 bytes of
 * index.
 */
final class SortedWrites {
    /** Stands in until there is a write, and is never changed. */
    static final SortedWrites EMPTY = new SortedWrites();

    private final Chunks chunks = new Chunks();
    private final References index = new References();
    private long loggedBytes;
    private long unloggedBytes;
    private long userBytes;
    private long earliestDeadline = Deadline.NONE;

    int count() {
        return index.count();
    }

    int first() {
        return index.first();
    }

    int next(int position) {
        return index.next(position);
    }

    int previous(int position) {
        return index.previous(position);
    }

    int distance(int from, int to) {
        return index.rank(to) - index.rank(from);
    }

    int skip(int position, int count) {
        return index.skip(position, count);
    }

    /** Returns the position of the first key at or after a bound. */
    int ceiling(byte[] bound) {
        return ceiling(bound, 0, bound.length);
    }

    private int ceiling(byte[] bound, int from, int to) {
        // Keys often come in order, and are then all beyond the last.
        if (count() == 0 || compare(previous(References.END), bound, from, to) < 0) {
            return References.END;
        }
        int leaf = 0;
        for (int high = index.leafCount() - 1; leaf < high; ) {
            int middle = (leaf + high) >>> 1;
            if (compare(References.position(middle, index.sizeOf(middle) - 1), bound, from, to) < 0) {
                leaf = middle + 1;
            } else {
                high = middle;
            }
        }
        int low = References.position(leaf, 0);
        for (int high = References.position(leaf, index.sizeOf(leaf) - 1); low < high; ) {
            int middle = (low + high) >>> 1;
            if (compare(middle, bound, from, to) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Returns the position of a key, or {@link References#END}. */
    int find(byte[] key) {
        int position = ceiling(key);
        return holds(position, key) ? position : References.END;
    }

    boolean holds(int position, byte[] key) {
        return position != References.END && compare(position, key, 0, key.length) == 0;
    }

    /** Says whether there is a key at a position, and it lies before a bound. */
    boolean isBelow(int position, byte[] bound) {
        return position != References.END && compare(position, bound, 0, bound.length) < 0;
    }

    private int compare(int position, byte[] key, int from, int to) {
        long reference = index.get(position);
        byte[] bytes = chunks.array(reference);
        int at = Chunks.offset(reference);
        return Arrays.compareUnsigned(bytes, Batch.keyOffset(bytes, at), Batch.valueOffset(bytes, at), key, from, to);
    }

    /** Returns the write at a position, which stays readable whatever changes. */
    Write get(int position) {
        long reference = index.get(position);
        return new Write(chunks.array(reference), Chunks.offset(reference));
    }

    /** Sets the write of a key, given the {@link #ceiling} of that key. */
    void put(int ceiling, Batch.Kind kind, byte[] key, byte[] value, long deadline) {
        int size = Batch.sizeOf(kind, key, value) + Deadline.bytesOf(deadline);
        long reference = chunks.allocate(size);
        Batch.write(chunks.array(reference), Chunks.offset(reference), kind, key, value, deadline);
        chunks.filled(reference, size);
        link(ceiling, holds(ceiling, key), reference);
    }

    /** Copies the writes to logged tables, or those to unlogged ones, into an array, and returns where they end. */
    int copyTo(boolean unlogged, byte[] target, int offset) {
        int end = offset;
        for (int position = first(); position != References.END; position = next(position)) {
            long reference = index.get(position);
            byte[] bytes = chunks.array(reference);
            int at = Chunks.offset(reference);
            if ((bytes[Batch.keyOffset(bytes, at)] < 0) == unlogged) {
                int size = Batch.endOffset(bytes, at) - at;
                System.arraycopy(bytes, at, target, end, size);
                end += size;
            }
        }
        return end;
    }

    private void link(int position, boolean replaces, long reference) {
        if (replaces) {
            forget(index.get(position));
            index.set(position, reference);
        } else {
            index.insert(position, reference);
        }
        tally(reference, 1);
    }

    /** Takes in an array whose writes {@link #putInPlace} will be given, and returns its number. */
    int adopt(byte[] array) {
        return chunks.adopt(array);
    }

    /** Sets the write of a key to one in an adopted array. */
    void putInPlace(int chunk, int offset) {
        long reference = Chunks.reference(chunk, offset);
        byte[] bytes = chunks.array(reference);
        int from = Batch.keyOffset(bytes, offset);
        int to = Batch.valueOffset(bytes, offset);
        int position = ceiling(bytes, from, to);
        link(position, position != References.END && compare(position, bytes, from, to) == 0, reference);
    }

    /** Removes the writes in a range. */
    void remove(byte[] lower, byte[] upper) {
        int position = ceiling(lower);
        while (isBelow(position, upper)) {
            forget(index.get(position));
            position = index.remove(position);
        }
    }

    private void forget(long reference) {
        chunks.free(reference, tally(reference, -1));
    }

    /** Counts a write in or out, and returns its size. It allocates nothing, so a change cannot fail half-way here. */
    private int tally(long reference, int sign) {
        byte[] bytes = chunks.array(reference);
        int at = Chunks.offset(reference);
        int size = Batch.endOffset(bytes, at) - at;
        if (bytes[Batch.keyOffset(bytes, at)] < 0) {
            unloggedBytes += (long) sign * size;
        } else {
            loggedBytes += (long) sign * size;
        }
        userBytes += sign * Write.userBytes(bytes, at);
        earliestDeadline = Math.min(earliestDeadline, Batch.deadline(bytes, at));
        return size;
    }

    /** Gives back the space of writes that were replaced or removed, by moving the others out of sparse chunks. */
    void tidy() {
        for (int chunk = chunks.sparse(); chunk != Chunks.NONE; chunk = chunks.sparse()) {
            byte[] bytes = chunks.array(Chunks.reference(chunk, 0));

            for (int at = 0; at < bytes.length && bytes[at] != 0; at = Batch.endOffset(bytes, at)) {
                int position = ceiling(bytes, Batch.keyOffset(bytes, at), Batch.valueOffset(bytes, at));
                if (position != References.END && index.get(position) == Chunks.reference(chunk, at)) {
                    int size = Batch.endOffset(bytes, at) - at;
                    long moved = chunks.allocate(size);
                    System.arraycopy(bytes, at, chunks.array(moved), Chunks.offset(moved), size);
                    chunks.filled(moved, size);
                    index.set(position, moved);
                }
            }
            chunks.drop(chunk);
        }
    }

    /** Returns what a function makes of each write, in order. */
    <T> Iterable<T> as(Function<Write, T> part) {
        return count() == 0
                ? List.of()
                : () -> new Iterator<>() {
                    private int position = first();

                    @Override
                    public boolean hasNext() {
                        return position != References.END;
                    }

                    @Override
                    public T next() {
                        Write write = get(position);
                        position = index.next(position);
                        return part.apply(write);
                    }
                };
    }

    /** Returns a time that no deadline here is before. */
    long earliestDeadline() {
        return earliestDeadline;
    }

    long loggedBytes() {
        return loggedBytes;
    }

    long unloggedBytes() {
        return unloggedBytes;
    }

    long userBytes() {
        return userBytes;
    }

    long heapBytes() {
        return chunks.heapBytes() + index.heapBytes();
    }
}
