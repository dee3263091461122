package io.gangway.compatibility;

import io.gangway.Options;
import io.gangway.cluster.ClusterOptions;
import io.gangway.cluster.Node;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Opens the only member of a cluster. */
final class LoneNode {
    /** A member's directory records its address. A lone member never dials it, and here listens on another port. */
    static final String ADDRESS = "127.0.0.1:7400";

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private LoneNode() {}

    static Node open(Path directory) throws IOException {
        return open(directory, Options.builder().build());
    }

    /** Returns the node once it is ready. */
    static Node open(Path directory, Options options) throws IOException {
        Node node = Node.open(
                directory,
                ClusterOptions.builder(ADDRESS, List.of(ADDRESS))
                        .bind(freeAddress())
                        .store(options)
                        .electionTimeout(Duration.ofMillis(100))
                        .timeout(PATIENCE)
                        .build());
        if (!node.awaitReady(PATIENCE)) {
            try (node) {
                throw new IllegalStateException(
                        "The node is not ready: " + node.status().getTrouble());
            }
        }
        return node;
    }

    private static String freeAddress() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            return "127.0.0.1:" + probe.getLocalPort();
        }
    }
}
