package io.gangway;

import org.jspecify.annotations.Nullable;

/** There is no room for a commit, which was rolled back. Reads go on, and writes resume once there is room. */
public final class DiskFullException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Takes a message that names what found no room. */
    public DiskFullException(String message) {
        super(message);
    }

    /** As {@link #DiskFullException(String)}, with the failure behind it, or null. */
    public DiskFullException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
