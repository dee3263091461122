package io.gangway.engine.tx;

import io.gangway.Durability;
import io.gangway.StoreException;
import io.gangway.engine.commit.Commit;
import io.gangway.engine.commit.Committer;
import io.gangway.engine.commit.Conflicts;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.lock.Owner;
import io.gangway.engine.state.StoreState;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks after writes that the work of an {@code update} makes through the store, and not through its argument.
 * Thread-safe.
 *
 * <p>Such a write is a commit of its own, which stands whatever becomes of the update. If it made the update conflict,
 * the work would run again, and write again. So:
 *
 * <ol>
 *   <li>A write to what the update has read is refused before it is made.
 *   <li>After any other, the update's snapshot moves past it, so that the update may read it later.
 *   <li>The snapshot cannot move under a cursor that would then meet the write. If the update loses to such a write, it
 *       fails, and is not run again.
 *   <li>The write does not wait for the turn, if an update around it holds that or a key.
 * </ol>
 */
public final class Nesting {
    private record Frame(Txn txn, @Nullable Frame outer) {}

    private final StoreState state;
    private final Committer committer;
    private final Conflicts conflicts;

    /** It is the store's own, since an update in another store is none of this one's business. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable Frame> innermost = new ThreadLocal<>();

    public Nesting(StoreState state, Committer committer, Conflicts conflicts) {
        this.state = state;
        this.committer = committer;
        this.conflicts = conflicts;
    }

    /** Runs the work of an update. */
    <T extends @Nullable Object> T run(Txn txn, Function<Txn, T> work) {
        Frame outer = innermost.get();
        txn.lifecycle().owner().actWithin(ownerOf(outer), true);
        innermost.set(new Frame(txn, outer));
        try {
            return work.apply(txn);
        } finally {
            innermost.set(outer);
        }
    }

    /** Commits in this thread, as {@link Committer#commit(Commit, Durability)} does. */
    boolean commit(Commit commit, Durability durability) {
        check(commit, true);
        boolean applied = committer.commit(commit, durability);
        follow(commit);
        return applied;
    }

    /** Throws {@link IllegalStateException}, and changes nothing, if a commit would invalidate an update around it. */
    void check(Commit commit, boolean threadWaits) {
        Frame inner = innermost.get();
        for (Frame frame = inner; frame != null; frame = frame.outer) {
            byte[] key = frame.txn.lifecycle().isActive() ? frame.txn.firstRead(commit.written()) : null;
            // An asynchronous commit to a key that the update has locked is only made once the update has ended.
            if (key != null && (threadWaits || !hasLocked(frame, commit.written()))) {
                throw conflicts.enclosed(key, "has read");
            }
        }
        commit.owner().actWithin(ownerOf(inner), threadWaits);
    }

    /** Tells the updates around a commit that it was made. */
    void follow(Commit commit) {
        for (Frame frame = innermost.get(); frame != null; frame = frame.outer) {
            try {
                frame.txn.follow(commit.written());
            } catch (IllegalStateException | StoreException e) {
                // The commit has succeeded, and must be reported so. The update meets its trouble at its next call.
            }
        }
    }

    /**
     * Throws {@link IllegalStateException}, and changes nothing, if an update around this call has locked a key. That
     * is null if the call passes over locked keys.
     */
    void beforeLocking(Txn txn, byte @Nullable [] key) {
        Frame inner = innermost.get();
        for (Frame frame = inner; frame != null; frame = frame.outer) {
            if (frame.txn == txn) {
                return;
            }
            if (key != null && hasLocked(frame, Footprint.ofKeys(List.of(key)))) {
                throw conflicts.enclosed(key, "has locked");
            }
        }
        txn.lifecycle().owner().actWithin(ownerOf(inner), true);
    }

    private boolean hasLocked(Frame frame, Footprint footprint) {
        state.lock.lock();
        try {
            return state.locks().holdsAny(frame.txn.lifecycle().owner(), footprint);
        } finally {
            state.lock.unlock();
        }
    }

    private static @Nullable Owner ownerOf(@Nullable Frame frame) {
        return frame == null ? null : frame.txn.lifecycle().owner();
    }
}
