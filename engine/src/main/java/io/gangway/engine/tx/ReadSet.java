package io.gangway.engine.tx;

import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a transaction has read: keys, and the parts of ranges that its scans came through, each once. One thread. */
final class ReadSet {
    /** Merging a visit costs a search, so that is put off until so many have moved, or the set is needed. */
    private static final int MAX_UNMERGED = 16;

    /** The part of a range that one scan has visited. */
    final class Visit {
        private final KeyRange range;
        private final Direction direction;
        private byte @Nullable [] lastKey;
        private boolean moved;

        private Visit(KeyRange range, Direction direction) {
            this.range = range;
            this.direction = direction;
        }

        /** Extends the visit through a key, or to the end if that is null. */
        void reached(byte @Nullable [] key) {
            lastKey = key;
            if (!moved) {
                unmerged.add(this);
                moved = true;
            }
        }

        private KeyRange visited() {
            return lastKey == null ? range : direction.between(direction.start(range), direction.after(lastKey));
        }
    }

    private final PackedBatch reads = new PackedBatch();
    private final List<Visit> unmerged = new ArrayList<>(0);

    void add(byte[] key) {
        reads.tidy();
        reads.addKey(key);
    }

    Visit visit(KeyRange range, Direction direction) {
        if (unmerged.size() >= MAX_UNMERGED) {
            merge();
        }
        return new Visit(range, direction);
    }

    private void merge() {
        for (int i = unmerged.size() - 1; i >= 0; i--) {
            reads.tidy();
            reads.addRange(unmerged.get(i).visited());
            unmerged.remove(i).moved = false;
        }
    }

    /** Returns all that was read so far. */
    Footprint footprint() {
        merge();
        return reads;
    }

    long heapBytes() {
        return reads.heapBytes();
    }

    Set<Integer> tables() {
        Set<Integer> tables = new HashSet<>();
        byte[] end = KeyRange.UNLOGGED.upper();
        for (byte[] key = footprint().firstIn(new KeyRange(Keys.EMPTY, end)); key != null; ) {
            tables.add(Keys.table(key));
            key = reads.firstIn(new KeyRange(KeyRange.ofTable(Keys.table(key)).upper(), end));
        }
        return tables;
    }
}
