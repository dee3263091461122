package io.gangway.engine.spi;

import io.gangway.PreparedTransaction;

/**
 * A prepared XA branch. Of two threads that resolve it one wins, and the other gets {@link IllegalStateException}
 * once the outcome is durable.
 */
public interface PreparedBranch extends PreparedTransaction {
    /** The most bytes that a mark may have. */
    int MAX_MARK_BYTES = 2048;

    /** Commits or rolls back, and in the same log record leaves a mark, which stays until it is forgotten. */
    void resolve(boolean commit, byte[] mark);
}
