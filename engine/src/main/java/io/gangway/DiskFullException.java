package io.gangway;

import org.jspecify.annotations.Nullable;

/** There is no room for a commit, which was rolled back. Reads go on, and writes resume once there is room. */
public final class DiskFullException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Makes one with a message. */
    public DiskFullException(String message) {
        super(message);
    }

    /** Makes one with a message and a cause. */
    public DiskFullException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
