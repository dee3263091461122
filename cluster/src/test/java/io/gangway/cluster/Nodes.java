package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.io.Concurrently;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.ratis.util.FileUtils;

/** The nodes of a cluster, in this JVM. The time limits only turn a hang into a failure. */
final class Nodes implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(1);

    final List<String> addresses;
    UnaryOperator<ClusterOptions.Builder> tuning = UnaryOperator.identity();

    private final Path home;
    private final Map<Integer, Node> open = new ConcurrentHashMap<>();

    Nodes(Path home, int count) {
        this.home = home;
        this.addresses = new ArrayList<>(Ports.freeAddresses(count));
    }

    Path directory(int number) {
        return home.resolve("node " + number);
    }

    ClusterOptions.Builder options(int number) {
        return tuning.apply(ClusterOptions.builder(addresses.get(number), addresses)
                .timeout(PATIENCE)
                .electionTimeout(Duration.ofMillis(250)));
    }

    Node open(int number) {
        return open(number, options(number));
    }

    Node open(int number, ClusterOptions.Builder options) {
        Node node = Node.open(directory(number), options.build());
        open.put(number, node);
        return node;
    }

    Nodes start() {
        IntStream.range(0, addresses.size()).forEach(this::open);
        open.values().forEach(Nodes::ready);
        return this;
    }

    static Node ready(Node node) {
        assertThat(node.awaitReady(PATIENCE))
                .as(() -> node + ": " + node.status().getTrouble())
                .isTrue();
        return node;
    }

    Node node(int number) {
        return open.get(number);
    }

    Store store(int number) {
        return node(number).store();
    }

    Table<String, Long> table(int number) {
        return tableOf(store(number));
    }

    static Table<String, Long> tableOf(Store store) {
        return store.table("accounts", Codecs.STRING, Codecs.LONG);
    }

    void put(int number, String key, long value) {
        store(number).put(table(number), key, value);
    }

    Long get(int number, String key) {
        return store(number).get(table(number), key);
    }

    int leader() {
        while (true) {
            for (Map.Entry<Integer, Node> node : open.entrySet()) {
                if (ready(node.getValue()).status().getRole().equals("leader")) {
                    return node.getKey();
                }
            }
        }
    }

    void close(int number) {
        open.remove(number).close();
    }

    void wipe(int number) throws IOException {
        FileUtils.deleteFully(directory(number));
    }

    @Override
    public void close() {
        List<Node> all = List.copyOf(open.values());
        open.clear();
        Concurrently.start(all.size(), number -> all.get(number).close()).join();
    }
}
