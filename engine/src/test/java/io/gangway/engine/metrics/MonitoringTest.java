package io.gangway.engine.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreMXBean;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.testing.Task;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.core.instrument.noop.NoopTimer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

    @TempDir
    Path temporary;

    private Path directory;
    private Store store;
    private Table<String, Long> table;

    @BeforeEach
    void open() {
        directory = temporary.resolve("a,b=c");
        store = open(directory);
        table = store.table("t", Codecs.STRING, Codecs.LONG);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void metersFollowCommitsCheckpointsAndReadsAcrossACollection() {
        System.gc();
        store.put(table, "a", 1L);
        store.checkpoint();
        store.get(table, "a");
        store.get(table, "a");

        assertThat(registry.get("gangway.commits").timer().count()).isOne();
        assertThat(registry.get("gangway.checkpoints").functionCounter().count())
                .isOne();
        assertThat(registry.get("gangway.cache.gets")
                        .tag("result", "hit")
                        .functionCounter()
                        .count())
                .isPositive();
        assertThat(registry.get("gangway.pages.live").gauge().value())
                .isEqualTo(store.stats().liveBytes());
    }

    @Test
    void aLockTimeoutShowsAsAWaitAndAConflict() throws Exception {
        timeOutOnAPreparedKey();

        assertThat(registry.get("gangway.prepared").gauge().value()).isOne();
        assertThat(registry.get("gangway.conflicts").functionCounter().count()).isOne();
        assertThat(registry.get("gangway.waits")
                        .tag("event", "key_lock")
                        .functionTimer()
                        .count())
                .isPositive();
        assertThat(bean().getOldestPreparedMillis()).isGreaterThanOrEqualTo(50);
        assertThat(bean().getWaits()).anySatisfy(wait -> {
            assertThat(wait.getEvent()).isEqualTo("key_lock");
            assertThat(wait.getNanos()).isPositive();
            assertThat(wait.getWaiting()).isZero();
        });
    }

    @Test
    void theBeanTimesCommitsOnceAskedWithoutARegistry() throws Exception {
        store.close();
        store = Store.open(directory);
        assertThat(bean().getCommitNanos()).isZero();

        store.put(store.table("t", Codecs.STRING, Codecs.LONG), "a", 1L);

        assertThat(bean().getCommitNanos()).isPositive();
        assertThat(bean().getLogFlushNanos()).isPositive();
    }

    @Test
    void closingRemovesTheBeanAndOnlyThisStoresMeters() throws Exception {
        List<Meter> own = registry.getMeters();
        open(temporary.resolve("other")).close();
        assertThat(registry.getMeters()).containsExactlyInAnyOrderElementsOf(own);
        assertThat(own).extracting(meter -> meter.getId().getTag("store")).containsOnly(directory.toString());

        store.close();

        assertThat(registry.getMeters()).isEmpty();
        assertThat(server.isRegistered(name())).isFalse();
    }

    @Test
    void aRecordingStartedAfterOpenHasLongWaitsAndCheckpoints() throws Exception {
        Path file = temporary.resolve("recording.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            timeOutOnAPreparedKey();
            store.checkpoint();
            recording.dump(file);
        }

        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        assertThat(events).anyMatch(event -> has(event, "io.gangway.LongWait", "event", "key_lock"));
        assertThat(events).anyMatch(event -> has(event, "io.gangway.Checkpoint", "cause", "request"));
    }

    @Test
    void aSecondCloseWaitsUntilTheMetersAreGone() {
        CompletableFuture<Void> removing = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        registry.config().onMeterRemoved(meter -> {
            removing.complete(null);
            released.join();
        });
        Task<Void> first = Task.run(store::close);
        removing.join();

        Task<Void> second = Task.run(store::close);
        try {
            second.blocked();
        } finally {
            released.complete(null);
        }

        second.join();
        assertThat(registry.getMeters()).isEmpty();
        first.join();
    }

    @Test
    void aRegistryThatThrowsFailsNoCommit() {
        MeterRegistry faulty = new SimpleMeterRegistry() {
            @Override
            protected Timer newTimer(Meter.Id id, DistributionStatisticConfig config, PauseDetector detector) {
                return new NoopTimer(id) {
                    @Override
                    public void record(long amount, TimeUnit unit) {
                        throw new IllegalStateException("thrown on purpose");
                    }
                };
            }
        };
        store.close();
        store = Store.open(directory, Options.builder().meterRegistry(faulty).build());
        table = store.table("t", Codecs.STRING, Codecs.LONG);

        store.put(table, "a", 1L);
        Transaction tx = store.begin();
        tx.put(table, "b", 2L);

        assertThat(tx.commitAsync()).succeedsWithin(Task.PATIENCE);
        assertThat(store.stats().commits()).isEqualTo(2);
    }

    private static boolean has(RecordedEvent event, String type, String field, String value) {
        return event.getEventType().getName().equals(type)
                && event.getString(field).equals(value);
    }

    private void timeOutOnAPreparedKey() {
        try (Transaction holder = store.begin()) {
            holder.put(table, "held", 1L);
            holder.prepare(new byte[] {1});
        }
        assertThatThrownBy(() -> store.put(table, "held", 2L)).isInstanceOf(ConflictException.class);
    }

    private Store open(Path path) {
        return Store.open(
                path,
                Options.builder()
                        .meterRegistry(registry)
                        .lockTimeout(Duration.ofMillis(200))
                        .build());
    }

    private ObjectName name() throws Exception {
        return new ObjectName("io.gangway:type=Store,store=" + ObjectName.quote(directory.toString()));
    }

    private StoreMXBean bean() throws Exception {
        return JMX.newMXBeanProxy(server, name(), StoreMXBean.class);
    }
}
