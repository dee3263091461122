package io.gangway;

import org.jspecify.annotations.Nullable;

/**
 * A node of a cluster sent a commit, and did not learn its outcome within its timeout. It takes effect once or not at
 * all. Which of the two is final once any later read or commit through that node's {@link Store} has returned, also
 * after a restart.
 */
public final class OutcomeUnknownException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Takes a message that says what the node knows of the cause. */
    public OutcomeUnknownException(String message) {
        super(message);
    }

    /** As {@link #OutcomeUnknownException(String)}, with the failure behind it, or null. */
    public OutcomeUnknownException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
