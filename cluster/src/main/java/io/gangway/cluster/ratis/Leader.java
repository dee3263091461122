package io.gangway.cluster.ratis;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.GroupInfoReply;
import org.apache.ratis.protocol.GroupInfoRequest;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;

/** A cluster's leader, with what it has just said of the members. */
record Leader(Peers peers, RaftGroupId group, String address, GroupInfoReply said) {
    /** Asks some nodes in turn who leads, and then that one. Throws if none of them knows. */
    static Leader find(Peers peers, RaftGroupId group, Collection<String> addresses) throws IOException {
        IOException failure = new IOException("the cluster has no leader, so no majority of its members runs");
        for (String asked : addresses) {
            try {
                Leader named = at(peers, group, asked);
                String hint = named.said
                        .getRoleInfoProto()
                        .getFollowerInfo()
                        .getLeaderInfo()
                        .getId()
                        .getAddress();
                Leader found = hint.isEmpty() ? named : at(peers, group, hint);
                if (found.said.getRoleInfoProto().getRole() == RaftPeerRole.LEADER) {
                    return found;
                }
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    private static Leader at(Peers peers, RaftGroupId group, String address) throws IOException {
        RaftClientReply reply =
                peers.ask(address, (client, server, call) -> new GroupInfoRequest(client, server, group, call));
        return new Leader(peers, group, address, (GroupInfoReply) reply);
    }

    List<RaftPeer> members() {
        return List.copyOf(said.getGroup().getPeers());
    }

    Optional<RaftPeer> memberAt(String wanted) {
        return members().stream()
                .filter(member -> member.getAddress().equals(wanted))
                .findAny();
    }

    /** Says whether no change of the members is under way. */
    boolean isSettled() {
        // A node that is being added is a follower before it is a member.
        return said.getRoleInfoProto().getLeaderInfo().getFollowerInfoCount()
                        < members().size()
                && said.getConf()
                        .filter(members -> members.getOldPeersCount() == 0)
                        .isPresent();
    }

    /** Says whether a majority of the others has answered lately. If not, to remove the member would stop them all. */
    boolean canSpare(RaftPeer member, Duration lately) {
        long answering = said.getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
                .filter(follower -> follower.getLastRpcElapsedTimeMs() <= lately.toMillis())
                .map(follower -> RaftPeerId.valueOf(follower.getId().getId()))
                .filter(id -> !id.equals(member.getId()) && said.getGroup().getPeer(id) != null)
                .count();
        return 2 * (answering + (member.getAddress().equals(address) ? 0 : 1))
                > members().size() - 1;
    }

    void remove(RaftPeer member) throws IOException {
        change(members().stream().filter(other -> !other.equals(member)).toList());
    }

    void add(RaftPeer member) throws IOException {
        change(Stream.concat(members().stream(), Stream.of(member)).toList());
    }

    /**
     * Changes the members, but only if they are still as the leader said. So each change adds or removes exactly one.
     */
    private void change(List<RaftPeer> after) throws IOException {
        SetConfigurationRequest.Arguments arguments = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(members())
                .setServersInNewConf(after)
                .build();
        peers.ask(
                address, (client, server, call) -> new SetConfigurationRequest(client, server, group, call, arguments));
    }
}
