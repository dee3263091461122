package io.gangway.jmh.replicated;

import com.sleepycat.je.Database;
import com.sleepycat.je.DatabaseConfig;
import com.sleepycat.je.DatabaseEntry;
import com.sleepycat.je.Durability;
import com.sleepycat.je.EnvironmentConfig;
import com.sleepycat.je.rep.ReplicatedEnvironment;
import com.sleepycat.je.rep.ReplicationConfig;
import io.gangway.jmh.engines.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Berkeley DB JE's replication, with a sync on the master and on the replica that makes the majority. */
final class JeNode implements Replicated {
    private final ReplicatedEnvironment environment;
    private final @Nullable Database data;

    /** With {@code grouped}, a replica waits up to 3 ms to sync several commits at once, which is its default. */
    JeNode(Path directory, String address, List<String> members, boolean grouped) throws IOException {
        EnvironmentConfig config = new EnvironmentConfig();
        config.setAllowCreate(true).setTransactional(true).setLockTimeout(1, TimeUnit.MINUTES);
        config.setCacheSize(Settings.DEFAULT.cacheBytes() + Settings.DEFAULT.bufferBytes());
        config.setDurability(new Durability(
                Durability.SyncPolicy.SYNC, Durability.SyncPolicy.SYNC, Durability.ReplicaAckPolicy.SIMPLE_MAJORITY));
        ReplicationConfig replication = new ReplicationConfig("benchmark", "node" + members.indexOf(address), address);
        replication.setHelperHosts(members.get(0));
        if (!grouped) {
            replication.setConfigParam(ReplicationConfig.REPLICA_MAX_GROUP_COMMIT, "0");
        }
        environment =
                new ReplicatedEnvironment(Files.createDirectories(directory).toFile(), replication, config);
        data = leads()
                ? environment.openDatabase(
                        null, "data", new DatabaseConfig().setAllowCreate(true).setTransactional(true))
                : null;
    }

    @Override
    public boolean leads() {
        return environment.getState().isMaster();
    }

    @Override
    public void put(byte[] key, byte[] value) {
        Objects.requireNonNull(data, "a replica cannot write")
                .put(null, new DatabaseEntry(key), new DatabaseEntry(value));
    }
}
