package io.gangway.checkpoint.core;

import io.gangway.checkpoint.policy.Cause;
import io.gangway.checkpoint.policy.Pacer;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleConsumer;

/**
 * The work of a checkpoint, in the steps that the {@link Checkpointer} calls for: freeze, write, release. It calls them
 * under its own lock, so never two at once.
 *
 * <p>A failure that may pass, such as a full disk or a damaged page, is an {@link IOException}.
 */
public interface Job {
    /** Says whether there are commits that no finished checkpoint holds. Any thread may ask. */
    boolean hasChanges();

    /** Says whether commits were frozen, and are not all written yet. */
    boolean isFrozen();

    /** Sets the commits so far apart from later ones. None may be frozen. */
    void freeze();

    /**
     * Writes the frozen commits durably. After a failure, the next call goes on from what is durable by then.
     *
     * @param progress is told the part that is done, from 0 to 1, as it grows
     */
    void write(Cause cause, Pacer pacer, DoubleConsumer progress) throws IOException;

    /** Gives back the space that finished checkpoints have made needless, given how large the log may be. */
    void release(Cause cause, long logBudgetBytes) throws IOException;

    /** Says whether earlier checkpoints have left runs that {@link #drain} would merge. Any thread may ask. */
    boolean hasRuns();

    /**
     * Merges a part of the runs into the tree. It ends early, and keeps what it has done, once it is asked to yield.
     * Says false if it must wait for readers to let go of old pages.
     */
    boolean drain(Pacer pacer, BooleanSupplier mustYield) throws IOException;
}
