package io.gangway;

import org.jspecify.annotations.Nullable;

/** The directory is open in this or another process, which is unharmed. */
public final class StoreLockedException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Makes one with a message. */
    public StoreLockedException(String message) {
        super(message);
    }

    /** Makes one with a message and a cause. */
    public StoreLockedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
