package io.gangway.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Isolation;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.gangway.engine.admin.Admin;
import io.gangway.testing.Seeds;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code firstForUpdate}. */
class ConsumerTest extends StoreFixture {
    @Test
    void passesOverLockedAndPreparedKeysWithoutWaiting() {
        putAll("a", "b", "c");
        PreparedTransaction prepared = writing("a").prepare(new byte[] {1});
        try (Transaction first = store.begin();
                Transaction second = store.begin();
                Transaction third = store.begin()) {
            assertThat(take(first)).isEqualTo("b");
            assertThat(take(second)).isEqualTo("c");
            assertThat(take(third)).isNull();
            prepared.rollback();
            assertThat(take(third)).isEqualTo("a");
            second.commit();
            first.commit();
            third.commit();
        }
        assertThat(contents()).isEmpty();
    }

    @Test
    void seesTheNewestStateAndItsOwnWrites() {
        putAll("b", "d");
        try (Transaction tx = store.begin()) {
            store.delete(table, "b");
            put("c", 1);
            tx.put(table, "e", 1L);
            assertThat(take(tx)).isEqualTo("c");
            tx.put(table, "a", 1L);
            assertThat(take(tx)).isEqualTo("a");
            put("b", 1);
            assertThat(Stream.generate(() -> take(tx)).limit(4)).containsExactly("b", "d", "e", null);
            tx.commit();
        }
        assertThat(contents()).isEmpty();
    }

    @Test
    void returnsAnEntryAgainUntilItIsDeletedOrAfterASavepointsRollback() {
        putAll("a", "b");
        try (Transaction tx = store.begin()) {
            Transaction.Savepoint start = tx.savepoint();
            assertThat(tx.firstForUpdate(table, Range.all())).isEqualTo(Map.entry("a", 0L));
            assertThat(take(tx)).isEqualTo("a");
            assertThat(take(tx)).isEqualTo("b");
            start.rollback();
            assertThat(take(tx)).isEqualTo("a");
        }
    }

    @Test
    void seesAnEntryAmongThoseItHasTakenAfterItsSnapshotMovedAndACheckpoint() {
        IntStream.range(10, 40).forEach(job -> put("b" + job, 0));
        try (Transaction tx = store.begin()) {
            IntStream.range(10, 40).forEach(job -> take(tx));
            put("b15x", 1);
            store.put(scratch(), "newer", 1L);
            tx.getForUpdate(scratch(), "newer");
            store.checkpoint();
            store.put(scratch(), "later", 1L);
            store.checkpoint();

            assertThat(take(tx)).isEqualTo("b15x");
        }
    }

    @Test
    void aProducerAheadOfItIsNoConflict() {
        putAll("b");
        try (Transaction tx = store.begin()) {
            take(tx);
            put("a", 1);
            tx.commit();
        }
        assertThat(contents()).containsOnlyKeys("a");
    }

    @Test
    void aNewerEntryConflictsIfTheSnapshotCannotMove() {
        try (Transaction stale = reading("z");
                Transaction fixed = store.begin(Isolation.SNAPSHOT)) {
            putAll("a", "z");

            assertConflicts(() -> take(stale));
            assertConflicts(() -> take(fixed));
        }
    }

    static LongStream seeds() {
        return Seeds.first(2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aLongTransactionAlwaysFindsTheFirstEntryThroughPutsRangeDeletesAndSavepoints(long seed) {
        Random random = new Random(seed);
        NavigableSet<String> left = new TreeSet<>();
        IntStream.range(1000, 4000).forEach(job -> left.add("" + job));
        putAll(left.toArray(String[]::new));
        try (Transaction tx = store.begin()) {
            Transaction.Savepoint savepoint = tx.savepoint();
            NavigableSet<String> saved = new TreeSet<>(left);
            for (int step = 0; step < 2000; step++) {
                String from = "" + (1 + random.nextInt(3));
                String fresh = 1000 + random.nextInt(3000) + "-" + step;
                switch (random.nextInt(100)) {
                    case 0, 1, 2 -> {
                        savepoint = tx.savepoint();
                        saved = new TreeSet<>(left);
                    }
                    case 3 -> {
                        savepoint.rollback();
                        left.clear();
                        left.addAll(saved);
                    }
                    case 4, 5 -> {
                        tx.put(table, fresh, 1L);
                        left.add(fresh);
                    }
                    case 6, 7 -> {
                        String apart = "1" + fresh.substring(1);
                        put(apart, 1);
                        left.add(apart);
                        saved.add(apart);
                    }
                    case 8 -> {
                        String head = left.ceiling("2");
                        tx.deleteRange(table, Range.between(head, head + "z"));
                        left.subSet(head, head + "z").clear();
                    }
                    default -> {
                        String first = left.ceiling(from);
                        assertThat(tx.firstForUpdate(table, Range.between(from, "9")))
                                .extracting(Map.Entry::getKey)
                                .isEqualTo(first);
                        tx.delete(table, first);
                        left.remove(first);
                    }
                }
            }
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void waitingConsumersTakeEachJobOnceThroughRollbacksAndPrepares(long seed) {
        int jobs = 3000;
        AtomicIntegerArray taken = new AtomicIntegerArray(jobs);
        AtomicInteger left = new AtomicInteger(jobs);
        CompletableFuture<Void> done = new CompletableFuture<>();

        List<Task<Void>> consumers = Task.start(6, consumer -> {
            Random random = new Random(seed + consumer);
            while (!done.isDone()) {
                CompletableFuture<Void> change = store.watch(table, Range.all());
                String job = consume(random, consumer);
                if (job == null) {
                    CompletableFuture.anyOf(change, done).join();
                } else if (!job.isEmpty()) {
                    taken.incrementAndGet(Integer.parseInt(job));
                    if (left.decrementAndGet() == 0) {
                        done.complete(null);
                    }
                }
                change.cancel(false);
            }
        });
        Task.inParallel(
                2, producer -> IntStream.range(0, jobs / 2).forEach(i -> put("%05d".formatted(2 * i + producer), 0)));
        consumers.forEach(Task::join);

        assertThat(IntStream.range(0, jobs).map(taken::get)).containsOnly(1);
        assertThat(contents()).isEmpty();
        assertThat(Admin.of(store).monitor().conflicts()).isZero();
    }

    /** Returns the job that it has done, an empty string if it gave one back, or null if it found none. */
    private String consume(Random random, int consumer) {
        try (Transaction tx = store.begin()) {
            String job = take(tx);
            int roll = job == null ? -1 : random.nextInt(10);
            switch (roll) {
                case 0 -> tx.rollback();
                case 1 -> tx.prepare(new byte[] {(byte) consumer}).rollback();
                case 2 -> tx.prepare(new byte[] {(byte) consumer}).commit();
                default -> tx.commit();
            }
            return roll == 0 || roll == 1 ? "" : job;
        }
    }

    private String take(WriteAccess tx) {
        Map.Entry<String, Long> entry = tx.firstForUpdate(table, Range.all());
        if (entry == null) {
            return null;
        }
        tx.delete(table, entry.getKey());
        return entry.getKey();
    }
}
