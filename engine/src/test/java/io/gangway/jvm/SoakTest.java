package io.gangway.jvm;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.ConflictException;
import io.gangway.Durability;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.gangway.testing.Jvm;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Mixed work on a data set of constant size, for 20 minutes or {@code -Dseconds=N}. */
@Tag("soak")
class SoakTest {
    private static final int ACCOUNTS = 1000;
    private static final int SAMPLES = 60;

    private final AtomicLong ids = new AtomicLong();
    private volatile boolean done;
    private Store store;
    private Table<Integer, Long> accounts;
    private Table<Long, byte[]> queue;
    private Rows rows;

    private record Sample(long commits, long checkpoints, long heapBytes, long directBytes, long fileBytes) {}

    @Test
    void memoryAndDiskUseStayFlat(@TempDir Path directory) throws InterruptedException {
        List<Sample> samples = new ArrayList<>();
        try (Store opened = Store.open(
                directory,
                StoreFixture.smallest()
                        .writeBufferBytes(4 * MIB)
                        .cacheBytes(8 * MIB)
                        .lockTimeout(Duration.ofMinutes(2))
                        .build())) {
            load(opened);
            List<Consumer<Random>> work = List.of(
                    this::transfer, this::transfer, this::overwrite, this::cycleQueue, this::audit, this::maintain);
            List<Task<Void>> workers = Task.start(work.size(), thread -> {
                for (Random random = new Random(thread); !done; ) {
                    work.get(thread).accept(random);
                }
            });
            while (samples.size() < SAMPLES && workers.stream().noneMatch(Task::isDone)) {
                Thread.sleep(Long.getLong("seconds", 1200) * 1000 / SAMPLES);
                samples.add(sample());
            }
            done = true;
            workers.forEach(Task::join);
            store.verify();
        }
        assertFlat(samples, "heap", Sample::heapBytes);
        assertFlat(samples, "direct memory", Sample::directBytes);
        assertFlat(samples, "files", Sample::fileBytes);
    }

    private void load(Store opened) {
        store = opened;
        accounts = store.table("accounts", Codecs.INT, Codecs.LONG);
        queue = store.table("queue", Codecs.LONG, Codecs.BYTES);
        rows = Rows.of(store, 100_000, 200).write(0);
        store.update(tx -> IntStream.range(0, ACCOUNTS).forEach(account -> tx.put(accounts, account, 0L)));
    }

    private void transfer(Random random) {
        int from = random.nextInt(1 + random.nextInt(ACCOUNTS));
        int to = random.nextInt(ACCOUNTS);
        Consumer<WriteAccess> move = tx -> {
            tx.put(accounts, from, tx.getForUpdate(accounts, from) - 1);
            tx.put(accounts, to, tx.get(accounts, to) + 1);
        };
        store.update(move);
        try (Transaction tx = store.begin()) {
            move.accept(tx);
            if (random.nextBoolean()) {
                tx.commitAsync().join();
            } else {
                PreparedTransaction prepared = tx.prepare(Codecs.LONG.encode(ids.incrementAndGet()));
                (random.nextBoolean() ? (Runnable) prepared::commit : (Runnable) prepared::rollback).run();
            }
        } catch (ConflictException | CompletionException e) {
            assertThat(e instanceof CompletionException ? e.getCause() : e).isInstanceOf(ConflictException.class);
        }
    }

    private void overwrite(Random random) {
        try (Transaction tx = store.begin()) {
            random.ints(20, 0, rows.count()).forEach(key -> tx.put(rows.table(), key, rows.value(key, 0)));
            tx.commit(random.nextInt(4) == 0 ? Durability.SYNC : Durability.DEFERRED);
        }
    }

    private void cycleQueue(Random random) {
        for (int i = 0; i < 100; i++) {
            store.put(queue, ids.incrementAndGet(), new byte[random.nextInt(i == 0 ? 100 * KIB : 100)]);
        }
        for (int i = 0; i < 80; i++) {
            store.update(tx -> tx.delete(queue, tx.first(queue, Range.all()).getKey()));
        }
        store.update(tx -> tx.deleteRange(queue, Range.all()));
    }

    private void audit(Random random) {
        try (Snapshot snapshot = store.snapshot()) {
            LockSupport.parkNanos(random.nextInt(500_000_000));
            assertThat(snapshot.scan(accounts, Range.all()).stream()
                            .mapToLong(Map.Entry::getValue)
                            .sum())
                    .isZero();
            random.ints(200, 0, rows.count())
                    .forEach(key -> assertThat(snapshot.get(rows.table(), key)).isEqualTo(rows.value(key, 0)));
        }
    }

    private void maintain(Random random) {
        String name = "temporary" + ids.incrementAndGet();
        store.put(store.unloggedTable(name, Codecs.INT, Codecs.BYTES), 0, new byte[10 * KIB]);
        LockSupport.parkNanos(200_000_000);
        store.dropTable(name);
        switch (random.nextInt(100)) {
            case 0 -> store.compact();
            case 1 -> store.verify();
            case 2 -> rows.assertVersion(0);
            default -> assertThat(store.tableNames()).doesNotContain(name);
        }
    }

    private Sample sample() {
        var stats = store.stats();
        Sample sample = new Sample(
                stats.commits(), stats.checkpoints(), Jvm.liveHeapBytes(), Jvm.directBytes(), stats.fileBytes());
        System.out.println(sample);
        return sample;
    }

    /** Compares the mean of the last quarter with that of the second, since the first warms up. */
    private static void assertFlat(List<Sample> samples, String what, ToLongFunction<Sample> measure) {
        double early = mean(samples.subList(SAMPLES / 4, SAMPLES / 2), measure);
        double late = mean(samples.subList(3 * SAMPLES / 4, SAMPLES), measure);
        System.out.printf("%s: %.1f MiB, then %.1f MiB%n", what, early / MIB, late / MIB);
        assertThat(late).as(what).isLessThan(1.25 * early);
    }

    private static double mean(List<Sample> samples, ToLongFunction<Sample> measure) {
        return samples.stream().mapToLong(measure).average().orElseThrow();
    }
}
