package io.gangway.engine.spi;

import io.gangway.PreparedTransaction;

/**
 * A prepared XA branch. Of two threads that resolve it one wins, and the other gets {@link IllegalStateException}
 * once the outcome is durable.
 */
public interface PreparedBranch extends PreparedTransaction {
    /**
     * Commits or rolls back, and in the same log record leaves a heuristic outcome of up to 2,039 bytes, which stays
     * until it is forgotten.
     */
    void resolve(boolean commit, byte[] heuristic);
}
