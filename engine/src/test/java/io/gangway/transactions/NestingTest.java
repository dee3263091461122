package io.gangway.transactions;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Writes through the store from inside the work of an update. */
class NestingTest extends StoreFixture {
    private static final int OPTIMISTIC_ATTEMPTS = 4;

    private final AtomicInteger runs = new AtomicInteger();

    @Test
    void everyKindOfWriteToWhatTheUpdateHasReadIsRefusedBeforeItIsMade() {
        put("a", 0);
        List<Runnable> writes = List.of(
                () -> put("a", 1),
                () -> store.delete(table, "a"),
                () -> putAll("other", "a"),
                () -> writing("a").commit(),
                () -> writing("a").commitAsync(),
                () -> writing("a").prepare(bytes(1)),
                () -> store.update(tx -> tx.deleteRange(table, Range.all())),
                () -> store.update(inner -> put("a", 1)),
                () -> store.dropTable(TABLE));

        store.update(tx -> {
            runs.incrementAndGet();
            tx.get(table, "a");
            writes.forEach(write -> assertThatIllegalStateException()
                    .isThrownBy(write::run)
                    .withMessageContainingAll("inside an update", TABLE, "\"a\""));
            tx.put(table, "result", 1L);
        });

        assertThat(runs).hasValue(1);
        assertThat(contents()).isEqualTo(Map.of("a", 0L, "result", 1L));
        assertThat(store.prepared()).isEmpty();
    }

    @Test
    void anyOtherWriteIsMadeOnceEvenIfTheUpdateThenReadsIt() {
        store.update(tx -> {
            tx.get(table, "a");
            put("audit", runs.incrementAndGet());
            tx.put(table, "a", tx.get(table, "audit"));
        });

        assertThat(contents()).isEqualTo(Map.of("a", 1L, "audit", 1L));
    }

    @Test
    void aCursorNeverMeetsWhatItsLoopWritesAndTheUpdateIsNotRunAgain() {
        putAll("a", "b");

        assertThatIllegalStateException()
                .isThrownBy(() -> store.update(tx -> {
                    runs.incrementAndGet();
                    tx.scan(table, Range.all()).stream().forEach(row -> put("z" + row.getKey(), 1));
                    tx.put(table, "result", 1L);
                }))
                .withMessageContaining("That write stands");

        assertThat(runs).hasValue(1);
        assertThat(contents()).containsOnlyKeys("a", "b", "za", "zb");
    }

    @Test
    void aLockThatTheUpdateHoldsIsRefusedAtOnceButAnAsynchronousCommitWaitsForIt() {
        CompletableFuture<Void> later = store.compute(tx -> {
            tx.getForUpdate(table, "a");
            tx.put(table, "a", 5L);
            assertThatIllegalStateException().isThrownBy(() -> store.begin().getForUpdate(table, "a"));
            return writing("a").commitAsync();
        });

        later.join();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void aWriteDoesNotWaitForTheTurnOfItsOwnUpdate() {
        store.update(tx -> {
            tx.put(table, "result", tx.getOrDefault(table, "contested", 0L));
            if (runs.incrementAndGet() <= OPTIMISTIC_ATTEMPTS) {
                Task.run(() -> put("contested", runs.get())).join();
            } else {
                put("audit", 1);
                store.update(inner -> inner.put(table, "audit", inner.getForUpdate(table, "audit") + 1));
                writing("async").commitAsync().join();
            }
        });

        assertThat(contents()).containsEntry("audit", 2L).containsKey("async");
    }

    @Test
    void aDeadlockThroughTheUpdatesOwnLockRunsThatUpdateAgain() {
        Transaction other = store.begin();
        other.getForUpdate(table, "b");
        List<Task<Void>> rival = new ArrayList<>();

        store.update(tx -> {
            tx.getForUpdate(table, "a");
            if (runs.incrementAndGet() == 1) {
                rival.add(Task.run(() -> {
                            other.getForUpdate(table, "a");
                            other.commit();
                        })
                        .queued());
            }
            put("b", runs.get());
        });

        rival.get(0).join();
        assertThat(get("b")).isEqualTo(2);
    }

    @Test
    void underLoadEachRunMakesItsWriteOnceAndNobodyStalls() {
        Table<Integer, Long> audit = store.table("audit", Codecs.INT, Codecs.LONG);

        Task.inParallel(8, thread -> {
            for (int i = 0; i < 100; i++) {
                store.update(tx -> {
                    long seen = thread % 2 == 0 ? tx.getOrDefault(table, "hot", 0L) : lockedHot(tx);
                    store.put(audit, runs.incrementAndGet(), seen);
                    store.update(inner -> inner.put(table, "runs", inner.getOrDefault(table, "runs", 0L) + 1));
                    tx.put(table, "hot", seen + 1);
                });
            }
        });

        assertThat(contents()).isEqualTo(Map.of("hot", 800L, "runs", (long) runs.get()));
        assertThat(keys(store.scan(audit, Range.all()))).hasSize(runs.get());
    }

    private long lockedHot(WriteAccess tx) {
        return Objects.requireNonNullElse(tx.getForUpdate(table, "hot"), 0L);
    }

    @Test
    void anUpdateThatLosesToItsOwnRangeDeleteIsNotRunAgainEither() {
        putAll("a", "m", "z");

        assertThatIllegalStateException()
                .isThrownBy(() -> store.update(tx -> {
                    assertThat(runs.incrementAndGet()).isOne();
                    Cursor<String, Long> cursor = tx.scan(table, Range.all());
                    store.update(inner -> inner.deleteRange(table, Range.between("l", "n")));
                    tx.put(table, "result", (long) keys(cursor).size());
                }))
                .withMessageContaining("That write stands");
    }
}
