package io.gangway.engine.page;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Says which store a root belongs to.
 *
 * @param store drawn when a store is created or upgraded, and inherited by its backups
 * @param logSalt that of the one log whose records continue this root
 * @param origin where a store that began as a backup was copied from, or null
 * @param member whether it is a node's copy of a cluster's store, which only that node may write to
 */
public record Identity(UUID store, long logSalt, @Nullable Origin origin, boolean member) {
    /**
     * The last commit that a backup holds.
     *
     * @param logSalt that of the log in which the position counts
     * @param timeMicros since 1970, or 0 if format version 1 logged the commit
     */
    public record Origin(long logSalt, long position, long timeMicros) {}

    /** Returns an identity that no other store has. */
    public static Identity draw(long logSalt) {
        return new Identity(UUID.randomUUID(), logSalt, null, false);
    }

    public Identity asMember() {
        return new Identity(store, logSalt, origin, true);
    }
}
