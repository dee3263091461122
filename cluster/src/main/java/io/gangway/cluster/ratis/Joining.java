package io.gangway.cluster.ratis;

import io.gangway.StoreException;
import io.gangway.engine.common.Errors;
import io.gangway.engine.replica.Position;
import io.gangway.engine.replica.Replica;
import io.gangway.io.Environment;
import io.gangway.io.Text;
import io.gangway.io.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupListReply;
import org.apache.ratis.protocol.GroupListRequest;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.exceptions.ReconfigurationInProgressException;
import org.apache.ratis.server.RaftServer;

/**
 * Takes a node from an empty directory into its cluster, a {@link Membership.Stage} at a time. One thread. Any step may
 * fail or be cut short by a crash, and is then simply made again.
 *
 * <p>An empty directory is always a new member, with an id of its own, since one that was wiped has forgotten its votes
 * and its log. The old member at its address is removed before it takes part, because Ratis would count its answers as
 * that one's.
 */
final class Joining {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Parts node;
    private final Config config;
    private final Membership membership;
    private final Replica replica;

    Joining(Parts node) {
        this.node = node;
        this.config = node.config();
        this.membership = node.membership();
        this.replica = node.replica();
    }

    /** One step; returns the nanoseconds until the next. */
    long step() {
        Membership.Stage before = membership.stage();
        if (before == Membership.Stage.MEMBER || replica.failure() != null) {
            return Worker.IDLE;
        }
        try {
            if (!membership.hasLog()) {
                seek();
            } else if (node.group()
                    .settled()
                    .filter(members -> members.contains(membership.peer()))
                    .isPresent()) {
                syncLog();
                membership.moveTo(Membership.Stage.MEMBER, membership.cluster());
                node.trouble().clear();
            } else if (before == Membership.Stage.APPLYING) {
                apply();
            }
        } catch (IOException e) {
            node.trouble().warn("it cannot join yet: " + e.getMessage());
        } catch (StoreException e) {
            replica.fail(e);
        }
        return membership.stage() != before ? 0 : membership.hasLog() ? PAUSE_NANOS / 5 : PAUSE_NANOS;
    }

    /** Asks the other listed nodes for their cluster. */
    private void seek() throws IOException {
        Map<RaftGroupId, List<String>> clusters = new HashMap<>();
        List<String> silent = new ArrayList<>();
        for (String other : config.others()) {
            try {
                GroupListReply reply = (GroupListReply) node.peers()
                        .ask(
                                other,
                                (client, server, call) ->
                                        new GroupListRequest(client, server, RaftGroupId.emptyGroupId(), call));
                reply.getGroupIds()
                        .forEach(id -> clusters.computeIfAbsent(id, fresh -> new ArrayList<>())
                                .add(other));
            } catch (IOException e) {
                silent.add(String.valueOf(e.getMessage()));
            }
        }
        if (!replica.storedPosition().equals(Position.NONE)) {
            // It has pulled a copy already, and belongs where that came from.
            join(membership.groupId(), config.others());
        } else if (clusters.size() > 1) {
            throw new IOException("the listed nodes belong to different clusters: " + clusters.values());
        } else if (!clusters.isEmpty()) {
            Map.Entry<RaftGroupId, List<String>> only =
                    clusters.entrySet().iterator().next();
            join(only.getKey(), only.getValue());
        } else if (!silent.isEmpty()) {
            throw new IOException(String.join("; ", silent));
        } else if (config.isFirst()) {
            found();
        } else {
            node.trouble()
                    .note("it waits for " + config.listed().get(0) + ", the first listed node, to found the cluster");
        }
    }

    private void found() throws IOException {
        Path seed = config.seed();
        if (seed != null) {
            node.trouble().note("it is reading its seed " + Text.quote(seed));
            try {
                replica.seed(seed);
            } catch (IOException e) {
                throw Errors.of(e);
            }
        }
        membership.moveTo(Membership.Stage.FOUNDING, UUID.randomUUID());
        try {
            startLog(List.of(membership.peer()));
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    private void join(RaftGroupId group, List<String> holders) throws IOException {
        Leader leader = Leader.find(node.peers(), group, holders);
        SortedSet<String> members = Group.addressesOf(leader.members());
        if (2 * members.stream().filter(config.listed()::contains).count() <= members.size()) {
            throw new IOException(
                    holders + " belongs to another cluster, whose members " + members + " this node does not list");
        }
        if (!clearOwnAddress(leader)) {
            return;
        }
        membership.moveTo(Membership.Stage.JOINING, group.getUuid());
        try {
            node.puller().pull(leader.address());
        } catch (StoreException e) {
            throw new IOException(e.getMessage(), e);
        }
        if (config.seed() != null && !replica.isStarted() && !replica.isSeeded()) {
            throw new StoreException(
                    "This node has a seed, but the new cluster was founded without one. Give the seed to "
                            + config.listed().get(0) + ", the first listed node, and empty the directories of all");
        }
        try {
            startLog(List.of());
            syncLog();
            membership.moveTo(Membership.Stage.APPLYING, group.getUuid());
        } catch (IOException e) {
            throw Errors.of(e);
        }
    }

    /** Says whether no other member is at this node's address, or else has that one removed. */
    private boolean clearOwnAddress(Leader leader) throws IOException {
        Optional<RaftPeer> former = leader.memberAt(config.own()).filter(member -> !member.equals(membership.peer()));
        if (former.isPresent() && leader.isSettled()) {
            node.trouble().note("it is replacing the member that had its address");
            leader.remove(former.get());
        }
        return former.isEmpty();
    }

    private void startLog(List<RaftPeer> members) throws IOException {
        RaftServer server = node.server();
        RaftGroup group = RaftGroup.valueOf(membership.groupId(), members);
        RaftClientReply reply =
                server.groupManagement(GroupManagementRequest.newAdd(ClientId.randomId(), server.getId(), 0, group));
        if (reply.getException() != null) {
            throw reply.getException();
        }
        node.group().attach(server.getDivision(group.getGroupId()));
    }

    private void syncLog() throws IOException {
        for (Path directory : List.of(membership.logDirectory(), membership.groupDirectory(), membership.storage())) {
            Environment.SYSTEM.disk().syncDirectory(directory);
        }
    }

    private void apply() throws IOException {
        Leader leader = Leader.find(node.peers(), membership.groupId(), config.others());
        node.trouble().note("it waits to be added to the cluster");
        if (leader.isSettled() && leader.memberAt(config.own()).isEmpty()) {
            try {
                leader.add(membership.peer());
            } catch (IOException e) {
                if (!(e.getCause() instanceof ReconfigurationInProgressException)) {
                    throw e;
                }
            }
        }
    }
}
