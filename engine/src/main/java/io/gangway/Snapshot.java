package io.gangway;

/**
 * A store as it was at one moment. Thread-safe. Not for users to implement.
 *
 * <p>It holds memory and disk space until it is closed, and may expire; see {@link SnapshotExpiredException}.
 */
public interface Snapshot extends ReadAccess, AutoCloseable {
    /** Ends the snapshot and its cursors. May be called twice. */
    @Override
    void close();
}
