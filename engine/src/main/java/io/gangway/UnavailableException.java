package io.gangway;

import org.jspecify.annotations.Nullable;

/**
 * A node of a cluster could not reach a majority within its timeout. Nothing happened, so the call may be made again,
 * on any node.
 */
public final class UnavailableException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Takes a message that says what the node knows of the cause. */
    public UnavailableException(String message) {
        super(message);
    }

    /** As {@link #UnavailableException(String)}, with the failure behind it, or null. */
    public UnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
