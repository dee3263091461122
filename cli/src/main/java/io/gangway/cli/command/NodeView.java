package io.gangway.cli.command;

import org.jspecify.annotations.Nullable;

/**
 * The attributes of a node's MXBean. Declaring them again here keeps Ratis out of the tool's jar. JMX makes proxies
 * only of public interfaces.
 */
public interface NodeView {
    String getAddress();

    String getRole();

    boolean isReady();

    @Nullable
    String getLeader();

    @Nullable
    String getClusterId();

    long getTerm();

    long getAppliedIndex();

    long getLag();

    long getCopiesPulled();

    @Nullable
    String getTrouble();

    String[] getMembers();

    String[] getReachableMembers();
}
