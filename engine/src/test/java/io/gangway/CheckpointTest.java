package io.gangway;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gangway.checkpoint.Pacing;
import io.gangway.io.Call.Kind;
import io.gangway.io.Concurrently;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CheckpointTest extends StoreFixture {
    static List<Pacing> pacings() {
        return List.of(
                Pacing.adaptive(), Pacing.adaptive(Duration.ZERO, 1), Pacing.fixed(Duration.ofHours(1)), Pacing.none());
    }

    @ParameterizedTest
    @MethodSource("pacings")
    void underEveryPacingAFullBufferIsCheckpointedAndNobodyWaitsForASleep(Pacing pacing) {
        reopen(options.checkpointPacing(pacing));
        Rows.of(store, 5000, KIB).write(1);
        assertThat(store.stats().checkpoints()).isGreaterThan(1);
        store.checkpoint();
        Rows.of(store, 1100, KIB).write(1);
        reopen();
        Rows.of(store, 5000, KIB).assertVersion(1);
    }

    @Test
    void timeStartsACheckpoint() {
        reopen(options.checkpointInterval(Duration.ofMillis(20)));
        long before = store.stats().checkpoints();
        put("a", 1);
        Concurrently.awaitThat(() -> store.stats().checkpoints() > before);
    }

    @Test
    void smallCommitsKeepTheLogInBudgetLongBeforeTheBufferFills() {
        reopen(options.writeBufferBytes(64 * MIB));
        for (int i = 0; i < 10_000; i++) {
            put("a", i);
            if (i % 100 == 0) {
                assertThat(logBytes()).isLessThanOrEqualTo(16 * MIB);
            }
        }
        store.close();
        assertThat(logBytes()).isLessThanOrEqualTo(MIB);
    }

    @Test
    void commitsAndReadsGoOnDuringACheckpoint() {
        put("frozen", 1);
        hold(call -> call.is(Kind.SYNC, "pages-"));
        Task<Void> checkpoint = Task.run(store::checkpoint);
        awaitHeldCall();
        put("new", 1);
        assertThat(contents()).containsOnlyKeys("frozen", "new");
        release();
        checkpoint.join();
    }

    @Test
    void writersThatOutrunTheDiskWaitForIt() {
        Rows rows = Rows.of(store, 10_000, KIB);
        hold(call -> call.is(Kind.WRITE, "pages-"));
        Task<Rows> writer = Task.call(() -> rows.write(1));
        awaitHeldCall();
        writer.blocked();
        assertThat(keys(store.scan(rows.table(), Range.all()))).hasSizeLessThan(2500);
        release();
        writer.join().assertVersion(1);
    }

    @Test
    void aSnapshotTakenDuringCheckpointsIsWholeAndNoOlderThanTheLastCommit() {
        Rows rows = Rows.of(store, 40, KIB).write(0);
        put("version", 0);
        AtomicBoolean done = new AtomicBoolean();
        List<Task<Void>> others = Task.start(4, thread -> {
            while (!done.get()) {
                if (thread == 0) {
                    store.checkpoint();
                } else if (thread == 1) {
                    store.compact();
                } else {
                    long committed = get("version");
                    try (Snapshot snapshot = store.snapshot()) {
                        long version = snapshot.get(table, "version");
                        assertThat(version).isGreaterThanOrEqualTo(committed);
                        Thread.yield();
                        rows.assertVersion(snapshot, (int) version);
                    }
                }
            }
        });
        try {
            IntStream.rangeClosed(1, 1500)
                    .forEach(version -> store.update(tx -> {
                        tx.put(table, "version", (long) version);
                        IntStream.range(0, 40).forEach(key -> tx.put(rows.table(), key, rows.value(key, version)));
                    }));
        } finally {
            done.set(true);
        }
        others.forEach(Task::join);
        store.verify();
    }

    @Test
    void aCompactionThatSleepsHoldsUpNoCheckpoint() {
        Rows rows = Rows.of(store, 20_000, 100).write(1);
        store.update(tx -> IntStream.range(0, 10_000).forEach(key -> tx.delete(rows.table(), 2 * key)));
        reopen(options.checkpointPacing(Pacing.fixed(Duration.ofHours(1))));
        Waits waits = TestStores.engine(store).monitor().waits();
        Task<Void> compaction = Task.run(store::compact);
        Concurrently.awaitThat(() -> waits.count(WaitEvent.CHECKPOINT_SLEEP) > 0);

        Task.call(() -> Rows.of(store, 20_000, 200).write(2)).join().assertVersion(2);

        store.close();
        assertThat(catchThrowable(compaction::join))
                .matches(failure -> failure == null || failure instanceof IllegalStateException, "none, or closed");
    }

    @Test
    void onASmallDiskTheLogLeavesHalfOfItForPages() {
        close();
        disk.leaveFree(8 * MIB);
        options.writeBufferBytes(64 * MIB).maxLogBytes(1024 * MIB);
        open();
        long half = (8 * MIB + logBytes()) / 2;

        for (int i = 0; i < 5000; i++) {
            put("a", i);
            if (i % 50 == 0) {
                assertThat(logBytes()).isLessThanOrEqualTo(half);
            }
        }

        assertThat(store.stats().checkpoints()).isPositive();
    }
}
