package io.gangway.engine.buffer;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Layer;
import org.jspecify.annotations.Nullable;

/** A layer of commits that a checkpoint will merge. The checks for changes need the commit lock. */
public interface Buffer extends Layer {
    /** Returns the LSN of the last record with writes, or 0. */
    long lastLsn();

    int keyCount();

    /** Returns a key of a footprint that was written after an LSN, or null if none was. */
    byte @Nullable [] firstChanged(Footprint footprint, long lsn);

    /** Says false if no key in a range was put after an LSN. */
    boolean mayHavePutSince(KeyRange range, long lsn);

    /** Returns how many writes earlier scans may have stepped over in a range, counting no further than a limit. */
    int countIn(KeyRange range, int limit);

    /** Returns the net changes from a key on. Nothing more may be applied. */
    Changes changesFrom(byte[] key);
}
