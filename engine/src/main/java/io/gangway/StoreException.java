package io.gangway;

import org.jspecify.annotations.Nullable;

/** A store could not do what was asked. The message names the cause and the way out. */
public class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Takes a message that names the cause and the way out. */
    public StoreException(String message) {
        super(message);
    }

    /** As {@link #StoreException(String)}, with the failure behind it, or null. */
    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
