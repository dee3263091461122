package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.gangway.Range;
import io.gangway.Store;
import io.gangway.StoreFailedException;
import io.gangway.Table;
import io.gangway.UnavailableException;
import io.gangway.io.Concurrently;
import io.gangway.twophase.ResourceManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes that come, go and fall behind. */
class MembersTest {
    private static final int RETAINED_BYTES = 64 << 10;

    @TempDir
    Path home;

    private Nodes nodes;

    @BeforeEach
    void chooseAddresses() {
        nodes = new Nodes(home, 3);
    }

    @AfterEach
    void stop() {
        nodes.close();
    }

    @Test
    void commitsBeginOnceAllHaveJoinedWithTheSeedsData() {
        try (Store single = Store.open(home.resolve("single"))) {
            single.put(Nodes.tableOf(single), "seeded", 1L);
        }
        nodes.tuning = options -> options.seed(home.resolve("single"));
        nodes.open(1);
        Node first = nodes.open(0, nodes.options(0).timeout(Duration.ofMillis(300)));
        assertThat(first.awaitReady(Duration.ofMillis(400))).isFalse();
        assertThatThrownBy(() -> first.store().table("early"))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("not ready");

        Nodes.ready(nodes.open(2));

        assertThat(nodes.get(2, "seeded")).isEqualTo(1);
        assertThat(nodes.store(1).tableNames()).containsExactly("accounts");
    }

    @Test
    void aRollingRestartFailsNoCallOnTheNodesThatRun() {
        nodes.start();
        long expected = 0;
        for (int round = 0; round < 3; round++) {
            int restarted = round == 0 ? nodes.leader() : round;
            AtomicBoolean done = new AtomicBoolean();
            LongAdder commits = new LongAdder();
            CompletableFuture<Void> load = Concurrently.start(4, thread -> {
                int number = (restarted + 1 + thread % 2) % 3;
                Table<String, Long> table = nodes.table(number);
                while (!done.get()) {
                    nodes.store(number)
                            .update(writes -> writes.put(
                                    table, "by " + thread, writes.getOrDefault(table, "by " + thread, 0L) + 1));
                    commits.increment();
                }
            });
            Concurrently.awaitThat(() -> commits.sum() > 0);
            nodes.store(restarted).close();
            Nodes.ready(nodes.open(restarted));
            done.set(true);
            load.join();
            expected += commits.sum();
        }

        assertThat(nodes.store(0).scan(nodes.table(0), Range.all()).stream()
                        .mapToLong(Map.Entry::getValue)
                        .sum())
                .isEqualTo(expected);
    }

    @Test
    void aWipedFounderIsReplacedAndARemovedMemberStops() throws IOException {
        nodes.start().put(0, "rope", 1);
        String cluster = nodes.node(0).status().getClusterId();
        nodes.close(0);
        nodes.wipe(0);
        Nodes.ready(nodes.open(0));
        assertThat(nodes.node(0).status().getClusterId()).isEqualTo(cluster);
        assertThat(nodes.get(0, "rope")).isEqualTo(1);

        int removed = (nodes.leader() + 1) % 3;
        Node other = nodes.node((removed + 1) % 3);
        assertThatThrownBy(() -> other.removeMember("127.0.0.1:1")).isInstanceOf(IllegalArgumentException.class);
        other.removeMember(nodes.addresses.get(removed));

        assertThat(other.members()).hasSize(2).doesNotContain(nodes.addresses.get(removed));
        Concurrently.awaitThat(() -> nodes.node(removed).status().getRole().equals("stopped"));
        assertThatThrownBy(() -> nodes.put(removed, "rope", 2))
                .isInstanceOf(StoreFailedException.class)
                .hasMessageContaining("removed");

        nodes.close(removed);
        int last = nodes.leader();
        int left = 3 - removed - last;
        nodes.node(left).removeMember(nodes.addresses.get(last));
        nodes.put(left, "rope", 3);
        assertThat(nodes.node(left).members()).containsExactly(nodes.addresses.get(left));
    }

    private void writeUntilTheLogBeginsAfter(int leader, long index) throws IOException {
        Store store = nodes.store(leader);
        Table<byte[], byte[]> blobs = store.table("blobs");
        while (firstIndexOf(leader) <= index) {
            store.put(blobs, new byte[1], new byte[20_000]);
        }
    }

    private long firstIndexOf(int number) throws IOException {
        Path log = nodes.directory(number)
                .resolve("raft")
                .resolve(nodes.node(number).status().getClusterId())
                .resolve("current");
        try (Stream<Path> files = Files.list(log)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.startsWith("log_"))
                    .mapToLong(name -> Long.parseLong(name.replaceAll("^\\D+|-.*", "")))
                    .min()
                    .orElse(0);
        }
    }

    @Test
    void aNodeThatHasMissedTheLogPullsACopyAndKeepsItsHandles() throws IOException {
        nodes.tuning = options -> options.retainedLogBytes(RETAINED_BYTES);
        nodes.start().put(0, "rope", 1);
        int leader = nodes.leader();
        int behind = (leader + 1) % 3;
        assertThat(nodes.get(behind, "rope")).isEqualTo(1);
        nodes.close(behind);
        nodes.put(leader, "rope", 2);
        long missed = nodes.node(leader).status().getAppliedIndex();
        writeUntilTheLogBeginsAfter(leader, missed + 1);
        writeUntilTheLogBeginsAfter((leader + 2) % 3, missed + 1);

        Table<String, Long> handle = Nodes.tableOf(nodes.open(behind).store());

        assertThat(nodes.store(behind).get(handle, "rope")).isEqualTo(2);
        Concurrently.awaitThat(() -> nodes.node(behind).status().getCopiesPulled() > 0);
        nodes.close(behind);
        nodes.put(leader, "rope", 3);
        Nodes.ready(nodes.open(behind));
        assertThat(nodes.get(behind, "rope")).isEqualTo(3);
    }

    /** Ratis alone would tell such a node for ever to get a snapshot. A repeated entry may shift the case by one. */
    @Test
    void aNodeWhoseLogEndsJustBeforeTheLeadersBeginsCatchesUp() throws IOException {
        nodes.tuning = options -> options.retainedLogBytes(RETAINED_BYTES);
        nodes.start().put(0, "rope", 1);
        int leader = nodes.leader();
        int behind = (leader + 1) % 3;
        Table<byte[], byte[]> blobs = nodes.store(behind).table("blobs");
        // A value that is larger than a segment ends one, and four such segments are retained.
        byte[] large = new byte[20_000];
        nodes.store(behind).put(blobs, new byte[1], large);
        long last = nodes.node(behind).status().getAppliedIndex();
        nodes.close(behind);
        Table<byte[], byte[]> onLeader = nodes.store(leader).table("blobs");
        for (int i = 0; i < 5; i++) {
            nodes.store(leader).put(onLeader, new byte[1], large);
        }
        Concurrently.awaitThat(() -> assertDoesNotThrow(() -> firstIndexOf(leader)) >= last);

        Nodes.ready(nodes.open(behind));

        assertThat(nodes.node(behind).status().getAppliedIndex()).isGreaterThan(last + 5);
    }

    @Test
    void withoutAMajorityCallsEndAndASurvivorSeedsANewCluster() throws Exception {
        nodes.start().put(0, "rope", 1);
        nodes.close();
        Node survivor = nodes.open(0, nodes.options(0).timeout(Duration.ofMillis(200)));
        Table<String, Long> table = nodes.table(0);

        assertThatThrownBy(() -> survivor.store().get(table, "rope"))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("no leader");
        assertThatThrownBy(() -> survivor.store().put(table, "rope", 2L)).isInstanceOf(UnavailableException.class);
        assertThatThrownBy(() -> survivor.removeMember(nodes.addresses.get(1)))
                .isInstanceOf(UnavailableException.class);
        XAResource resource = ResourceManager.of(survivor.store()).connect().xaResource();
        assertThat(SharedStoreTest.codeOf(() -> resource.recover(XAResource.TMSTARTRSCAN)))
                .isEqualTo(XAException.XAER_RMFAIL);
        assertThat(survivor.local().get(table, "rope")).isEqualTo(1);
        assertThat(survivor.status().isReady()).isFalse();
        nodes.close();

        try (Nodes fresh = new Nodes(home.resolve("fresh"), 1)) {
            fresh.tuning = options -> options.seed(nodes.directory(0));
            assertThat(fresh.start().get(0, "rope")).isEqualTo(1);
        }
    }
}
