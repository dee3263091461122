package io.gangway.engine.merge;

import io.gangway.StoreException;
import io.gangway.checkpoint.core.Job;
import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Settings;
import io.gangway.engine.state.Frozen;
import io.gangway.engine.state.StoreState;
import io.gangway.io.NoSpaceException;
import io.gangway.wal.core.Log;
import java.io.IOException;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleConsumer;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint: it merges the frozen buffers into the tree where its {@link Plan} says so, in key order and in rounds,
 * and then spills the rest into a run. The checkpointer drives it.
 *
 * <p>After a failure the buffers stay frozen, and the work goes on from the key at which its last root was published.
 * On a full disk it merges everything instead, since a merge frees the pages that it replaces, and a spill frees none.
 * It plans anew once the disk has gained room for the spill, since beside a snapshot a merge frees none either.
 */
public final class MergeJob implements Job {
    /** Frozen buffers, and how far the published roots have come through them. */
    private static final class Merge {
        final Frozen frozen;
        Plan plan;
        /** Null once only the spill is left. */
        byte @Nullable [] resumeAt = Keys.EMPTY;

        long keysDone;
        /** If a full disk made it give up a plan with a spill, the room that this plan needed. */
        long givenUpBytes = Long.MAX_VALUE;

        Merge(Frozen frozen, Plan plan) {
            this.frozen = frozen;
            this.plan = plan;
        }
    }

    /** Work that reads pages. */
    private interface Reading {
        void run() throws IOException;
    }

    private final StoreState state;
    private final Log log;
    private final RootPublisher roots;
    private final LogRetention retention;
    private final Planner planner;
    private final Profile profile = new Profile();
    private @Nullable Merge merge;

    public MergeJob(Settings settings, StoreState state, Log log, RootPublisher roots, LogRetention retention) {
        this.state = state;
        this.log = log;
        this.roots = roots;
        this.retention = retention;
        this.planner = new Planner(settings);
    }

    @Override
    public boolean hasChanges() {
        // Neither test is enough alone: recovery empties the unlogged tables without a record, which only the buffer
        // shows, and a record without writes moves only the LSN.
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
        // Pages may hold only what is durable.
        log.sync(frozen.lastLsn());
        unwrapping(() -> {
            Merge current = merge != null && merge.frozen == frozen && roots.roomGained() < merge.givenUpBytes
                    ? merge
                    : new Merge(frozen, planner.plan(frozen, state.views().current(), roots.liveBytes()));
            merge = current;
            try {
                carryOut(current, pacer, progress);
            } catch (NoSpaceException e) {
                giveUpSpill(current);
                // The log's spare segments may be the room that is lacking, and the rounds are now shorter.
                if (!retention.giveUpSpareSegments(cause)) {
                    throw e;
                }
                carryOut(current, pacer, progress);
            }
        });
        merge = null;
    }

    private void giveUpSpill(Merge current) {
        if (current.plan.spill() != null) {
            current.givenUpBytes = current.plan.expectedBytes();
            current.plan = Plan.mergingAll(state.views().current().runs());
            current.resumeAt = Keys.EMPTY;
            current.keysDone = 0;
        }
    }

    private void carryOut(Merge current, Pacer pacer, DoubleConsumer progress) throws IOException {
        Plan plan = current.plan;
        long bytesBefore = pacer.bytes();
        long keys = current.frozen.keyCount();
        boolean whole = current.keysDone == 0;
        profile.start();
        ToDoubleFunction<Changes> part = changes -> plan.expectedBytes() == 0
                ? profile.progress(
                        Math.min(keys, current.keysDone + changes.keysDone()) / (keys + 1.0),
                        pacer.bytes() - bytesBefore)
                : Math.min(plan.expectedBytes(), pacer.bytes() - bytesBefore) / (plan.expectedBytes() + 1.0);
        UnaryOperator<Changes> reporting =
                changes -> new Reporting(changes, () -> progress.accept(part.applyAsDouble(changes)));
        for (byte[] from = current.resumeAt;
                from != null && (plan.spill() == null || !plan.merged().isEmpty());
                from = current.resumeAt) {
            Changes changes = new ChangesWithin(current.frozen, plan.merged().from(from));
            current.resumeAt = roots.merge(current.frozen, plan, from, reporting.apply(changes), pacer);
            // The change at which the round stopped was taken, but not merged.
            current.keysDone += Math.max(0, changes.keysDone() - 1);
        }
        if (plan.spill() != null) {
            roots.spill(
                    current.frozen,
                    plan.spill(),
                    reporting.apply(
                            new ChangesWithin(current.frozen, plan.merged().complement())),
                    pacer);
        } else if (whole) {
            profile.finish();
        }
    }

    @Override
    public boolean hasRuns() {
        return !roots.manifest().runs().isEmpty();
    }

    @Override
    public boolean drain(Pacer pacer, BooleanSupplier mustYield) throws IOException {
        if (roots.readersHoldMuch()) {
            return false;
        }
        unwrapping(() -> roots.drainFromCursor(pacer, mustYield));
        return true;
    }

    /**
     * Runs work, and throws the I/O failure behind a page that could not be read. The reader wraps that for users, but
     * the checkpointer retries only after an {@link IOException}.
     */
    private static void unwrapping(Reading work) throws IOException {
        try {
            work.run();
        } catch (StoreException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw e;
        }
    }

    @Override
    public void release(Cause cause, long logBudgetBytes) throws IOException {
        state.lingering().checkpointEnded();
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
