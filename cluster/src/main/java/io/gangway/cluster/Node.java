package io.gangway.cluster;

import io.gangway.CorruptionException;
import io.gangway.OutcomeUnknownException;
import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.StoreLockedException;
import io.gangway.UnavailableException;
import io.gangway.cluster.ratis.RatisNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;

/**
 * One member of a cluster that holds a replicated {@link Store}. Thread-safe. Not for users to implement.
 *
 * <p>Any node runs transactions. A commit that has returned is synced on a majority of the members, and applied once.
 * Reads, snapshots and transactions see every commit that returned on any node before they began. A change of leader is
 * a pause, and no error. Without a majority, a call ends at the {@linkplain ClusterOptions.Builder#timeout timeout}
 * with {@link UnavailableException} or {@link OutcomeUnknownException}.
 */
public interface Node extends AutoCloseable {
    /**
     * Opens a node, and waits for no other. In an empty directory it is a new member: it joins the cluster of the
     * listed addresses, in place of any member at its own. If they all answer that they have none, the first of them
     * founds it.
     *
     * @param directory the node's own, which holds its copy of the store and its part of the cluster's log
     * @throws StoreLockedException if the directory is in use
     * @throws CorruptionException if the store or the log is damaged; empty the directory, and the node joins anew
     * @throws StoreException if it cannot listen at its address, if the directory holds a plain store or belongs to
     *     another address, or if a seed is needed and is no store
     */
    static Node open(Path directory, ClusterOptions options) {
        return RatisNode.open(
                Objects.requireNonNull(directory, "directory"),
                Objects.requireNonNull(options, "options").config());
    }

    /**
     * Waits until this node has joined, and has caught up through a majority. In a new cluster, all listed nodes must
     * have joined. Returns false if the time runs out, or the thread is interrupted.
     *
     * @throws StoreFailedException if the node has stopped
     * @throws IllegalStateException if it is closed
     */
    boolean awaitReady(Duration timeout);

    /**
     * Returns the replicated store. Closing either closes both. It differs from a single store in this:
     *
     * <ul>
     *   <li>Reads, listings, {@code begin}, {@code snapshot}, {@code backup} and {@code firstForUpdate} wait for a
     *       round trip through the cluster. An {@code update} needs only that of its commit.
     *   <li>A commit conflicts if what it read has another value now. A value that was changed back is no conflict.
     *   <li>Key locks queue this node's threads only, so a commit may conflict with another node's in spite of them.
     *   <li>{@code DEFERRED} acts as {@code SYNC}, and an unlogged table is an {@link IllegalArgumentException}. So is
     *       a commit whose writes and reads take more than an eighth of the heap.
     *   <li>When the node replaces its copy with another node's, open snapshots, cursors and transactions expire, and
     *       watches complete. Handles on tables, sequences and prepared transactions stay valid.
     * </ul>
     */
    Store store();

    /**
     * Returns reads of this node's own copy, which wait for no other node. They see a committed state, which may be
     * old, and take the tables of {@link #store}.
     */
    ReadAccess local();

    /** Returns the address of the leader, as it was listed, if this node knows of one. */
    Optional<String> leader();

    /** Returns the members' addresses as this node knows them, as an unmodifiable copy. It is empty until it joins. */
    SortedSet<String> members();

    /**
     * Removes a member for good, whether it runs or not. It then stops, and can only come back with an empty directory.
     *
     * @throws IllegalArgumentException if the address is no member's, or that of the last one
     * @throws UnavailableException if there is no majority, or the members that would be left have none running
     * @throws OutcomeUnknownException if the change was begun, and not finished within the timeout
     */
    void removeMember(String address);

    /** Returns the node's figures, which are live, and which JMX shows too. */
    NodeMXBean status();

    /**
     * Completes the commits under way, hands over the leadership if it has that, and closes the store. The node stays a
     * member. May be called twice.
     */
    @Override
    void close();
}
