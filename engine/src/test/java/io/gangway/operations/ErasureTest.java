package io.gangway.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.Durability;
import io.gangway.Options;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Call;
import io.gangway.io.Clock;
import io.gangway.io.Environment;
import io.gangway.io.Mounts;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.Survival;
import io.gangway.testing.Quiet;
import io.gangway.testing.Seeds;
import io.gangway.testing.SmallSizes;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After a compaction, no file holds what was deleted or overwritten, whatever a power cut then takes back. */
@ExtendWith(Quiet.class)
@Timeout(120)
class ErasureTest {
    private static final Path HOME = Path.of("/store").toAbsolutePath();
    private static final String SECRET = "#secret#";

    private final SimulatedDisk disk = new SimulatedDisk();

    static LongStream seeds() {
        return Seeds.first(8);
    }

    private static List<Path> filesWithSecrets(SimulatedDisk image) {
        return image.contents().entrySet().stream()
                .filter(file -> file.getKey().startsWith(HOME))
                .filter(file -> new String(file.getValue().array(), StandardCharsets.ISO_8859_1).contains(SECRET))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void assertErased() {
        assertThat(filesWithSecrets(disk)).isEmpty();
        assertThat(filesWithSecrets(disk.afterPowerCut(Survival.NOTHING, 0))).isEmpty();
    }

    /** Secret keys lie in groups whose members differ only after the secret, so that branches spell it out. */
    private static String key(SplittableRandom random, boolean secret) {
        return "%03d".formatted(random.nextInt(30))
                + (secret ? SECRET : random.nextBoolean() ? "!" : "~")
                + random.nextInt(1000);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void keysValuesTablesAndPreparedWritesAreErasedBesideCommits(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Options.Builder options = Options.builder().writeBufferBytes(128 << 10).maxLogBytes(1 << 20);
        if (seed % 2 == 0) {
            options.archive(Path.of("/archive"));
        }
        Sizes sizes = seed % 4 == 0 ? SmallSizes.SPILLING : SmallSizes.draw(random);
        try (Store store = TestStores.open(
                HOME, options.build(), new Environment(disk, new SteppedClock(), seed % 4 > 1), sizes)) {
            Table<String, String> table = store.table("t", Codecs.STRING, Codecs.STRING);
            store.put(store.table(SECRET, Codecs.STRING, Codecs.STRING), "k", SECRET);
            for (int i = 0; i < 3000; i++) {
                String key = key(random, random.nextBoolean());
                String value =
                        (random.nextInt(20) == 0 ? SECRET : "harmless").repeat(random.nextInt(100) == 0 ? 700 : 20);
                store.update(Durability.DEFERRED, tx -> tx.put(table, key, value));
            }
            try (Transaction tx = store.begin()) {
                tx.put(table, "prepared", SECRET);
                PreparedTransaction prepared = tx.prepare(new byte[1]);
                store.checkpoint();
                prepared.rollback();
            }
            store.put(table, "expired", SECRET, Duration.ofDays(1));
            store.update(tx -> tx.put(table, "expired", SECRET, Instant.EPOCH));
            store.dropTable(SECRET);
            for (Map.Entry<String, String> entry :
                    store.scan(table, Range.all()).stream().toList()) {
                if (entry.getKey().contains(SECRET)) {
                    store.update(Durability.DEFERRED, tx -> tx.delete(table, entry.getKey()));
                } else if (entry.getValue().contains(SECRET)) {
                    store.update(Durability.DEFERRED, tx -> tx.put(table, entry.getKey(), "replaced".repeat(20)));
                }
            }
            long kept = store.count(table, Range.all());
            assertThat(filesWithSecrets(disk)).isNotEmpty();

            compactBesideCommits(store, seed % 4 > 1);

            assertThat(store.count(table, Range.all())).isEqualTo(kept);
            store.verify();
        }
    }

    private void compactBesideCommits(Store store, boolean threaded) {
        Table<Long, Long> busy = store.table("busy", Codecs.LONG, Codecs.LONG);
        AtomicBoolean done = new AtomicBoolean(!threaded);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (long i = 0; !done.get(); i++) {
                // A transaction whose thread is held up would keep its snapshot, beside which erasure is not promised.
                store.put(busy, i % 100, i);
            }
        });
        try {
            store.compact();
            assertErased();
        } finally {
            done.set(true);
            writer.join();
        }
    }

    @ParameterizedTest(name = "it ends in time: {0}")
    @ValueSource(booleans = {true, false})
    void erasureWaitsBrieflyForAReaderThatBeganDuringTheCompaction(boolean endsInTime) {
        Thread compactor = Thread.currentThread();
        AtomicReference<Snapshot> reader = new AtomicReference<>();
        SteppedClock time = new SteppedClock();
        Clock clock = new Clock() {
            @Override
            public long nanos() {
                return time.nanos();
            }

            @Override
            public Instant now() {
                return time.now();
            }

            /** No sync takes any time here, so the compaction sleeps only while it waits for the reader. */
            @Override
            public void sleep(long nanos) {
                time.sleep(nanos);
                if (endsInTime && Thread.currentThread() == compactor && reader.get() != null) {
                    reader.get().close();
                }
            }
        };
        try (Store store = TestStores.open(HOME, Options.builder().build(), new Environment(disk, clock, true))) {
            Table<String, String> table = store.table("t", Codecs.STRING, Codecs.STRING);
            store.update(tx -> IntStream.range(0, 300).forEach(i -> tx.put(table, "k" + i, SECRET.repeat(10))));
            store.checkpoint();
            store.update(tx -> IntStream.range(0, 300).forEach(i -> tx.put(table, "k" + i, "harmless")));
            disk.faults().beforeEachCall(call -> {
                if (call.is(Call.Kind.WRITE, "pages-") && reader.get() == null) {
                    time.advance(Duration.ofMillis(1));
                    reader.set(store.snapshot());
                }
            });

            store.compact();

            assertThat(filesWithSecrets(disk).isEmpty()).isEqualTo(endsInTime);
            reader.get().close();
        }
    }

    @Test
    void aLeafThatStaysDoesNotKeepADeletedNeighboursKeyAsItsBound() {
        try (Store store =
                TestStores.open(HOME, Options.builder().build(), new Environment(disk, new SteppedClock(), false))) {
            Table<String, String> table = store.table("t", Codecs.STRING, Codecs.STRING);
            store.update(tx ->
                    IntStream.range(100, 400).forEach(i -> tx.put(table, "a" + SECRET + i, "v".repeat(100))));
            store.update(tx -> IntStream.range(100, 400).forEach(i -> tx.put(table, "b" + i, "v".repeat(100))));
            store.checkpoint();
            store.update(tx -> tx.deleteRange(table, Range.prefix("a")));

            store.compact();

            assertErased();
        }
    }

    @Test
    void aLogThatTheArchiveStillNeedsIsNotErasedInSilence() {
        SimulatedDisk archiveDisk = new SimulatedDisk();
        Path archive = Path.of("/archive");
        Environment both = new Environment(new Mounts(disk).mount(archive, archiveDisk), new SteppedClock(), false);
        try (Store store =
                TestStores.open(HOME, Options.builder().archive(archive).build(), both)) {
            Table<String, String> table = store.table("t", Codecs.STRING, Codecs.STRING);
            store.put(table, "k", SECRET);
            store.delete(table, "k");
            archiveDisk.faults().failEach(call -> true);

            assertThatThrownBy(store::compact)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("archive");

            archiveDisk.faults().heal();
            store.compact();
            assertErased();
        }
    }
}
