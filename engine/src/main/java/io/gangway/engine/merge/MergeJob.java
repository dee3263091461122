package io.gangway.engine.merge;

import io.gangway.StoreException;
import io.gangway.checkpoint.core.Job;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Keys;
import io.gangway.engine.state.Frozen;
import io.gangway.engine.state.StoreState;
import io.gangway.io.NoSpaceException;
import io.gangway.wal.core.Log;
import java.io.IOException;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint that merges the write buffer into the tree, in key order and in rounds. The checkpointer drives it.
 *
 * <p>After a failure the buffer stays frozen, and the merge goes on from the key at which its last root was published.
 */
public final class MergeJob implements Job {
    /** A frozen buffer, and how far the published roots have come through it. */
    private static final class Merge {
        final Frozen frozen;
        byte[] resumeAt = Keys.EMPTY;
        long keysDone;

        Merge(Frozen frozen) {
            this.frozen = frozen;
        }
    }

    private final StoreState state;
    private final Log log;
    private final RootPublisher roots;
    private final LogRetention retention;
    private @Nullable Merge merge;

    public MergeJob(StoreState state, Log log, RootPublisher roots, LogRetention retention) {
        this.state = state;
        this.log = log;
        this.roots = roots;
        this.retention = retention;
    }

    @Override
    public boolean hasChanges() {
        // Emptying the unlogged tables has no record, and the record of a commit to them has no bytes.
        return state.fillingBytes() > 0
                || state.marks().applied() > roots.manifest().lsn();
    }

    @Override
    public boolean isFrozen() {
        return state.frozen() != null;
    }

    @Override
    public void freeze() {
        state.freeze();
    }

    @Override
    public void write(Cause cause, Pacer pacer, DoubleConsumer progress) throws IOException {
        Frozen frozen = Objects.requireNonNull(state.frozen(), "no buffer is frozen");
        Merge current = merge != null && merge.frozen == frozen ? merge : new Merge(frozen);
        merge = current;
        // A tree may hold only what is durable.
        log.sync(frozen.lastLsn());
        try {
            mergeInRounds(current, pacer, progress);
        } catch (NoSpaceException e) {
            // The log's spare segments may be the room that is lacking, and the rounds are now shorter.
            if (!retention.giveUpSpareSegments(cause)) {
                throw e;
            }
            mergeInRounds(current, pacer, progress);
        }
        merge = null;
    }

    private void mergeInRounds(Merge current, Pacer pacer, DoubleConsumer progress) throws IOException {
        long keys = current.frozen.keyCount();
        while (true) {
            Changes changes = current.frozen.changesFrom(current.resumeAt);
            Runnable report =
                    () -> progress.accept(Math.min(keys, current.keysDone + changes.keysDone()) / (keys + 1.0));
            byte[] next = mergeRound(current.frozen, new Reporting(changes, report), pacer);
            if (next == null) {
                return;
            }
            current.resumeAt = next;
            // The change at which the round stopped was taken, but not merged.
            current.keysDone += Math.max(0, changes.keysDone() - 1);
        }
    }

    private byte @Nullable [] mergeRound(Frozen frozen, Changes changes, Pacer pacer) throws IOException {
        try {
            return roots.merge(frozen, changes, pacer);
        } catch (StoreException e) {
            // Reading a page throws what a user's read would. The checkpointer expects the I/O failure behind that.
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw e;
        }
    }

    @Override
    public void release(Cause cause, long logBudgetBytes) throws IOException {
        roots.awaitYoungReaders();
        roots.freeUnused();
        retention.release(cause, logBudgetBytes);
    }

    /** Reports the progress each time that the merge takes a change. */
    private record Reporting(Changes changes, Runnable report) implements Changes {
        @Override
        public @Nullable Change next() {
            Change change = changes.next();
            report.run();
            return change;
        }

        @Override
        public byte @Nullable [] peek(byte[] bound) {
            return changes.peek(bound);
        }
    }
}
