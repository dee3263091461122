package io.gangway.cluster.ratis;

import io.gangway.cluster.NodeMXBean;
import io.gangway.io.Text;
import io.gangway.io.metrics.Meters;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** A node's figures, and their meters. Thread-safe. */
final class Status implements NodeMXBean {
    private final Parts node;
    private final Group group;
    private final Reachability reachability;

    Status(Parts node, Reachability reachability) {
        this.node = node;
        this.group = node.group();
        this.reachability = reachability;
    }

    void register(Meters meters) {
        meters.gauge("gangway.cluster.ready", "1 while the node can serve", null, () -> isReady() ? 1 : 0);
        meters.gauge("gangway.cluster.leader", "1 while this node leads", null, () -> group.leads() ? 1 : 0);
        meters.gauge(
                "gangway.cluster.leader.known",
                "1 while it knows of a leader",
                null,
                () -> getLeader() == null ? 0 : 1);
        meters.gauge("gangway.cluster.term", "The number of the present election", null, this::getTerm);
        meters.gauge("gangway.cluster.lag", "Committed entries that are not yet applied here", null, this::getLag);
        meters.gauge(
                "gangway.cluster.members",
                "The cluster's members",
                null,
                () -> getMembers().size());
        meters.gauge(
                "gangway.cluster.members.reachable",
                "Members that answer this node, with itself",
                null,
                () -> getReachableMembers().size());
        meters.counter("gangway.cluster.copies", "Copies of the store that were pulled", null, this::getCopiesPulled);
    }

    @Override
    public String getAddress() {
        return node.config().own();
    }

    @Override
    public String getRole() {
        if (node.replica().failure() != null || group.hasClosed()) {
            return "stopped";
        }
        return group.running()
                .filter(own -> node.membership().stage() == Membership.Stage.MEMBER)
                .map(own -> own.getInfo().getCurrentRole().name().toLowerCase(Locale.ROOT))
                .orElse("joining");
    }

    @Override
    public @Nullable String getLeader() {
        return group.leader().map(RaftPeer::getAddress).orElse(null);
    }

    @Override
    public @Nullable String getClusterId() {
        return Objects.toString(node.membership().cluster(), null);
    }

    @Override
    public long getTerm() {
        return group.running().map(own -> own.getInfo().getCurrentTerm()).orElse(0L);
    }

    @Override
    public long getAppliedIndex() {
        return Math.max(group.appliedIndex(), node.replica().storedPosition().index());
    }

    @Override
    public long getLag() {
        long committed = group.running()
                .map(own -> own.getRaftLog().getLastCommittedIndex())
                .orElse(-1L);
        return Math.max(0, Math.max(committed, reachability.committedIndex()) - getAppliedIndex());
    }

    @Override
    public List<String> getMembers() {
        return List.copyOf(group.members());
    }

    @Override
    public List<String> getReachableMembers() {
        return reachability.reachable();
    }

    @Override
    public long getCopiesPulled() {
        return node.puller().pulled();
    }

    @Override
    public boolean isReady() {
        return obstacle() == null;
    }

    private @Nullable String obstacle() {
        Throwable failure = node.replica().failure();
        if (failure != null) {
            return "this node has stopped: " + Text.quote(failure);
        }
        if (node.membership().stage() != Membership.Stage.MEMBER
                || node.trouble().clause() != null) {
            return "this node is not ready, since "
                    + Objects.requireNonNullElse(node.trouble().clause(), "it has yet to join");
        }
        if (!node.replica().isStarted()) {
            return "the cluster is new, and "
                    + node.config().listed().stream()
                            .filter(listed -> !group.members().contains(listed))
                            .toList() + " have yet to join";
        }
        return getLeader() == null ? "no leader is known" : null;
    }

    @Override
    public @Nullable String getTrouble() {
        String all = Stream.concat(Stream.ofNullable(obstacle()), reachability.problems().stream())
                .collect(Collectors.joining("; "));
        return all.isEmpty() ? null : all;
    }
}
