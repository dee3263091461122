package io.gangway.engine.tx;

import io.gangway.StoreFailedException;
import io.gangway.engine.common.Errors;
import io.gangway.engine.lock.LockTable;
import io.gangway.engine.lock.Request;
import io.gangway.engine.view.Views;
import io.gangway.io.Gate;
import io.gangway.io.NoSpaceException;
import io.gangway.wal.core.Log;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The commit path. Thread-safe.
 *
 * <p>Wait for room; then, under the commit lock, check, append to the log and apply to the buffer; then wait for the
 * flush. Whatever else a commit needs, a key or a new segment, it waits for outside the lock, and then checks again.
 */
final class Committer {
    private final Log log;
    private final Views views;
    private final LockTable locks;
    private final LockWaits lockWaits;
    private final Admission admission;
    private final Gate gate;
    private final boolean readOnly;

    /** The last record with logged writes. Those after it only number commits to unlogged tables. */
    private volatile long lastLogged;

    Committer(
            Log log,
            Views views,
            LockTable locks,
            LockWaits lockWaits,
            Admission admission,
            Gate gate,
            boolean readOnly) {
        this.log = log;
        this.views = views;
        this.locks = locks;
        this.lockWaits = lockWaits;
        this.admission = admission;
        this.gate = gate;
        this.readOnly = readOnly;
    }

    /** Returns once a commit is durable and visible. */
    void commit(Commit commit) {
        apply(commit);
        settle(commit.lsn);
    }

    /** Returns once a commit is visible; its flush follows shortly. */
    void commitDeferred(Commit commit) {
        apply(commit);
        views.reveal(commit.lsn);
        log.flushSoon();
    }

    private void apply(Commit commit) {
        for (Request request = tryApply(commit, true); request != null; request = tryApply(commit, true)) {
            try {
                lockWaits.await(request, commit.patience);
            } catch (RuntimeException e) {
                throw abandon(commit, e);
            }
        }
    }

    /** Applies a commit, or returns the lock wait that keeps it back. If this throws, the commit is abandoned. */
    @Nullable
    Request tryApply(Commit commit, boolean needsAdmission) {
        int ticket = -1;
        long admitted = -1;
        try {
            ticket = gate.enter();
            log.throttle();
            long bytes = (long) commit.record.length + commit.unlogged.length;
            admitted = needsAdmission ? admission.admit(bytes, commit.reserve < 0) : 0;
            while (true) {
                Request request = attempt(commit);
                if (request != null || commit.lsn >= 0) {
                    return request;
                }
                log.makeRoom(commit.record.length, commit.reserve);
            }
        } catch (IOException e) {
            throw abandon(commit, e instanceof NoSpaceException ? Errors.of(e) : failed(e));
        } catch (RuntimeException e) {
            throw abandon(commit, e);
        } catch (Error e) {
            abandon(commit, new IllegalStateException("The commit failed, and was rolled back", e));
            throw e;
        } finally {
            if (admitted >= 0) {
                admission.leave(admitted);
            }
            if (ticket >= 0) {
                gate.leave(ticket);
            }
        }
    }

    /** Leaves the commit's LSN unset if it must wait, or the log has no room. */
    private @Nullable Request attempt(Commit commit) throws IOException {
        views.lock();
        try {
            log.failure().check();
            if (!commit.isNeeded()) {
                commit.skipped(locks);
                commit.lsn = views.applied();
                return null;
            }
            Request request = commit.check(locks);
            long lsn = request == null ? log.tryAppend(commit.record, commit.reserve) : Log.NO_ROOM;
            if (lsn != Log.NO_ROOM) {
                applyAppended(commit, lsn);
            }
            return request;
        } finally {
            views.unlock();
        }
    }

    private void applyAppended(Commit commit, long lsn) {
        try {
            if (commit.record.length > 0) {
                lastLogged = lsn;
            }
            views.apply(lsn, commit.record, commit.unlogged);
            commit.applied(lsn, locks);
            commit.lsn = lsn;
        } catch (RuntimeException | Error e) {
            // The log has the record and memory only a part of it, so only recovery can go on from here.
            log.failure().set(e);
            throw failed(e);
        }
    }

    RuntimeException abandon(Commit commit, RuntimeException cause) {
        views.lock();
        try {
            commit.abandoned(cause, locks);
        } finally {
            views.unlock();
        }
        return cause;
    }

    /** Returns once everything through an applied LSN is visible, and a crash cannot take its logged writes back. */
    void settle(long lsn) {
        try {
            log.sync(Math.min(lsn, lastLogged));
        } catch (IOException e) {
            throw failed(e);
        }
        views.reveal(lsn);
    }

    /** As {@link #settle}, but tells a callback thread, with null or the failure. */
    void whenSettled(long lsn, Consumer<@Nullable RuntimeException> callback) {
        log.whenDurable(Math.min(lsn, lastLogged), failure -> {
            if (failure == null) {
                views.reveal(lsn);
            }
            callback.accept(failure == null ? null : failed(failure));
        });
    }

    long durableLsn() {
        return log.durableLsn();
    }

    void checkWritable(String action) {
        gate.checkOpen();
        if (readOnly) {
            throw new IllegalStateException("Cannot " + action + ": the store was opened read-only");
        }
    }

    private StoreFailedException failed(Throwable failure) {
        return Errors.failed(Objects.requireNonNullElse(log.failure().cause(), failure));
    }
}
