package io.gangway;

import org.jspecify.annotations.Nullable;

/** A transaction lost to another, or to a deadlock or a lock timeout. It was rolled back; try again. */
public final class ConflictException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Takes a message that names the table, the key, and whatever was in the way. */
    public ConflictException(String message) {
        super(message);
    }

    /** As {@link #ConflictException(String)}, with the failure behind it, or null. */
    public ConflictException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
