package io.gangway.services;

import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.state.StoreState;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Scan;
import io.gangway.io.Call;
import io.gangway.io.Concurrently;
import io.gangway.testing.Rows;
import io.gangway.testing.RunsFixture;
import io.gangway.testing.Seeds;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keys with deadlines, in every layer. The store has no threads, so only a test moves its clock and its remover. */
class LifetimeTest extends RunsFixture {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @Test
    void aKeyIsAbsentFromEveryReadFromItsDeadlineOn() {
        Instant deadline = clock.now().plus(MINUTE);
        store.put(table, "lease", 1L, MINUTE);
        assertThat(store.expiry(table, "lease")).isEqualTo(deadline);

        clock.advance(MINUTE.minusNanos(1000));
        assertThat(get("lease")).isEqualTo(1);
        clock.advance(Duration.ofNanos(1000));

        assertThat(get("lease")).isNull();
        assertThat(store.expiry(table, "lease")).isNull();
        assertThat(contents()).isEmpty();
        assertThat(store.last(table, Range.all())).isNull();
        assertThat(store.count(table, Range.all())).isZero();
        assertThat(store.estimate(table, Range.all()).keys()).isZero();
        store.update(tx -> {
            assertThat(tx.getForUpdate(table, "lease")).isNull();
            assertThat(tx.firstForUpdate(table, Range.all())).isNull();
        });
    }

    @Test
    void anExpiredKeyHidesItsOlderValueAndALaterPutIsPermanent() {
        putAll("a", "b");
        store.checkpoint();
        store.put(table, "a", 1L, MINUTE);
        store.put(table, "b", 1L, MINUTE);
        store.checkpoint();
        put("b", 2);

        pass(MINUTE);
        store.checkpoint();

        assertThat(contents()).isEqualTo(Map.of("b", 2L));
        assertThat(store.expiry(table, "b")).isNull();
    }

    @Test
    void readersJudgeByTheTimeOfTheirSnapshotAndExpiringIsNoConflict() {
        store.put(table, "lease", 1L, MINUTE);
        try (Snapshot snapshot = store.snapshot();
                Cursor<String, Long> cursor = store.scan(table, Range.all());
                Transaction tx = reading("lease")) {
            pass(MINUTE);

            assertThat(monitor().expiredKeys()).isEqualTo(1);
            assertThat(snapshot.get(table, "lease")).isEqualTo(1);
            assertThat(keys(cursor)).containsExactly("lease");
            assertThat(tx.get(table, "lease")).isEqualTo(1);
            tx.put(table, "work", 1L);
            tx.commit();
        }
        assertThat(contents()).containsOnlyKeys("work");
    }

    @Test
    void twoClaimantsOfALapsedLeaseConflict() {
        store.put(table, "lease", 0L, MINUTE);
        clock.advance(MINUTE);
        try (Transaction first = reading("lease");
                Transaction second = reading("lease")) {
            first.put(table, "lease", 1L, MINUTE);
            second.put(table, "lease", 2L, MINUTE);
            first.commit();
            assertConflicts(second::commit);
        }
    }

    @Test
    void timeDoesNotGoBackWithTheClockOrACrash() {
        store.put(table, "gone", 1L, MINUTE);
        clock.advance(MINUTE);
        store.put(table, "later", 1L, MINUTE);
        clock.setBack(Duration.ofDays(1));
        assertThat(contents()).containsOnlyKeys("later");

        crash();

        assertThat(contents()).containsOnlyKeys("later");
        clock.advance(MINUTE);
        assertThat(contents()).isEmpty();
    }

    @Test
    void timeDoesNotGoBackAcrossAClose() {
        store.put(table, "gone", 1L, MINUTE);
        clock.advance(MINUTE);
        store.close();
        clock.setBack(Duration.ofDays(1));

        open();

        assertThat(contents()).isEmpty();
    }

    @Test
    void deadlinesSurviveAPrepareACrashACompactionAndABackup() {
        Instant deadline = Instant.parse("2040-02-03T04:05:06.123456Z");
        try (Transaction tx = store.begin()) {
            tx.put(table, "a", 1L, deadline);
            tx.put(rows, 1, noise(1, 20_000), deadline);
            assertThat(tx.expiry(table, "a")).isEqualTo(deadline);
            tx.prepare(new byte[] {1});
        }
        crash();
        store.prepared().get(0).commit();
        crash();
        store.compact();
        store.backup(Path.of("/copy"));

        try (Store copy = openAt(Path.of("/copy"))) {
            assertThat(copy.expiry(copy.table(TABLE, Codecs.STRING, Codecs.LONG), "a"))
                    .isEqualTo(deadline);
            assertThat(copy.expiry(rowsOf(copy), 1)).isEqualTo(deadline);
            copy.verify();
        }
    }

    @Test
    void aBadLifetimeChangesNothingAndAHugeOneDoesNotWrap() {
        assertThatIllegalArgumentException().isThrownBy(() -> store.put(table, "a", 1L, Duration.ZERO));
        assertThatNullPointerException().isThrownBy(() -> store.put(table, "a", 1L, null));
        store.update(tx -> {
            assertThatIllegalArgumentException().isThrownBy(() -> tx.put(table, "a", 1L, MINUTE.negated()));
            assertThatNullPointerException().isThrownBy(() -> tx.put(table, "a", 1L, (Instant) null));
            tx.put(table, "forever", 1L, ChronoUnit.FOREVER.getDuration());
            tx.put(table, "max", 1L, Instant.MAX);
            tx.put(table, "min", 1L, Instant.MIN);
        });
        pass(Duration.ofDays(36_500));

        assertThat(contents()).containsOnlyKeys("forever", "max");
        assertThat(store.expiry(table, "max")).isAfter(Instant.parse("9999-01-01T00:00:00Z"));
    }

    @Test
    void removalWaitsForLockedAndPreparedKeysAndSparesRenewedOnes() {
        Stream.of("locked", "prepared", "renewed").forEach(key -> store.put(table, key, 0L, MINUTE));
        store.checkpoint();
        store.put(table, "renewed", 1L, Duration.ofDays(1));
        PreparedTransaction prepared = writing("prepared").prepare(new byte[] {1});
        try (Transaction locker = store.begin()) {
            locker.getForUpdate(table, "locked");
            pass(MINUTE.multipliedBy(2));

            assertThat(monitor().expiredKeys()).isZero();
            assertThat(monitor().removalBacklog()).isGreaterThanOrEqualTo(MINUTE);
        }
        prepared.rollback();
        pass(Duration.ofSeconds(1));

        assertThat(monitor().expiredKeys()).isEqualTo(2);
        assertThat(monitor().removalBacklog()).isZero();
        assertThat(contents()).isEqualTo(Map.of("renewed", 1L));
    }

    @Test
    void removalReadsOnlyThePagesThatHaveDueKeys() {
        Rows.of(store, 30_000, 100).write(1);
        store.put(rows, 12_345, new byte[1], MINUTE);
        store.compact();
        reopen();

        long reads = disk.faults().count(call -> call.is(Call.Kind.READ, "pages-"), () -> pass(MINUTE));

        assertThat(monitor().expiredKeys()).isEqualTo(1);
        assertThat(reads).isLessThan(20);
    }

    static LongStream seeds() {
        return Seeds.first(2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void randomLifetimesMatchAModelAndAreAllRemoved(long seed) {
        Random random = new Random(seed);
        Map<Integer, Instant> deadlines = new HashMap<>();
        spill();
        for (int round = 0; round < 40; round++) {
            store.update(tx -> random.ints(random.nextInt(10) == 0 ? 1400 : 150, 0, KEYS)
                    .forEach(key -> {
                        byte[] value = random.nextInt(8) == 0
                                ? null
                                : noise(random.nextLong(), random.nextInt(60) == 0 ? 6000 : 100);
                        write(tx, key, value);
                        deadlines.remove(key);
                        if (value != null && random.nextBoolean()) {
                            deadlines.put(
                                    key,
                                    clock.now()
                                            .plus(Duration.ofHours(random.nextInt(8)))
                                            .plus(Duration.ofMinutes(30)));
                            tx.put(rows, key, value, deadlines.get(key));
                        }
                    }));
            switch (random.nextInt(6)) {
                case 0 -> crash();
                case 1, 2 -> pass(Duration.ofHours(1));
                case 3 -> clock.advance(Duration.ofHours(1));
                default -> store.checkpoint();
            }
            model.keySet()
                    .removeIf(key -> deadlines.getOrDefault(key, Instant.MAX).isBefore(clock.now()));
            assertWhole();
        }
        pass(Duration.ofDays(1));
        model.keySet().removeAll(deadlines.keySet());

        assertWhole();
        assertThat(storedRows()).isEqualTo(model.size());
    }

    @Test
    void theBackgroundRemovesKeysOfUnloggedTablesToo() {
        try (Store real = Store.openTemporary()) {
            real.put(real.unloggedTable("cache", Codecs.INT, Codecs.INT), 1, 1, Duration.ofMillis(1));

            Concurrently.awaitThat(() -> Admin.of(real).monitor().expiredKeys() == 1);
        }
    }

    private long storedRows() {
        StoreState state = TestStores.engine(store).state();
        long count = 0;
        try (Pin pin = state.views().pin(Pin.Use.SNAPSHOT);
                Scan scan = pin.scanStored(
                        KeyRange.ofTable(state.catalog().find("rows").id()))) {
            while (scan.next()) {
                count++;
            }
        }
        return count;
    }

    private void pass(Duration time) {
        clock.advance(time);
        TestStores.step(store);
    }
}
