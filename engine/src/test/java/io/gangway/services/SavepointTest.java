package io.gangway.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.Range;
import io.gangway.Transaction;
import io.gangway.testing.Seeds;
import io.gangway.testing.StoreFixture;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SavepointTest extends StoreFixture {
    private record Saved(Transaction.Savepoint savepoint, NavigableMap<String, Long> rows) {}

    static LongStream seeds() {
        return Seeds.first(2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void randomWritesAndRollbacksMatchAModel(long seed) {
        Random random = new Random(seed);
        for (int round = 0; round < 60; round++) {
            NavigableMap<String, Long> model = new TreeMap<>(contents());
            List<Saved> saved = new ArrayList<>();
            try (Transaction tx = store.begin()) {
                for (int step = 0; step < 100; step++) {
                    int roll = random.nextInt(10);
                    if (roll == 0) {
                        saved.add(new Saved(tx.savepoint(), new TreeMap<>(model)));
                    } else if (roll == 1 && !saved.isEmpty()) {
                        saved.subList(random.nextInt(saved.size()) + 1, saved.size())
                                .clear();
                        saved.get(saved.size() - 1).savepoint.rollback();
                        model = new TreeMap<>(saved.get(saved.size() - 1).rows);
                    } else {
                        write(random, tx, model);
                    }
                    assertThat(tx.scan(table, Range.all()).stream()).containsExactlyElementsOf(model.entrySet());
                }
                tx.commit();
            }
            assertThat(contents()).isEqualTo(model);
        }
        Map<String, Long> before = contents();
        crash();
        assertThat(contents()).isEqualTo(before);
    }

    private void write(Random random, Transaction tx, NavigableMap<String, Long> model) {
        int number = 10 + random.nextInt(40);
        String key = "k" + number;
        switch (random.nextInt(10)) {
            case 0 -> {
                String end = "k" + (number + random.nextInt(20));
                tx.deleteRange(table, Range.between(key, end));
                model.subMap(key, end).clear();
            }
            case 1 -> {
                tx.delete(table, key);
                model.remove(key);
            }
            case 2 -> {
                tx.put(table, key, 0L, Instant.EPOCH);
                model.remove(key);
            }
            default -> {
                model.put(key, random.nextLong());
                tx.put(table, key, model.get(key));
            }
        }
    }

    @Test
    void aRollbackRestoresADeadlineAndEndsLaterSavepoints() {
        Instant deadline = Instant.parse("2999-01-01T00:00:00Z");
        Transaction tx = store.begin();
        tx.put(table, "a", 1L, deadline);
        Transaction.Savepoint first = tx.savepoint();
        tx.put(table, "a", 2L);
        Transaction.Savepoint second = tx.savepoint();

        first.rollback();
        tx.savepoint();
        tx.put(table, "b", 1L);

        assertThatIllegalStateException().isThrownBy(second::rollback);
        tx.commit();
        assertThatIllegalStateException().isThrownBy(first::rollback);
        assertThat(contents()).isEqualTo(Map.of("a", 1L, "b", 1L));
        assertThat(store.expiry(table, "a")).isEqualTo(deadline);
    }

    @Test
    void locksAndReadsStay() {
        put("locked", 0);
        try (Transaction tx = writing("mine")) {
            Transaction.Savepoint savepoint = tx.savepoint();
            tx.getForUpdate(table, "locked");
            tx.get(table, "read");
            savepoint.rollback();

            store.update(other ->
                    assertThat(other.firstForUpdate(table, Range.all())).isNull());
            put("read", 1);
            assertConflicts(tx::commit);
        }
    }

    @Test
    void whatWasTakenBackNoLongerCounts() {
        reopen(options.maxTransactionBytes(10_000));
        try (Transaction tx = writing("kept")) {
            Transaction.Savepoint savepoint = tx.savepoint();
            for (int i = 0; i < 10_000; i++) {
                tx.put(table, "key " + i, 1L);
                tx.put(scratch(), "unlogged", 1L);
                savepoint.rollback();
            }
            store.dropTable("scratch");
            tx.prepare(new byte[] {1}).commit();
        }
        assertThat(contents()).containsOnlyKeys("kept");
    }
}
