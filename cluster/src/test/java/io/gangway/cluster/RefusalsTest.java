package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.gangway.CorruptionException;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.StoreLockedException;
import io.gangway.io.Concurrently;
import io.gangway.simulation.Shell;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Operators' mistakes: each is a clear error that leaves the JVM running and the data alone. */
class RefusalsTest {
    private static final Duration BRIEFLY = Duration.ofMillis(100);

    @TempDir
    Path home;

    private Nodes nodes;

    @BeforeEach
    void chooseAnAddress() {
        nodes = new Nodes(home, 1);
    }

    @AfterEach
    void stop() {
        nodes.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "host", "host:", ":7000", "host:0", "host:65536", "::1:7000", "http://host:7000", "a:1,b:2"})
    void aMalformedAddress(String address) {
        assertThatThrownBy(() -> ClusterOptions.builder(address, List.of(address)))
                .hasMessageContaining("host:port");
    }

    @Test
    void optionsThatCannotWork() {
        assertThatThrownBy(() -> ClusterOptions.builder("a:1", List.of("b:1"))).hasMessageContaining("own address");
        assertThatThrownBy(() -> ClusterOptions.builder("a:1", List.of("a:1", " A:1")))
                .hasMessageContaining("twice");
        assertThatThrownBy(() -> ClusterOptions.builder("a:1", List.of("a:1")).build())
                .hasMessageContaining("tls or plaintext");
        assertThatThrownBy(() -> nodes.options(0).bind("0.0.0.0:1").build()).hasMessageContaining("tls or plaintext");
        assertThatThrownBy(() ->
                        nodes.options(0).store(Options.builder().archive(home).build()))
                .hasMessageContaining("archive");
        assertThatThrownBy(() ->
                        nodes.options(0).store(Options.builder().readOnly(true).build()))
                .hasMessageContaining("read-only");
        assertThat(ClusterOptions.builder("[::1]:1", List.of("localhost:1", " [::1]:1 "))
                        .build())
                .isNotNull();
    }

    @Test
    void aPortInUseOrAMissingSeedCreatesNothing() throws IOException {
        try (ServerSocket taken = Ports.listen(Ports.portOf(nodes.addresses.get(0)))) {
            assertThatThrownBy(() -> nodes.open(0))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("cannot listen at 127.0.0.1:" + taken.getLocalPort());
        }
        assertThatThrownBy(() -> nodes.open(0, nodes.options(0).seed(home.resolve("typo"))))
                .hasMessageContaining("holds no store");

        assertThat(nodes.directory(0)).doesNotExist();
        assertThat(Thread.getDefaultUncaughtExceptionHandler()).isNull();
    }

    @Test
    void theDirectoryOfAPlainStore() {
        Store.open(nodes.directory(0)).close();

        assertThatThrownBy(() -> nodes.open(0)).hasMessageContaining("as its seed");

        assertThat(nodes.directory(0).resolve("raft")).doesNotExist();
    }

    @Test
    void aDirectoryThatIsInUseHasMovedOrHasLostFiles() throws IOException {
        nodes.start().put(0, "rope", 1);
        Path raft = nodes.directory(0).resolve("raft");
        Path votes = raft.resolve(nodes.node(0).status().getClusterId()).resolve("current/raft-meta");
        assertThatThrownBy(() -> Node.open(nodes.directory(0), nodes.options(0).build()))
                .isInstanceOf(StoreLockedException.class);
        nodes.close();

        String elsewhere = Ports.freeAddress();
        assertThatThrownBy(() -> nodes.open(0, ClusterOptions.builder(elsewhere, List.of(elsewhere))))
                .hasMessageContaining("belongs to the node at");
        for (Path lost : List.of(raft.resolve("member"), votes)) {
            Path aside = Files.move(lost, home.resolve("aside"));
            assertThatThrownBy(() -> nodes.open(0))
                    .isInstanceOf(CorruptionException.class)
                    .hasMessageContaining("is missing");
            Files.move(aside, lost);
        }

        assertThat(nodes.start().get(0, "rope")).isEqualTo(1);
    }

    @Test
    void aNodeOfAnotherClusterInTheListIsNotJoined() {
        try (Nodes theirs = new Nodes(home.resolve("theirs"), 2).start()) {
            nodes.addresses.add(theirs.addresses.get(0));
            Node node = nodes.open(0);

            Concurrently.awaitThat(
                    () -> String.valueOf(node.status().getTrouble()).contains("belongs to another cluster"));

            assertThat(node.awaitReady(BRIEFLY)).isFalse();
            assertThat(theirs.node(0).members()).hasSize(2);
        }
    }

    @Test
    void aSeedThatTheFounderLacksStopsTheNodeThatHasIt() {
        nodes.addresses.add(Ports.freeAddress());
        nodes.open(0);
        Node seeded = nodes.open(1, nodes.options(1).seed(home.resolve("backup")));

        assertThatThrownBy(() -> seeded.awaitReady(Nodes.PATIENCE))
                .isInstanceOf(StoreFailedException.class)
                .hasMessageContaining("Give the seed to");
    }

    @Test
    void onlyATrustedCertificateGetsIn() throws Exception {
        KeyStore trusted = certificate("trusted");
        KeyStore stranger = certificate("stranger");
        nodes.addresses.add(Ports.freeAddress());
        nodes.tuning = options -> options.tls(keysOf(trusted), trustIn(trusted));
        nodes.start().put(1, "rope", 1);
        nodes.close(1);

        for (KeyStore believed : List.of(trusted, stranger)) {
            Node node = nodes.open(1, nodes.options(1).tls(keysOf(stranger), trustIn(believed)));
            Concurrently.awaitThat(
                    () -> String.valueOf(node.status().getTrouble()).contains("certificates"));
            assertThat(node.awaitReady(BRIEFLY)).isFalse();
            nodes.close(1);
        }

        Nodes.ready(nodes.open(1));
        assertThat(nodes.get(1, "rope")).isEqualTo(1);
    }

    private KeyStore certificate(String name) throws Exception {
        Path file = home.resolve(name + ".p12");
        Shell.run(
                Path.of(System.getProperty("java.home"), "bin", "keytool"),
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + name,
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                file,
                "-storepass",
                "secret");
        return KeyStore.getInstance(file.toFile(), "secret".toCharArray());
    }

    private static KeyManager keysOf(KeyStore store) {
        return assertDoesNotThrow(() -> {
            KeyManagerFactory factory = KeyManagerFactory.getInstance("PKIX");
            factory.init(store, "secret".toCharArray());
            return factory.getKeyManagers()[0];
        });
    }

    private static TrustManager trustIn(KeyStore store) {
        return assertDoesNotThrow(() -> {
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return factory.getTrustManagers()[0];
        });
    }
}
