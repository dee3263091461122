package io.gangway;

import org.jspecify.annotations.Nullable;

/**
 * Old snapshots, cursors and transactions held more than a quarter of the heap in write buffers, or an eighth among
 * several stores, and this was the oldest, and at least a second old; or a node of a cluster has replaced its copy
 * of the store. It has ended; take a new one.
 */
public final class SnapshotExpiredException extends StoreException {
    private static final long serialVersionUID = 1;

    /** Takes a message that names the cap that was passed. */
    public SnapshotExpiredException(String message) {
        super(message);
    }

    /** As {@link #SnapshotExpiredException(String)}, with the failure behind it, or null. */
    public SnapshotExpiredException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
