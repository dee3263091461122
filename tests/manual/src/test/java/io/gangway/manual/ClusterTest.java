package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.cluster.ClusterOptions;
import io.gangway.cluster.Node;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterTest {
    @TempDir
    Path home;

    private String first;
    private String second;
    private String third;
    private KeyManager keys;
    private TrustManager trust;

    @Test
    void aCommitThroughOneNodeIsReadThroughAnother() throws Exception {
        chooseAddresses();
        makeCertificate();
        try (Node one = open(first);
                Node two = open(second)) {
            run(home.resolve("third"), third);

            Store store = two.store();
            assertThat(store.get(store.table("accounts", Codecs.STRING, Codecs.LONG), "ada"))
                    .isEqualTo(10);
            assertThat(one.members()).hasSize(3);
        }
    }

    private void run(Path directory, String own) {
        // snippet begins
        List<String> members = List.of(first, second, third);   // host:port, alike on every node
        try (Node node = Node.open(directory, ClusterOptions.builder(own, members).tls(keys, trust).build())) {
            node.awaitReady(Duration.ofMinutes(1));
            Store store = node.store();
            Table<String, Long> accounts = store.table("accounts", Codecs.STRING, Codecs.LONG);
            store.update(tx -> tx.put(accounts, "ada", tx.getOrDefault(accounts, "ada", 0L) + 10));
        }
        // snippet ends
    }

    private Node open(String address) {
        ClusterOptions.Builder options = ClusterOptions.builder(address, List.of(first, second, third));
        return Node.open(
                home.resolve(address.replace(':', '-')),
                options.tls(keys, trust).timeout(Duration.ofMinutes(1)).build());
    }

    private void chooseAddresses() throws IOException {
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        try (ServerSocket a = new ServerSocket(0, 1, loopback);
                ServerSocket b = new ServerSocket(0, 1, loopback);
                ServerSocket c = new ServerSocket(0, 1, loopback)) {
            first = "127.0.0.1:" + a.getLocalPort();
            second = "127.0.0.1:" + b.getLocalPort();
            third = "127.0.0.1:" + c.getLocalPort();
        }
    }

    private void makeCertificate() throws Exception {
        Path file = home.resolve("node.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=node",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        "secret")
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore certificate = KeyStore.getInstance(file.toFile(), "secret".toCharArray());
        KeyManagerFactory keyFactory = KeyManagerFactory.getInstance("PKIX");
        keyFactory.init(certificate, "secret".toCharArray());
        keys = keyFactory.getKeyManagers()[0];
        TrustManagerFactory trustFactory = TrustManagerFactory.getInstance("PKIX");
        trustFactory.init(certificate);
        trust = trustFactory.getTrustManagers()[0];
    }
}
