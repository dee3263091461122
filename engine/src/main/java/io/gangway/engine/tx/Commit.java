package io.gangway.engine.tx;

import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.lock.Request;
import org.jspecify.annotations.Nullable;

/**
 * One log record on its way through the {@link Committer}. It is encoded beforehand; the methods run under the commit
 * lock, and must not wait.
 */
class Commit {
    final byte[] record;

    /** The writes to unlogged tables, which go to the buffer only. */
    final byte[] unlogged;

    /** See {@link Log#tryAppend}. */
    final long reserve;

    final LockWaits.Patience patience = new LockWaits.Patience();

    /** The LSN to wait for, once the commit is applied or found needless. */
    long lsn = -1;

    Commit(byte[] record, byte[] unlogged, long reserve) {
        this.record = record;
        this.unlogged = unlogged;
        this.reserve = reserve;
    }

    Commit(byte[] record) {
        this(record, Keys.EMPTY, 0);
    }

    /** Says false if another thread's commit has done the same already. */
    boolean isNeeded() {
        return true;
    }

    /** Returns what to wait for before trying again, or null to go ahead. Throws to refuse the commit. */
    @Nullable
    Request check(LockTable locks) {
        return null;
    }

    void applied(long lsn, LockTable locks) {}

    /** The commit was not needed, and will not be applied. */
    void skipped(LockTable locks) {}

    /** The commit failed, and will not be applied. */
    void abandoned(RuntimeException cause, LockTable locks) {}
}
