package io.gangway.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.io.Concurrently;
import io.gangway.twophase.ResourceManager;
import io.gangway.twophase.XaConnection;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.management.ObjectName;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What users do with a cluster that is well. The engine's tests have the verdicts in detail. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SharedStoreTest {
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private Nodes nodes;

    @BeforeAll
    void start(@TempDir Path home) {
        nodes = new Nodes(home, 3);
        nodes.tuning =
                options -> options.store(Options.builder().meterRegistry(meters).build());
        nodes.start();
    }

    @AfterAll
    void stop() {
        nodes.close();
        assertThat(meters.getMeters()).isEmpty();
    }

    @Test
    void everyNodeReadsAtOnceWhatAnotherHasCommitted() {
        for (long value = 0; value < 24; value++) {
            nodes.put((int) value % 3, "rope", value);
            assertThat(nodes.get((int) (value + value / 3 % 2 + 1) % 3, "rope")).isEqualTo(value);
        }
    }

    @Test
    void everyNodeGetsThroughOnAHotKeyAndNoIncrementIsLost() {
        Concurrently.start(9, number -> {
                    Table<String, Long> table = nodes.table(number % 3);
                    for (int i = 0; i < 10; i++) {
                        nodes.store(number % 3)
                                .update(writes -> writes.put(table, "hot", writes.getOrDefault(table, "hot", 0L) + 1));
                    }
                })
                .join();

        assertThat(nodes.get(0, "hot")).isEqualTo(9 * 10);
    }

    @Test
    void consumersOnAllNodesTakeEachJobOnceAndWakeOnOthersCommits() {
        Queue<Long> taken = new ConcurrentLinkedQueue<>();
        CompletableFuture<Void> consumers = Concurrently.start(3, number -> {
            Store store = nodes.store(number);
            Table<Long, Integer> jobs = store.table("jobs", Codecs.LONG, Codecs.INT);
            for (boolean more = true; more; ) {
                CompletableFuture<Void> watch = store.watch(jobs, Range.all());
                Map.Entry<Long, Integer> job = store.compute(writes -> {
                    Map.Entry<Long, Integer> first = writes.firstForUpdate(jobs, Range.all());
                    if (first != null) {
                        writes.delete(jobs, first.getKey());
                    }
                    return first;
                });
                if (job == null) {
                    watch.join();
                } else {
                    taken.add(job.getKey());
                    more = job.getValue() < 20;
                }
                watch.cancel(false);
            }
        });
        List<Long> ids = new ArrayList<>();
        for (int i = 0; i < 23; i++) {
            Store store = nodes.store(i % 3);
            ids.add(store.sequence("jobs").next());
            // The last three tell their consumers to stop, and sort last.
            store.put(store.table("jobs", Codecs.LONG, Codecs.INT), ids.get(i) + (i < 20 ? 0 : 1L << 40), i);
        }
        consumers.join();

        assertThat(taken.stream().map(key -> key % (1L << 40)))
                .containsExactlyInAnyOrderElementsOf(ids)
                .doesNotHaveDuplicates();
    }

    @Test
    void aLargeTransactionReachesEveryNode() {
        byte[] value = new byte[9 << 20];
        new SplittableRandom(1).nextBytes(value);
        Store writer = nodes.store((nodes.leader() + 1) % 3);

        writer.put(writer.table("blobs"), new byte[1], value);

        for (int number = 0; number < 3; number++) {
            assertThat(Arrays.mismatch(
                            nodes.store(number).get(nodes.store(number).table("blobs"), new byte[1]), value))
                    .isEqualTo(-1);
        }
    }

    @Test
    void asynchronousCommitsKeepTheirOrderAndAnInterruptEndsNothing() {
        Store store = nodes.store(nodes.leader());
        Table<String, Long> table = Nodes.tableOf(store);
        List<CompletableFuture<Void>> commits = new ArrayList<>();
        Concurrently.underInterrupts(() -> {
            for (long value = 1; value <= 50; value++) {
                Transaction transaction = store.begin();
                transaction.put(table, "ordered", value);
                commits.add(transaction.commitAsync());
            }
        });
        commits.forEach(CompletableFuture::join);

        assertThat(nodes.get(0, "ordered")).isEqualTo(50);
    }

    @Test
    void anXaBranchIsListedForcedAndForgottenThroughOtherNodes() throws Exception {
        XaConnection connection = ResourceManager.of(nodes.store(0)).connect();
        XAResource first = connection.xaResource();
        XAResource second = ResourceManager.of(nodes.store(1)).connect().xaResource();
        List<Xid> branches = List.of(new SimpleXid(1), new SimpleXid(2));
        for (Xid xid : branches) {
            first.start(xid, XAResource.TMNOFLAGS);
            connection.put(nodes.table(0), "branch " + xid.getFormatId(), 1L);
            first.end(xid, XAResource.TMSUCCESS);
            first.prepare(xid);
        }
        assertThat(second.recover(XAResource.TMSTARTRSCAN)).hasSize(2);
        assertThat(codeOf(() -> second.start(branches.get(0), XAResource.TMNOFLAGS)))
                .isEqualTo(XAException.XAER_DUPID);

        second.commit(branches.get(0), false);
        ResourceManager.of(nodes.store(2)).forceRollback(branches.get(1), "a test");

        assertThat(codeOf(() -> first.commit(branches.get(0), false))).isEqualTo(XAException.XAER_NOTA);
        assertThat(codeOf(() -> first.commit(branches.get(1), false))).isEqualTo(XAException.XA_HEURRB);
        second.forget(branches.get(1));
        assertThat(first.recover(XAResource.TMSTARTRSCAN)).isEmpty();
        assertThat(nodes.get(2, "branch 1")).isEqualTo(1);
        assertThat(nodes.get(2, "branch 2")).isNull();
    }

    static int codeOf(ThrowableAssert.ThrowingCallable call) {
        return ((XAException) catchThrowable(call)).errorCode;
    }

    @Test
    void theMetersAndTheBeanShowTheCluster() throws Exception {
        Node node = nodes.node(1);
        Concurrently.awaitThat(() ->
                node.status().getReachableMembers().size() == 3 && node.leader().isPresent());
        String store = nodes.directory(1).toString();
        ObjectName name = new ObjectName("io.gangway:type=Node,store=" + ObjectName.quote(store));

        assertThat(node.members()).containsExactlyInAnyOrderElementsOf(nodes.addresses);
        assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(name, "Address"))
                .isEqualTo(nodes.addresses.get(1));
        assertThat(meters.get("gangway.cluster.members")
                        .tag("store", store)
                        .gauge()
                        .value())
                .isEqualTo(3);
        assertThat(meters.get("gangway.waits")
                        .tags("store", store, "event", "replication")
                        .functionTimer())
                .satisfies(waits -> {
                    double before = waits.count();
                    nodes.get(1, "rope");
                    assertThat(waits.count()).isGreaterThan(before);
                });
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aNodeListensOnlyAtItsAddress() throws IOException {
        List<String> sockets = new ArrayList<>();
        for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
            sockets.addAll(Files.exists(Path.of(table)) ? Files.readAllLines(Path.of(table)) : List.of());
        }
        String port = ":%04X".formatted(Ports.portOf(nodes.addresses.get(0)));

        assertThat(sockets.stream()
                        .map(line -> line.strip().split(" +"))
                        .filter(row -> row[1].endsWith(port) && row[3].equals("0A")))
                .singleElement()
                .satisfies(row -> assertThat(row[1]).endsWith("0100007F" + port));
    }
}
