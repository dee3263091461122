package io.gangway;

import org.jspecify.annotations.Nullable;

/**
 * A sync or a log write failed, or the directory was moved, replaced or deleted. The outcome of commits under way is
 * unknown, and nothing more is written until the store is reopened.
 */
public final class StoreFailedException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Takes a message that names the write or sync that failed. */
    public StoreFailedException(String message) {
        super(message);
    }

    /** As {@link #StoreFailedException(String)}, with the failure behind it, or null. */
    public StoreFailedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
