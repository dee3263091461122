package io.gangway.engine.state;

import io.gangway.engine.common.KeyRange;
import io.gangway.engine.record.Batch;
import io.gangway.engine.view.Gaps;

/** Keeps the {@link Gaps} true: it admits one only if nothing was put there since, and cuts them at each put. */
record GapKeeper(CommitLock lock, Buffers buffers, Gaps gaps) {
    /** Remembers a range that a scan found empty, unless a writer has the lock: readers never wait for one. */
    void offer(KeyRange range, long lsn) {
        if (lock.tryLock()) {
            try {
                if (buffers.holdAllAfter(lsn)) {
                    gaps.add(range, lsn, part -> !buffers.hasPutSince(part, lsn));
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /** Takes the keys that a batch puts out of the gaps, which must happen before the batch can be read. */
    void cut(byte[] batch) {
        if (gaps.isUsed()) {
            for (Batch write = new Batch(batch); write.next(); ) {
                if (write.kind() == Batch.Kind.PUT) {
                    gaps.cut(write.key());
                }
            }
        }
    }
}
