package io.gangway;

import org.jspecify.annotations.Nullable;

/** A transaction lost to another, or to a deadlock or a lock timeout. It was rolled back; try again. */
public final class ConflictException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Makes one with a message. */
    public ConflictException(String message) {
        super(message);
    }

    /** Makes one with a message and a cause. */
    public ConflictException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
