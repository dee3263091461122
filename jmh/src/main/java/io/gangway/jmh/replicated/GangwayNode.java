package io.gangway.jmh.replicated;

import io.gangway.Codecs;
import io.gangway.Table;
import io.gangway.cluster.ClusterOptions;
import io.gangway.cluster.Node;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node with the default options. */
record GangwayNode(Node node, Table<byte[], byte[]> data, Table<Integer, Long> counters) implements Replicated {
    /** Returns once the node has joined, and has caught up. */
    static GangwayNode open(Path directory, String address, List<String> members, @Nullable Path seed) {
        ClusterOptions.Builder options = ClusterOptions.builder(address, members);
        Node node = Node.open(directory, (seed == null ? options : options.seed(seed)).build());
        if (!node.awaitReady(Duration.ofMinutes(20))) {
            throw new IllegalStateException(node.status().getTrouble());
        }
        return new GangwayNode(
                node, node.store().table("data"), node.store().table("counters", Codecs.INT, Codecs.LONG));
    }

    @Override
    public boolean leads() {
        return node.status().getRole().equals("leader");
    }

    @Override
    public void put(byte[] key, byte[] value) {
        node.store().put(data, key, value);
    }

    @Override
    public void increment() {
        node.store().update(tx -> tx.put(counters, 0, tx.getOrDefault(counters, 0, 0L) + 1));
    }
}
