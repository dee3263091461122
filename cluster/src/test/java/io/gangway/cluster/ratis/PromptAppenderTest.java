package io.gangway.cluster.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The leader's log has the entries from 100 to 119. Its server is never started. */
class PromptAppenderTest {
    private final Map<String, Object> known = new HashMap<>(Map.of(
            "getId",
            RaftPeerId.valueOf(UUID.randomUUID().toString()),
            "getName",
            "follower",
            "hasAttemptedToInstallSnapshot",
            true));
    private final FollowerInfo follower = stub(FollowerInfo.class, known);
    private final LeaderState state = stub(LeaderState.class, Map.of("isFollowerBootstrapping", false));
    private RaftServer server;
    private RaftServer.Division leader;

    /** Answers each method by its name, and with null if it is not among the answers. */
    private static <T> T stub(Class<T> type, Map<String, Object> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> answers.get(method.getName())));
    }

    @BeforeEach
    void makeALeader(@TempDir Path storage) throws IOException {
        RaftProperties properties = new RaftProperties();
        GrpcConfigKeys.Server.setHost(properties, "127.0.0.1");
        RaftServerConfigKeys.setStorageDir(properties, List.of(storage.toFile()));
        BaseStateMachine machine = new BaseStateMachine();
        server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf("leader"))
                .setStateMachine(machine)
                .setProperties(properties)
                .build();
        leader = stub(
                RaftServer.Division.class,
                Map.of(
                        "getRaftServer",
                        server,
                        "getMemberId",
                        RaftGroupMemberId.valueOf(server.getId(), RaftGroupId.randomId()),
                        "getStateMachine",
                        machine,
                        "getRaftLog",
                        stub(RaftLog.class, Map.of("getStartIndex", 100L, "getNextIndex", 120L))));
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
    }

    private boolean asksForASnapshot(long snapshotIndex, long nextIndex) {
        known.putAll(Map.of("getSnapshotIndex", snapshotIndex, "getNextIndex", nextIndex));
        return new PromptAppender(leader, state, follower).shouldInstallSnapshot(true);
    }

    @Test
    void aFollowerWhoseSnapshotEndsJustBeforeTheLogGetsEntries() {
        assertThat(asksForASnapshot(99, 100)).isFalse();
        assertThat(new GrpcLogAppender(leader, state, follower).shouldInstallSnapshot(true))
                .as("Ratis still has the fault, so the override is needed")
                .isTrue();
    }

    @Test
    void aFollowerWhoseEndCannotBeCheckedOrIsTooOldIsAskedForASnapshot() {
        assertThat(asksForASnapshot(50, 100)).isTrue();
        assertThat(asksForASnapshot(98, 99)).isTrue();
    }
}
