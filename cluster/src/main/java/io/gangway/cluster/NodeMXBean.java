package io.gangway.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's view of its cluster, registered as {@code io.gangway:type=Node,store="DIRECTORY"}. Thread-safe, and never
 * waits for another node. Not for users to implement.
 */
public interface NodeMXBean {
    /** Returns the node's own address. */
    String getAddress();

    /** Returns {@code leader}, {@code follower}, {@code candidate}, {@code joining} or {@code stopped}. */
    String getRole();

    /** Returns the leader's address, or null if none is known. */
    @Nullable
    String getLeader();

    /** Returns the cluster's random id, or null before the node has found it. */
    @Nullable
    String getClusterId();

    /** Returns the number of the present election. */
    long getTerm();

    /** Returns the index of the last entry of the cluster's log that this node has applied. */
    long getAppliedIndex();

    /** Returns how many entries are known to be committed, and are not yet applied here. */
    long getLag();

    /** Returns the members' addresses, sorted. */
    List<String> getMembers();

    /** Returns those that have answered this node within the last three seconds, itself among them. */
    List<String> getReachableMembers();

    /** Returns how many copies of the store this node has pulled since it was opened. */
    long getCopiesPulled();

    /** Says whether the node has joined, knows a leader, and is not waiting for a copy. */
    boolean isReady();

    /** Says why the node is not ready or why a member does not answer, or returns null if all is well. */
    @Nullable
    String getTrouble();
}
