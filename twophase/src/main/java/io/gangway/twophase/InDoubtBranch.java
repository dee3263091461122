package io.gangway.twophase;

import java.time.Instant;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A branch that waits for its transaction manager, as it was when it was listed. Immutable. Not for users to implement.
 */
public interface InDoubtBranch {
    /** Returns its Xid, whose {@code toString} is {@code formatId:hexGlobalId:hexQualifier}. */
    Xid xid();

    /** Returns the system clock's time at the prepare, which neither a restart nor forcing changes. */
    Instant preparedAt();

    /** Says whether it still holds its locks, or which outcome was forced on it. */
    State state();

    /** Returns the reason that was given for forcing it, or null if it was not forced. */
    @Nullable
    String reason();

    /** What has become of a branch in doubt. */
    enum State {
        /** Undecided. It holds its locks. */
        PREPARED,
        /** Committed by {@link ResourceManager#forceCommit}, and not yet forgotten. */
        FORCED_COMMIT,
        /** Rolled back by {@link ResourceManager#forceRollback}, and not yet forgotten. */
        FORCED_ROLLBACK
    }
}
