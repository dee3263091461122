package io.gangway.engine.commit;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gangway.Durability;
import io.gangway.StoreFailedException;
import io.gangway.checkpoint.core.StalledException;
import io.gangway.engine.commit.Commit.Stage;
import io.gangway.engine.common.Errors;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.lock.Request;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.state.TableInfo;
import io.gangway.io.Failure;
import io.gangway.io.Headroom;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.Reservation;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The commit path: check, append, apply, wait. Every record that is logged comes this way. Thread-safe.
 *
 * <p>Invariants:
 *
 * <ol>
 * <li>The check, the append and the apply share one hold of the commit lock. So the order of the log is the order of
 *     the versions, and nothing that was checked can change before the record is applied.
 * <li>Every wait is outside that lock, and is followed by the whole check again.
 * <li>A failure before the append leaves no trace but the rollback. One after it stops the store, since only recovery
 *     can tell what became of the record.
 * </ol>
 */
public final class Committer {
    private final StoreState state;
    private final Log log;
    private final Failure failure;

    private final Admission admission;
    private final Conflicts conflicts;
    private final LockWaits lockWaits;
    private final @Nullable Cluster cluster;
    private final Waiter untilDurable = new Blocking(Durability.SYNC);
    private final Waiter untilVisible = new Blocking(Durability.DEFERRED);

    public Committer(
            StoreState state,
            Log log,
            Failure failure,
            Admission admission,
            Conflicts conflicts,
            LockWaits lockWaits,
            @Nullable Cluster cluster) {
        this.cluster = cluster;

        this.state = state;
        this.log = log;
        this.failure = failure;

        this.admission = admission;
        this.conflicts = conflicts;
        this.lockWaits = lockWaits;
    }

    /**
     * Commits in this thread. Returns false if the precondition failed, once the state that it failed on is settled.
     */
    public boolean commit(Commit commit, Durability durability) {
        return cluster == null ? commitHere(commit, durability) : cluster.commit(commit);
    }

    /** As {@link #commit(Commit, Durability)}, without asking the cluster: for its own records, and for clearances. */
    public boolean commitHere(Commit commit, Durability durability) {
        commit(commit, durability == Durability.DEFERRED ? untilVisible : untilDurable);
        if (!commit.record.hiddenChanges().isEmpty()) {
            state.forgetDurablyRemoved();
        }
        return commit.stage != Stage.DECLINED;
    }

    /** Returns the cluster of which the store is a member, or null. */
    public @Nullable Cluster cluster() {
        return cluster;
    }

    /** Commits a record that no transaction made, and that has no conditions. */
    public void commit(StoreRecord record, Durability durability) {
        commit(new Commit(record, Lifecycle.writeOnly(state)), durability);
    }

    /** Takes a commit through its steps, or as far as a lock wait from which its waiter will resume it. */
    void commit(Commit commit, Waiter waiter) {
        Headroom.check();
        try {
            takeSteps(commit, waiter);
        } finally {
            if (commit.hold != null) {
                commit.hold.close();
                state.account().rebalance();
            }
        }
    }

    private void takeSteps(Commit commit, Waiter waiter) {
        commit.record = commit.record.asLayerFrom(state.account().largeCommitBytes());
        do {
            try (Admission.Pass pass = admit(commit)) {
                state.provide();
                state.lock.lock();
                try {
                    while (check(commit) && !handOver(commit)) {
                        if (append(commit)) {
                            apply(commit);
                            break;
                        }
                        growLog(commit);
                    }
                } finally {
                    state.lock.unlock();
                }
            } catch (IOException | StalledException | RuntimeException e) {
                throw abandon(commit, e);
            } catch (Error e) {
                throw abandon(commit, e);
            }
        } while (commit.stage == Stage.BLOCKED && waiter.awaitLock(commit, Objects.requireNonNull(commit.blocker)));
        if (commit.stage != Stage.BLOCKED) {
            waiter.awaitFlush(commit.lsn);
            admission.relieveHeap(commit.record);
        }
    }

    private Admission.Pass admit(Commit commit) throws IOException, StalledException {
        // startCommit lets the pin move forward. A transaction whose commit can be declined may go on reading
        // afterwards, so its pin must stay where it is.
        if (commit.precondition == null) {
            commit.transaction.startCommit(commit.unchanged);
        }
        return admission.admit(commit.record);
    }

    /** Says whether a commit may go ahead. If not, it is declined or blocked. A conflict is thrown. */
    @GuardedBy("state.lock")
    private boolean check(Commit commit) throws IOException {
        failure.check();
        Owner owner = commit.transaction.owner();
        if (commit.precondition != null && !commit.precondition.getAsBoolean()) {
            state.locks().releaseBorrowed(owner);
            commit.lsn = state.marks().applied();
            commit.stage = Stage.DECLINED;
            return false;
        }
        commit.transaction.checkNotEnded();
        conflicts.checkUnchanged(commit.transaction, commit.unchanged);
        commit.tables.forEach(TableInfo::checkExists);
        Request blocker = state.locks().blockerOfWrites(owner, commit.written);
        if (blocker == null && commit.claimedReads.size() > 0) {
            blocker = state.locks().blockerOfReads(owner, commit.claimedReads);
        }
        commit.blocker = blocker;
        commit.stage = blocker == null ? Stage.OPEN : Stage.BLOCKED;
        return blocker == null;
    }

    @GuardedBy("state.lock")
    private boolean handOver(Commit commit) {
        if (commit.handOver == null) {
            return false;
        }
        commit.transaction.send();
        commit.stage = Stage.HANDED_OVER;
        commit.handOver.run();
        return true;
    }

    /**
     * Queues the record for the next flush, and gives it its LSN and its time. Returns false if the log has no room for
     * it.
     */
    @GuardedBy("state.lock")
    private boolean append(Commit commit) throws IOException {
        state.reserve(commit.record);
        // A record that was read from a log keeps its time. Times never decrease, even if the clock steps back.
        long time = commit.record.timeMicros() == StoreRecord.NO_TIME
                ? state.marks().nowMicros()
                : commit.record.timeMicros();
        commit.timed = commit.record.at(Math.max(time, state.marks().timeMicros()));
        commit.lsn = log.tryAppend(commit.timed.payload(), state.prepared().reservationOf(commit.record));
        return commit.lsn != Log.NO_ROOM;
    }

    @GuardedBy("state.lock")
    private void apply(Commit commit) {
        try {
            state.apply(commit.lsn, commit.timed);
            holdIfLarge(commit);
            commit.transaction.committed();
            commit.stage = Stage.APPLIED;
        } catch (RuntimeException | Error e) {
            // The log has the record and memory only a part of it, so only recovery can go on from here.
            failure.set(e);
            // This makes a later rollback throw, which is how XA tells an unknown outcome from a refusal.
            commit.transaction.committed();
            throw failed(e);
        }
    }

    private void holdIfLarge(Commit commit) {
        if (commit.record.layer() != null) {
            long layerBytes = commit.record.bufferBytes();
            // The write set of a prepare is counted already, as the prepared transaction.
            long ownBytes = commit.record.hiddenChanges().isEmpty()
                    ? commit.transaction.charge().bytes() - layerBytes
                    : 0;
            commit.hold = state.lingering().hold(commit.lsn, layerBytes, Math.max(0, ownBytes));
        }
    }

    /** Adds segments to the log. That waits for the disk, so the commit lock is let go meanwhile. */
    @GuardedBy("state.lock")
    @SuppressWarnings("LockNotBeforeTry") // the caller unlocks
    private void growLog(Commit commit) throws IOException {
        Reservation reservation = state.prepared().reservationOf(commit.record);
        state.lock.unlock();
        try {
            log.makeRoom(commit.record.loggedBytes(), reservation);
        } finally {
            state.lock.lock();
        }
    }

    private static Error abandon(Commit commit, Error error) {
        commit.transaction.fail(new IllegalStateException("The commit failed, and was rolled back", error));
        return error;
    }

    /** Rolls a commit's transaction back, and returns what to tell its user. */
    private RuntimeException abandon(Commit commit, Exception cause) {
        RuntimeException told;
        if (cause instanceof RuntimeException unchecked) {
            told = unchecked;
        } else if (cause instanceof StalledException stalled) {
            told = Errors.stalled(stalled.failure());
        } else {
            told = cause instanceof IOException passing && failure.cause() == null ? Errors.of(passing) : failed(cause);
        }
        commit.transaction.fail(told);
        return told;
    }

    /** Returns once everything through an applied LSN is visible, and a crash cannot take its logged writes back. */
    public void settle(long lsn) {
        Headroom.check();
        awaitSettled(lsn);
    }

    private void awaitSettled(long lsn) {
        try {
            log.sync(state.marks().flushNeededFor(lsn));
        } catch (IOException e) {
            throw failed(e);
        }
        reveal(lsn);
    }

    private void reveal(long lsn) {
        state.marks().reveal(lsn);
        state.watches().completeVisible();
    }

    /** As {@link #settle}, but tells a callback thread, with null or the failure. */
    public void whenSettled(long lsn, Consumer<@Nullable RuntimeException> callback) {
        log.whenDurable(state.marks().flushNeededFor(lsn), trouble -> {
            if (trouble == null) {
                reveal(lsn);
            }
            callback.accept(trouble == null ? null : failed(trouble));
        });
    }

    /** Throws {@link IllegalStateException} if the store is closed, or read-only. */
    public void checkWritable(String action) {
        admission.checkWritable(action);
    }

    private StoreFailedException failed(Throwable trouble) {
        Throwable cause = Objects.requireNonNullElse(failure.cause(), trouble);
        if (failure.cause() != null) {
            state.watches().end(() -> Errors.failed(cause));
        }
        return Errors.failed(cause);
    }

    /** Waits in the committing thread. */
    private final class Blocking implements Waiter {
        private final Durability durability;

        Blocking(Durability durability) {
            this.durability = durability;
        }

        @Override
        public boolean awaitLock(Commit commit, Request blocker) {
            try {
                lockWaits.await(blocker, commit.deadline);
                return true;
            } catch (RuntimeException e) {
                throw abandon(commit, e);
            } catch (Error e) {
                throw abandon(commit, e);
            }
        }

        @Override
        public void awaitFlush(long lsn) {
            if (durability == Durability.DEFERRED) {
                reveal(lsn);
                log.flushSoon();
            } else {
                awaitSettled(lsn);
            }
        }
    }
}
