package io.gangway.cluster.ratis;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/**
 * Everything in which a node departs from Ratis's defaults. It keeps their sync before each answer, and the pre-vote.
 */
final class RatisSettings {
    /** Ratis keeps whole segments on the heap, decoded. */
    static final int SEGMENT_BYTES = 4 << 20;

    private static final int SMALLEST_SEGMENT_BYTES = 16 << 10;

    private RatisSettings() {}

    static RaftProperties of(Config config, Path storage, boolean mayFound) {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, new Transport());
        GrpcConfigKeys.Server.setHost(properties, config.bind().host());
        GrpcConfigKeys.Server.setPort(properties, config.bind().port());
        RaftServerConfigKeys.setStorageDir(properties, List.of(storage.toFile()));
        setTimes(properties, config.electionTimeout().toMillis(), mayFound);
        setLog(properties, config.retainedLogBytes());
        return properties;
    }

    private static void setTimes(RaftProperties properties, long electionMillis, boolean mayFound) {
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(electionMillis));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(2 * electionMillis));
        if (mayFound) {
            // A founder has nobody to wait for.
            RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(electionMillis / 10));
            RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(electionMillis / 5));
        }
        // A leader that stepped down for lack of a majority may stand again soon. It may have the longest log, and then
        // no other node can win.
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(2 * electionMillis));
        // A node that was frozen for however long goes on, and does not close itself.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));
        RaftServerConfigKeys.setStagingTimeout(properties, millis(Math.max(10_000, 6 * electionMillis)));
        // A follower that comes back must hear from the leader before it calls an election.
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(
                properties, "1ms,3, " + electionMillis / 4 + "ms," + Integer.MAX_VALUE / 2);
        // The replica has batched its requests already, and knows a repeat by itself.
        RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(100));
    }

    private static void setLog(RaftProperties properties, long retainedBytes) {
        SizeInBytes segment =
                SizeInBytes.valueOf(Math.max(SMALLEST_SEGMENT_BYTES, Math.min(SEGMENT_BYTES, retainedBytes / 4)));
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, segment);
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, segment);
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
        RaftServerConfigKeys.Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(3L * SEGMENT_BYTES));
        RaftServerConfigKeys.Log.setQueueByteLimit(properties, SizeInBytes.valueOf(4L * SEGMENT_BYTES));
        RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf(SEGMENT_BYTES + (64 << 10)));
        GrpcConfigKeys.Server.setLeaderOutstandingAppendsMax(properties, 4);
        GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(2L * SEGMENT_BYTES));
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        // Otherwise Ratis logs and syncs an extra entry whenever the commit index moves.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        // A follower that is too far behind is only told so, and pulls a copy.
        RaftServerConfigKeys.Log.Appender.setInstallSnapshotEnabled(properties, false);
    }

    static Parameters parametersOf(Config config) {
        Parameters parameters = new Parameters();
        Config.Tls tls = config.tls();
        if (tls != null) {
            GrpcConfigKeys.TLS.setConf(
                    parameters,
                    GrpcTlsConfig.newBuilder()
                            .setKeyManager(tls.keys())
                            .setTrustManager(tls.trust())
                            .setMutualTls(true)
                            // The JDK's takes any key manager, and words its refusals as users know them.
                            .setSslProvider(SslProvider.JDK)
                            .build());
        }
        return parameters;
    }

    private static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }
}
