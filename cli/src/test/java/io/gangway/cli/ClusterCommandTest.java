package io.gangway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.cluster.ClusterOptions;
import io.gangway.cluster.Node;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterCommandTest {
    @Test
    void statusShowsARunningNodeAndTheOtherCommandsOnlyReadAStoppedOne(@TempDir Path home) throws IOException {
        String address;
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + probe.getLocalPort();
        }
        Path directory = home.resolve("node");
        try (Node node = Node.open(
                directory, ClusterOptions.builder(address, List.of(address)).build())) {
            assertThat(node.awaitReady(Duration.ofMinutes(1))).isTrue();
            node.store().table("accounts");

            assertThat(Run.gangway("cluster", "status", ProcessHandle.current().pid(), "--store", directory, "--json")
                            .succeeds()
                            .replace(" ", ""))
                    .contains(
                            "\"role\":\"leader\"",
                            "\"address\":\"" + address + "\",\"leader\":true,\"reachable\":true");
            Run.gangway("backup", directory, home.resolve("backup")).succeeds();
        }

        assertThat(Run.gangway("info", directory).succeeds()).contains("accounts");
        assertThat(Run.gangway("compact", directory).err()).contains("only that node may write");
        assertThat(Run.gangway("cluster", "status", directory).err()).contains("start the node");
        Run.gangway("compact", home.resolve("backup")).succeeds();
    }
}
