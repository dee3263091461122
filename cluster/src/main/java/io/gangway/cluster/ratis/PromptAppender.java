package io.gangway.cluster.ratis;

import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The leader's sender for one follower, with changes to Ratis 3.3.0's timing, and none to its protocol.
 *
 * <p>Ratis tells a follower that an entry is committed only with the next entry or heartbeat, but a commit returns only
 * when its own node has applied it. So the heartbeat is sent at once for a follower's own entry, and soon for any
 * other.
 */
final class PromptAppender extends GrpcLogAppender {
    private static final long OTHERS_DELAY_MILLIS = 10;

    /** A member's id is also its id as a client. */
    private final ByteString followerAsClient;

    /** The last entry of the follower's own that was sent to it. */
    private volatile long awaitedIndex = RaftLog.INVALID_LOG_INDEX;

    /** The last entry that it can know to be committed. */
    private volatile long toldIndex = RaftLog.INVALID_LOG_INDEX;

    PromptAppender(RaftServer.Division server, LeaderState state, FollowerInfo follower) {
        super(server, state, follower);
        followerAsClient =
                ClientId.valueOf(UUID.fromString(follower.getId().toString())).toByteString();
    }

    @Override
    public long getHeartbeatWaitTimeMs() {
        long usual = super.getHeartbeatWaitTimeMs();
        long committed =
                Math.min(getRaftLog().getLastCommittedIndex(), getFollower().getMatchIndex());
        // The next entry tells it anyway, and a heartbeat beside entries that are on their way tells nothing.
        if (committed <= toldIndex || hasAppendEntries() || hasPendingDataRequests()) {
            return usual;
        }
        boolean awaited = awaitedIndex > toldIndex && awaitedIndex <= committed;
        return awaited
                ? 0
                : Math.min(
                        usual,
                        OTHERS_DELAY_MILLIS
                                - getFollower().getLastRpcResponseTime().elapsedTimeMs());
    }

    @Override
    public @Nullable AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat)
            throws RaftLogIOException {
        AppendEntriesRequestProto request = super.newAppendEntriesRequest(callId, heartbeat);
        if (request != null) {
            for (LogEntryProto entry : request.getEntriesList()) {
                if (entry.getStateMachineLogEntry().getClientId().equals(followerAsClient)) {
                    awaitedIndex = entry.getIndex();
                }
            }
            if (request.hasPreviousLog()) {
                toldIndex = Math.min(
                        request.getLeaderCommit(), request.getPreviousLog().getIndex() + request.getEntriesCount());
            } else if (!hasPendingDataRequests()) {
                // The leader's log does not reach back to the follower's end, so no heartbeat could tell it more.
                toldIndex = request.getLeaderCommit();
            }
        }
        return request;
    }

    /**
     * Pauses between requests to get a snapshot, which Ratis would repeat at full speed while the follower pulls its
     * copy.
     */
    @Override
    public @Nullable TermIndex shouldNotifyToInstallSnapshot() {
        TermIndex firstInLog = super.shouldNotifyToInstallSnapshot();
        if (firstInLog != null && getFollower().hasAttemptedToInstallSnapshot()) {
            LockSupport.parkNanos(
                    TimeUnit.MILLISECONDS.toNanos(getServer().properties().minRpcTimeoutMs() / 4));
        }
        return firstInLog;
    }

    /**
     * Lets entries go to a follower whose snapshot ends just before the leader's log begins. Ratis would ask it for a
     * snapshot for ever, since the leader lacks the entry before. That entry needs no check, as it is committed.
     */
    @Override
    public boolean shouldInstallSnapshot(boolean hasSnapshot) {
        FollowerInfo follower = getFollower();
        boolean continuesItsSnapshot = follower.hasAttemptedToInstallSnapshot()
                && follower.getNextIndex() == follower.getSnapshotIndex() + 1
                && follower.getNextIndex() == getRaftLog().getStartIndex();
        return !continuesItsSnapshot && super.shouldInstallSnapshot(hasSnapshot);
    }
}
