package io.gangway.engine.state;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.view.Gaps;
import io.gangway.io.Headroom;
import java.util.function.Predicate;

/** Keeps the {@link Gaps} true: it admits one only if nothing was put there since, and cuts them at each put. */
record GapKeeper(CommitLock lock, Buffers buffers, Gaps gaps, Predicate<KeyRange> runsMayDelete) {
    /** Remembers a range that a scan found empty, unless a writer has the lock: readers never wait for one. */
    void offer(KeyRange range, long lsn) {
        Headroom.check();
        if (lock.tryLock()) {
            try {
                if (buffers.holdAllAfter(lsn)) {
                    gaps.add(range, lsn, part -> !buffers.mayHavePutSince(part, lsn));
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /** Takes the keys that a batch puts out of the gaps, before the batch is applied. */
    void cut(byte[] batch) {
        if (gaps.isUsed()) {
            for (Batch write = new Batch(batch); write.next(); ) {
                if (write.kind() == Batch.Kind.PUT) {
                    gaps.cut(
                            write.key(),
                            part -> runsMayDelete.test(part) || buffers.holdAtLeast(Gaps.MIN_DELETES, part));
                }
            }
        }
    }

    /** Drops the gaps in which a large commit has a key, which costs as much whatever its size. */
    void cut(PackedBatch layer) {
        gaps.dropIf(gap -> layer.countIn(gap, 1) > 0);
    }
}
