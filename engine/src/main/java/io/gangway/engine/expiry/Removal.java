package io.gangway.engine.expiry;

import io.gangway.ConflictException;
import io.gangway.Durability;
import io.gangway.engine.batch.PackedBatch;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Lifecycle;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import java.util.ArrayList;
import java.util.List;

/**
 * One commit that deletes expired keys. Used once, by one thread.
 *
 * <p>Each key is read in the newest state, and is deleted only if it has expired there, and nobody has written, locked
 * or prepared it by the time of the commit.
 */
final class Removal {
    private static final int MAX_KEYS = 1000;
    private static final int MAX_BYTES = 32 << 10;
    private static final int ATTEMPTS = 3;

    private record Candidate(byte[] key, long deadline, Runnable findAgain) {}

    private final StoreState state;
    private final Committer committer;
    private final List<Candidate> candidates = new ArrayList<>();
    private long bytes;

    Removal(StoreState state, Committer committer) {
        this.state = state;
        this.committer = committer;
    }

    void add(byte[] key, long deadline, Runnable findAgain) {
        candidates.add(new Candidate(key, deadline, findAgain));
        bytes += key.length;
    }

    boolean isFull() {
        return candidates.size() >= MAX_KEYS || bytes >= MAX_BYTES;
    }

    /** Returns how many keys it has removed. The candidates that it had to leave remain. */
    int commit() {
        for (int attempt = 0; attempt < ATTEMPTS && !candidates.isEmpty(); attempt++) {
            Lifecycle transaction = Lifecycle.reading(state, new Owner(Keys.EMPTY));
            try {
                Pin pin = transaction.pin();
                candidates.removeIf(candidate -> !pin.isExpired(candidate.key));
                PackedBatch deletes = freeKeys(pin);
                if (deletes.size() == 0) {
                    return 0;
                }
                Commit commit = new Commit(recordOf(deletes), transaction).onlyIf(() -> areFree(deletes, pin));
                if (commit(commit, deletes)) {
                    candidates.removeIf(candidate -> deletes.covers(candidate.key));
                    return deletes.keyCount();
                }
            } finally {
                transaction.close();
            }
        }
        return 0;
    }

    /**
     * Commits the deletes, and says false if one of the keys has changed or is taken. In a cluster the condition is
     * tested only on this member, so the verdict must check the keys as well.
     */
    private boolean commit(Commit commit, PackedBatch deletes) {
        try {
            return committer.commit(
                    committer.cluster() == null ? commit : commit.ifUnchanged(deletes), Durability.SYNC);
        } catch (ConflictException e) {
            return false;
        }
    }

    private PackedBatch freeKeys(Pin pin) {
        List<Candidate> free;
        state.lock.lock();
        try {
            free = candidates.stream()
                    .filter(candidate -> areFree(Footprint.ofKeys(List.of(candidate.key)), pin))
                    .toList();
        } finally {
            state.lock.unlock();
        }
        PackedBatch keys = new PackedBatch();
        free.forEach(candidate -> keys.addKey(candidate.key));
        return keys;
    }

    private boolean areFree(Footprint keys, Pin pin) {
        return state.firstChanged(keys, pin.lsn()) == null && !state.locks().isAnyTaken(keys);
    }

    private static StoreRecord recordOf(PackedBatch deletes) {
        return StoreRecord.decode(deletes.encoded(false), deletes.encoded(true)).asRemoval();
    }

    /** Makes the next pass find the candidates again that this commit had to leave. */
    void putOffRest() {
        candidates.forEach(candidate -> candidate.findAgain.run());
    }

    long earliestDeadline() {
        return candidates.stream().mapToLong(Candidate::deadline).min().orElse(Deadline.NONE);
    }
}
