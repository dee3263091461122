package io.gangway.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.cluster.Node;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class NodeConfigurationTest {
    @TempDir
    Path directory;

    private static String freeAddress() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "127.0.0.1:" + probe.getLocalPort();
        }
    }

    private ApplicationContextRunner nodeAt(String address, String members) {
        return Applications.in(directory)
                .withPropertyValues("gangway.cluster.address=" + address, "gangway.cluster.members=" + members);
    }

    @Test
    void anAddressMakesTheStoreANodeThatFollowsTransactions() throws IOException {
        String address = freeAddress();
        nodeAt(address, address)
                .withPropertyValues("gangway.cluster.ready-timeout=1m")
                .run(context -> {
                    Node node = context.getBean(Node.class);
                    Table<String, Long> table =
                            context.getBean(Store.class).table("accounts", Codecs.STRING, Codecs.LONG);

                    new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
                            .executeWithoutResult(
                                    status -> context.getBean(WriteAccess.class).put(table, "rope", 1L));

                    assertThat(node.local().get(table, "rope")).isEqualTo(1);
                    assertThat(Applications.health(context)).isEqualTo("UP");
                });
    }

    @Test
    void aNodeWithoutItsPeersStartsAndIsOutOfService() throws IOException {
        String address = freeAddress();
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            nodeAt(address, address + ", 127.0.0.1:" + silent.getLocalPort())
                    .run(context -> assertThat(Applications.health(context)).isEqualTo("OUT_OF_SERVICE"));
        }
    }

    @Test
    void itNeverFallsBackToASingleStore() {
        ApplicationContextRunner withoutTheModule =
                nodeAt("127.0.0.1:1", "127.0.0.1:1").withClassLoader(new FilteredClassLoader(Node.class));
        for (ApplicationContextRunner runner : List.of(withoutTheModule, nodeAt("", "127.0.0.1:1"))) {
            runner.run(context ->
                    assertThat(context).getFailure().hasStackTraceContaining("gangway-cluster on the class path"));
        }
        nodeAt("127.0.0.1:1", "127.0.0.1:2")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("own address"));
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aTemporaryStoreIgnoresTheCluster() {
        nodeAt("127.0.0.1:1", "127.0.0.1:1")
                .withPropertyValues("gangway.temporary=true")
                .run(context -> assertThat(context).hasSingleBean(Store.class).doesNotHaveBean(Node.class));
    }
}
