package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import io.gangway.io.Environment;
import io.gangway.io.Threads;
import io.gangway.testing.SmallSizes;
import io.gangway.wal.SyncMethod;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;

/**
 * A workload for real threads whose store can be audited from acknowledgements alone. Thread-safe.
 *
 * <p>Each writer numbers its commits. A commit stores its number, and an entry that follows from it, in a ring. Half of
 * the writers also move money between shared accounts, one commits asynchronously and one in two phases. A reader
 * acknowledges the numbers that it sees.
 */
final class Ledger {
    private static final int WRITERS = 4;
    private static final int RING = 64;
    private static final int ACCOUNTS = 10;
    private static final Executor OWN_THREAD =
            task -> Threads.daemon("ledger", task).start();

    private final Store store;
    private final Table<Integer, Long> numbers;
    private final Table<Long, String> entries;
    private final Table<Long, Long> accounts;
    private volatile boolean stopped;

    Ledger(Store store) {
        this.store = store;
        numbers = store.table("numbers", Codecs.INT, Codecs.LONG);
        entries = store.table("entries", Codecs.LONG, Codecs.STRING);
        accounts = store.table("accounts", Codecs.LONG, Codecs.LONG);
        // The two-phase writer always decides to commit.
        store.prepared().forEach(PreparedTransaction::commit);
    }

    /** Works in a directory, with a sync method, and prints acknowledgements until it is killed. */
    public static void main(String[] arguments) throws Exception {
        System.out.println("opening");
        Store store = open(Path.of(arguments[0]), SyncMethod.valueOf(arguments[1]));
        new Ledger(store)
                .start((writer, number) -> System.out.print(writer + " " + number + "\n"))
                .whenComplete((done, failure) -> {
                    failure.printStackTrace();
                    System.exit(1);
                });
        // The pipe closes if the parent dies first.
        System.in.readAllBytes();
    }

    /** Opens a store in which a checkpoint is nearly always under way, publishes many roots on its way, and spills. */
    static Store open(Path directory, SyncMethod method) {
        return TestStores.open(directory, options(method), Environment.SYSTEM, SmallSizes.SMALLEST_SPILLING);
    }

    private static Options options(SyncMethod method) {
        return Stores.smallOptions()
                .writeBufferBytes(1 << 20)
                .maxLogBytes(4 << 20)
                .lockTimeout(Duration.ofMinutes(1))
                .checkpointInterval(Duration.ofMillis(30))
                .syncMethod(method)
                .build();
    }

    /** Starts the threads, which end at {@link #stop} or at the first exception of any. */
    CompletableFuture<Void> start(BiConsumer<Integer, Long> acknowledge) {
        CompletableFuture<?>[] threads = new CompletableFuture<?>[WRITERS + 1];
        Arrays.setAll(threads, thread -> CompletableFuture.runAsync(() -> work(thread, acknowledge), OWN_THREAD));
        return CompletableFuture.allOf(threads);
    }

    private void work(int thread, BiConsumer<Integer, Long> acknowledge) {
        try {
            for (int step = 0; !stopped; step++) {
                if (thread < WRITERS) {
                    write(thread, acknowledge);
                } else {
                    acknowledge.accept(step % WRITERS, number(step % WRITERS));
                    Threads.park(1_000_000);
                }
            }
        } finally {
            stop();
        }
    }

    void stop() {
        stopped = true;
    }

    private void write(int writer, BiConsumer<Integer, Long> acknowledge) {
        long number = number(writer) + 1;
        if (writer >= 2) {
            store.update(transaction -> {
                record(transaction, writer, number);
                add(transaction, number % ACCOUNTS, number);
                add(transaction, (7 * number + writer) % ACCOUNTS, -number);
            });
        } else {
            try (Transaction transaction = store.begin()) {
                record(transaction, writer, number);
                if (writer == 0) {
                    transaction.commitAsync().join();
                } else {
                    PreparedTransaction prepared = transaction.prepare(new byte[] {1});
                    acknowledge.accept(writer, number);
                    prepared.commit();
                }
            }
        }
        acknowledge.accept(writer, number);
    }

    private void record(WriteAccess transaction, int writer, long number) {
        transaction.put(numbers, writer, number);
        transaction.put(entries, slot(writer, number), entry(writer, number));
    }

    private void add(WriteAccess transaction, long account, long amount) {
        transaction.put(accounts, account, transaction.getOrDefault(accounts, account, 0L) + amount);
    }

    /** Checks that every acknowledged commit is there, that each is whole, and that the files are sound. */
    void audit(Map<Integer, Long> acknowledged) {
        for (int writer = 0; writer < WRITERS; writer++) {
            long last = number(writer);
            assertThat(last)
                    .as("the last commit of writer %d", writer)
                    .isGreaterThanOrEqualTo(acknowledged.getOrDefault(writer, 0L));
            for (long number = last; number > last - RING; number--) {
                assertThat(store.get(entries, slot(writer, number)))
                        .isEqualTo(number > 0 ? entry(writer, number) : null);
            }
        }
        assertThat(store.scan(accounts, Range.all()).stream()
                        .mapToLong(Map.Entry::getValue)
                        .sum())
                .isZero();
        store.verify();
    }

    private long number(int writer) {
        return store.getOrDefault(numbers, writer, 0L);
    }

    private static long slot(int writer, long number) {
        return writer * RING + Math.floorMod(number, RING);
    }

    private static String entry(int writer, long number) {
        return (writer + ":" + number + " ").repeat(number % 16 == 0 ? 2000 : 30);
    }
}
