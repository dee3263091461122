package io.gangway.jvm;

import static io.gangway.testing.Bytes.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import io.gangway.wal.SyncMethod;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Interrupts, close and virtual threads, on real files, where an interrupt would close a channel. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ThreadsTest {
    private static final int THREADS = 6;
    private static final int ROWS = 3000;

    /** On a busy machine, a long queue for one key may outlast the default timeout. */
    private final Options.Builder options = StoreFixture.smallest().lockTimeout(Duration.ofHours(1));

    @TempDir
    Path directory;

    @Test
    void everyCallOfAnInterruptedThreadFinishesAndKeepsTheFlag() {
        Task.run(() -> {
                    Thread.currentThread().interrupt();
                    try (Store store = open()) {
                        Rows.of(store, ROWS, KIB).write(1).assertVersion(1);
                        store.begin().prepare(new byte[1]).commit();
                        store.checkpoint();
                        store.compact();
                        store.verify();
                        store.backup(directory.resolve("backup"));
                    }
                    assertThat(Thread.interrupted()).isTrue();
                })
                .join();
    }

    @ParameterizedTest
    @EnumSource
    void aStormOfInterruptsHarmsNobody(SyncMethod method) {
        options.syncMethod(method);
        try (Store store = open()) {
            Rows rows = Rows.of(store, ROWS, KIB).write(1);
            Table<Integer, Long> counters = counters(store);
            List<Task<Void>> workers = Task.start(THREADS, thread -> {
                Random random = new Random(thread);
                for (long count = 1; count <= 150; count++) {
                    Thread.interrupted();
                    store.put(counters, thread, count);
                    int key = random.nextInt(ROWS);
                    assertThat(store.get(rows.table(), key)).isEqualTo(rows.value(key, 1));
                    if (count % 50 == 0) {
                        store.checkpoint();
                    }
                }
            });
            while (!workers.stream().allMatch(Task::isDone)) {
                workers.forEach(Task::interrupt);
                LockSupport.parkNanos(20_000);
            }
            workers.forEach(Task::join);
        }
        try (Store store = open()) {
            assertThat(store.scan(counters(store), Range.all()).stream())
                    .hasSize(THREADS)
                    .allMatch(counter -> counter.getValue() == 150);
        }
    }

    @Test
    void closeRacingEverythingElseEndsItAndMisreportsNoCommit() {
        try (Store store = open()) {
            Rows.of(store, ROWS, KIB).write(1);
        }
        AtomicLongArray acknowledged = new AtomicLongArray(THREADS);
        for (int round = 0; round < Integer.getInteger("rounds", 25); round++) {
            Store store = open();
            Rows rows = Rows.of(store, ROWS, KIB);
            Table<Integer, Long> counters = counters(store);
            for (int thread = 0; thread < THREADS; thread++) {
                assertThat(store.getOrDefault(counters, thread, 0L)).isEqualTo(acknowledged.get(thread));
            }
            List<Task<Void>> users = Task.start(
                    THREADS,
                    thread -> untilClosed(() -> {
                        commit(store, counters, thread, acknowledged.get(thread) + 1);
                        acknowledged.incrementAndGet(thread);
                    }));
            List<Runnable> others = List.of(
                    () -> rows.assertVersion(1), () -> store.get(rows.table(), 7), store::compact, store::verify);
            others.forEach(work -> users.add(Task.run(() -> untilClosed(work))));
            LockSupport.parkNanos(round % 25 * 1_000_000L);
            Task.inParallel(2, thread -> store.close());
            users.forEach(Task::join);
        }
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void tenThousandVirtualThreadsShareFlushes() throws Exception {
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (Store store = open()) {
            Table<Integer, Long> counters = counters(store);
            List<Callable<Object>> work = new ArrayList<>();
            for (int i = 0; i < 10_000; i++) {
                int own = 100 + i;
                work.add(Executors.callable(() -> {
                    store.put(counters, own, 1L);
                    store.update(tx -> {
                        tx.getForUpdate(counters, own % 10);
                        tx.put(counters, own % 10, tx.getOrDefault(counters, own % 10, 0L) + 1);
                    });
                }));
            }
            for (Future<Object> result : threads.invokeAll(work)) {
                result.get();
            }
            assertThat(store.scan(counters, Range.before(10)).stream()).allMatch(row -> row.getValue() == 1000);
            assertThat(store.stats().logFlushes()).isLessThan(store.stats().commits());
        } finally {
            threads.shutdown();
        }
    }

    private static void commit(Store store, Table<Integer, Long> counters, int thread, long count) {
        if (thread % 3 == 0) {
            store.put(counters, thread, count);
            return;
        }
        try (Transaction tx = store.begin()) {
            tx.getForUpdate(counters, -1);
            tx.put(counters, thread, count);
            if (thread % 3 == 1) {
                tx.commit();
            } else {
                tx.commitAsync().join();
            }
        }
    }

    private static void untilClosed(Runnable work) {
        try {
            while (true) {
                work.run();
            }
        } catch (IllegalStateException | CompletionException e) {
            assertThat(e instanceof CompletionException ? e.getCause() : e).isInstanceOf(IllegalStateException.class);
        }
    }

    private Store open() {
        return Store.open(directory.resolve("store"), options.build());
    }

    private static Table<Integer, Long> counters(Store store) {
        return store.table("counters", Codecs.INT, Codecs.LONG);
    }
}
