package io.gangway.twophase;

import io.gangway.WriteAccess;
import javax.transaction.xa.XAResource;

/**
 * Reads and writes in the branch that its {@link XAResource} has started, joined or resumed. Thread-safe: work belongs
 * to the connection, whichever thread does it, and the connections of one branch take turns. Not for users to
 * implement.
 *
 * <p>Outside a branch, and in one that has failed or timed out, reads, writes and cursors throw {@link
 * IllegalStateException}. A {@code ConflictException} or {@code SnapshotExpiredException} fails the branch.
 */
public interface XaConnection extends WriteAccess, AutoCloseable {
    /** Returns the resource to enlist, always the same one. It can finish any of the store's branches. */
    XAResource xaResource();

    /** Refuses further work and new branches. It decides no branch: the resource can still end and finish them. */
    @Override
    void close();
}
