package io.gangway.engine.merge;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.RangeSet;
import io.gangway.engine.state.Frozen;
import org.jspecify.annotations.Nullable;

/**
 * The changes of frozen buffers that lie within some ranges. No deleted range may reach across an end of those. One
 * thread.
 */
final class ChangesWithin implements Changes {
    /** Stepping over this many changes costs about as much as seeking past them. */
    private static final int MAX_SKIPPED = 32;

    private final Frozen frozen;
    private final RangeSet ranges;
    private Changes changes = Changes.NONE;
    private @Nullable KeyRange range;
    private long keysDone;

    ChangesWithin(Frozen frozen, RangeSet ranges) {
        this.frozen = frozen;
        this.ranges = ranges;
        this.range = ranges.endingAfter(Keys.EMPTY);
        if (range != null) {
            changes = frozen.changesFrom(range.lower());
        }
    }

    @Override
    public @Nullable Change next() {
        for (int skipped = 1; range != null; skipped++) {
            Change change = changes.next();
            if (change == null || Keys.compare(change.key(), range.upper()) >= 0) {
                range = change == null ? null : ranges.endingAfter(change.key());
            }
            if (change == null || range == null) {
                break;
            }
            if (Keys.compare(change.key(), range.lower()) >= 0) {
                return change;
            }
            if (skipped % MAX_SKIPPED == 0) {
                keysDone += changes.keysDone();
                changes = frozen.changesFrom(range.lower());
            }
        }
        return null;
    }

    @Override
    public byte @Nullable [] peek(byte[] bound) {
        byte[] key = changes.peek(bound);
        return key != null && ranges.contains(key) ? key : null;
    }

    @Override
    public long keysDone() {
        return keysDone + changes.keysDone();
    }
}
