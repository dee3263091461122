package io.gangway;

import org.jspecify.annotations.Nullable;

/** The directory is open in this or another process, which is unharmed. */
public final class StoreLockedException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Takes a message that names the directory, and who has it. */
    public StoreLockedException(String message) {
        super(message);
    }

    /** As {@link #StoreLockedException(String)}, with the failure behind it, or null. */
    public StoreLockedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
