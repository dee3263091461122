package io.gangway;

import org.jspecify.annotations.Nullable;

/**
 * A sync or a log write failed. The outcome of commits under way is unknown, and nothing more is written until the
 * store is reopened.
 */
public final class StoreFailedException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Makes one with a message. */
    public StoreFailedException(String message) {
        super(message);
    }

    /** Makes one with a message and a cause. */
    public StoreFailedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
