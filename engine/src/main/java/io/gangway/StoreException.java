package io.gangway;

import org.jspecify.annotations.Nullable;

/** A store could not do what was asked. The message names the cause and the way out. */
public class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes one with a message. */
    public StoreException(String message) {
        super(message);
    }

    /** Makes one with a message and a cause. */
    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
