package io.gangway.engine.run;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.gangway.Codecs;
import io.gangway.DiskFullException;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.engine.common.KeyRange;
import io.gangway.testing.RunsFixture;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of the store's features, over runs. */
class RunsTest extends RunsFixture {
    @BeforeEach
    void load() {
        spill();
    }

    @Test
    void theNewestEntryCountsThroughManySweepsAndAfterACrash() {
        for (int checkpoint = 0; checkpoint < 12; checkpoint++) {
            churn(1);
            change();
            assertWhole();
            assertThat(monitor().runs()).isBetween(1, sizes.sweep().maxRuns());
        }
        crash();
        assertWhole();
    }

    @Test
    void aSnapshotKeepsItsRunsWhileTheyAreSweptAndTheirSpaceIsWanted() {
        NavigableMap<Integer, ByteBuffer> past = new TreeMap<>(model);
        try (Snapshot snapshot = store.snapshot()) {
            churn(6);
            store.compact();
            churn(2);

            assertHolds(snapshot, rows, past);
        }
        assertWhole();
    }

    @Test
    void aDeletedRangeIsCutOutOfEveryRun() {
        store.update(tx -> {
            tx.deleteRange(rows, Range.between(200, 1300));
            model.subMap(200, 1300).clear();
            write(tx, 700, bytes(7));
        });
        store.checkpoint();

        assertThat(monitor().runs()).isPositive();
        assertWhole();
        drain();
        assertWhole();
    }

    @Test
    void aDroppedTableGivesBackItsRunsAndTheirLargeValues() {
        store.dropTable("rows");
        store.checkpoint();

        assertThat(store.stats().liveBytes()).isLessThanOrEqualTo(16 * KIB);
        store.verify();
    }

    @Test
    void aQueueKeepsItsHeadWhenItsDeletesAreSpilled() {
        while (!model.isEmpty()) {
            assertThat(store.first(rows, Range.all()).getKey()).isEqualTo(model.firstKey());
            assertThat(store.last(rows, Range.all()).getKey()).isEqualTo(model.lastKey());
            write(model.size() % 2 == 0 ? model.firstKey() : model.lastKey(), null);
            if (model.size() % 200 == 100) {
                write(model.size() % 400 == 100 ? 3 : KEYS - 3, bytes(1));
                write(model.higherKey(model.firstKey()), null);
                write(model.lowerKey(model.lastKey()), null);
                store.checkpoint();
            }
        }
        assertWhole();
    }

    @Test
    void anUnloggedTablesRunsAreKeptByACloseAndEmptiedByACrash() {
        Table<Integer, byte[]> scratch = unlogged();
        for (int stride : new int[] {1, 7, 11}) {
            store.update(tx -> IntStream.iterate(0, key -> key < KEYS, key -> key + stride)
                    .forEach(key -> tx.put(scratch, key, new byte[100 + stride])));
            store.checkpoint();
        }
        reopen();
        assertThat(TestStores.engine(store)
                        .state()
                        .views()
                        .current()
                        .runs()
                        .coverage()
                        .within(KeyRange.UNLOGGED)
                        .isEmpty())
                .isFalse();
        assertThat(store.get(unlogged(), 11 * 100)).hasSize(111);

        crash();
        assertThat(store.first(unlogged(), Range.all())).isNull();
        store.checkpoint();
        crash();

        assertThat(store.first(unlogged(), Range.all())).isNull();
        assertWhole();
    }

    private Table<Integer, byte[]> unlogged() {
        return store.unloggedTable("scratch", Codecs.INT, Codecs.BYTES);
    }

    @Test
    void aBackupHoldsWhatTheRunsDo() {
        store.backup(Path.of("/backup"));

        try (Store copy = openAt(Path.of("/backup"))) {
            assertWhole(copy);
        }
    }

    @Test
    void compactionMergesThemAll() {
        store.compact();

        assertThat(monitor().runs()).isZero();
        assertThat(pageBytes()).isLessThan(store.stats().liveBytes() * 3 / 2);
        assertWhole();
    }

    @Test
    void theyDrainWhenWritesEaseEvenAfterAReopening() {
        reopen();
        assertThat(monitor().runs()).isPositive();

        drain();

        crash();
        assertThat(monitor().runs()).isZero();
        assertWhole();
    }

    @Test
    void aSweepMovesALargeValuesPointerAndNotTheValue() {
        write(KEYS - 1, new byte[2000 * KIB]);
        write(0, new byte[2000 * KIB]);
        store.checkpoint();
        assertThat(monitor().runBytes()).isGreaterThan(2000 * KIB);

        reopen();
        drain();

        assertThat(monitor().pageBytesWritten()).isLessThan(2000 * KIB);
        assertWhole();
    }

    @Test
    void theMetersShowThemAndTheirFilters() {
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        reopen(options.meterRegistry(meters));

        assertWhole();

        assertThat(meters.get("gangway.runs").gauge().value())
                .isEqualTo(monitor().runs());
        assertThat(meters.get("gangway.runs.depth").gauge().value()).isGreaterThan(2);
        assertThat(meters.get("gangway.runs.pending").gauge().value()).isGreaterThan(50 * KIB);
        assertThat(probes(meters, "hit")).isBetween(200.0, (double) KEYS);
        assertThat(probes(meters, "absent")).isGreaterThan(1000).isGreaterThan(100 * probes(meters, "false_positive"));
    }

    private static double probes(SimpleMeterRegistry meters, String result) {
        return meters.get("gangway.runs.filter.probes")
                .tag("result", result)
                .functionCounter()
                .count();
    }

    @ParameterizedTest(name = "{0} KiB free")
    @ValueSource(ints = {0, 8, 24, 48})
    void aFullDiskInASpillOrASweepLosesNothingAndPasses(int freeKiB) {
        int refusals = 0;
        disk.leaveFree(freeKiB * KIB);
        try (Snapshot holdsEveryPage = store.snapshot()) {
            for (int attempt = 0; attempt < 4; attempt++) {
                change();
                refusals += catchThrowableOfType(DiskFullException.class, store::checkpoint) == null ? 0 : 1;
                clock.advance(Duration.ofSeconds(3));
                TestStores.step(store);
                assertWhole();
            }
            assertThat(refusals)
                    .as("checkpoints refused beside %s", holdsEveryPage)
                    .isPositive();
        }
        crash();
        assertWhole();

        disk.unlimitSpace();
        churn(2);
        drain();
        assertWhole();
    }
}
