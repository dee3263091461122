package io.gangway;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.checkpoint.Pacing;
import io.gangway.engine.spi.Monitor;
import io.gangway.io.Call;
import io.gangway.io.Call.Kind;
import io.gangway.io.Concurrently;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.WaitEvent;
import io.gangway.testing.Rows;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only makes the store faster changes no result, so each such mechanism is shown by what it makes the disk do. */
class MechanismsTest extends StoreFixture {
    private static final Duration USUAL_FLUSH = Duration.ofMillis(1);

    @Test
    void writersFillTheNextBufferInStepWithTheCheckpoint() {
        sizes = SmallSizes.SMALLEST;
        reopen();
        Monitor monitor = TestStores.engine(store).monitor();
        Semaphore pageWrites = new Semaphore(0);
        disk.faults().beforeEachCall(call -> {
            if (call.is(Kind.WRITE, "pages-")) {
                pageWrites.acquireUninterruptibly();
            }
        });
        Table<Integer, byte[]> rows = Rows.of(store, 0, 0).table();
        Task<Void> writer = Task.run(() -> {
            for (int key = 0; key < 600; key++) {
                store.put(rows, key, new byte[4000]);
            }
        });
        try {
            for (double wanted : new double[] {0, 0.3, 0.6}) {
                double progress = letTheCheckpointReach(wanted, monitor, pageWrites);
                double allowed = 0.3 + 0.7 * progress;
                Concurrently.awaitThat(
                        () -> monitor.bufferFill() > allowed && monitor.waits().waiting(WaitEvent.BACK_PRESSURE) == 1);
                assertThat(monitor.bufferFill()).isLessThan(allowed + 0.02);
            }
        } finally {
            pageWrites.release(MIB);
        }
        writer.join();
    }

    /** Allows one page write at a time, and returns the progress at which the checkpoint then stands still. */
    private double letTheCheckpointReach(double wanted, Monitor monitor, Semaphore pageWrites) {
        while (true) {
            Concurrently.awaitThat(() -> pageWrites.availablePermits() == 0 && pageWrites.hasQueuedThreads());
            assertThat(monitor.checkpoints())
                    .as("checkpoints that ended without showing progress")
                    .isEqualTo(0);
            if (monitor.checkpointProgress() >= wanted) {
                return monitor.checkpointProgress();
            }
            pageWrites.release();
        }
    }

    @Test
    void progressFollowsTheBytesOnceACheckpointHasShownWhereTheyGo() {
        reopen(options.writeBufferBytes(64 * MIB).maxLogBytes(1024 * MIB));
        Rows costly = Rows.of(store, 2000, 3000);
        Rows cheap = new Rows(store, store.table("cheap", Codecs.INT, Codecs.BYTES), 18_000, 1);
        Monitor monitor = TestStores.engine(store).monitor();
        List<Double> atEachWrite = new ArrayList<>();
        for (int version = 1; version <= 2; version++) {
            costly.write(version);
            cheap.write(version);
            atEachWrite.clear();
            disk.faults().beforeEachCall(call -> {
                if (call.is(Kind.WRITE, "pages-")) {
                    atEachWrite.add(monitor.checkpointProgress());
                }
            });
            store.checkpoint();
            disk.faults().beforeEachCall(call -> {});
        }

        assertThat(atEachWrite.get(atEachWrite.size() / 2)).isBetween(0.3, 0.9);
    }

    @Test
    void slicesShrinkWhenTheyDelayTheLogsFlushes() {
        long undisturbed = slicesBesideFlushesOf(USUAL_FLUSH);
        long disturbed = slicesBesideFlushesOf(USUAL_FLUSH.multipliedBy(10));

        assertThat(disturbed).isGreaterThan(2 * undisturbed);
    }

    /** Counts the syncs of a paced checkpoint, when a commit beside each of them takes so long. */
    private static long slicesBesideFlushesOf(Duration flush) {
        SimulatedDisk disk = new SimulatedDisk();
        SteppedClock clock = new SteppedClock();
        try (Store store = TestStores.open(HOME, Options.builder().build(), new Environment(disk, clock, false))) {
            AtomicLong slices = new AtomicLong();
            disk.faults().beforeEachCall(call -> {
                if (call.is(Kind.SYNC, ".log")) {
                    clock.advance(slices.get() == 0 ? USUAL_FLUSH : flush);
                } else if (call.is(Kind.SYNC, "pages-")) {
                    slices.incrementAndGet();
                    store.put(store.table("beside"), new byte[1], new byte[1]);
                }
            });
            Rows.of(store, 40_000, 100).write(1);
            store.table("beside");
            TestStores.step(store);
            clock.advance(Duration.ofMinutes(6));
            TestStores.step(store);
            disk.faults().beforeEachCall(call -> {});
            return slices.get();
        }
    }

    @ParameterizedTest(name = "values of {0} bytes")
    @ValueSource(ints = {100, 90})
    void aRewrittenPageStaysCachedOnlyIfItWas(int newValueBytes) {
        Rows.of(store, 3000, 100).write(1);
        reopen();
        Rows rows = Rows.of(store, 3000, newValueBytes).write(2);
        store.checkpoint();
        assertThat(count(MechanismsTest::isPageRead, () -> rows.assertVersion(2)))
                .isGreaterThan(50);

        Rows again = Rows.of(store, 3000, 100).write(3);
        store.checkpoint();

        assertThat(count(MechanismsTest::isPageRead, () -> again.assertVersion(3)))
                .isZero();
    }

    @Test
    void aCheckpointReadsNeighbouringLeavesInOneRequest() {
        Rows.of(store, 3000, 100).write(1);
        reopen();
        long pages = store.stats().liveBytes() / (4 * KIB);
        Rows.of(store, 3000, 100).write(2);

        assertThat(count(MechanismsTest::isPageRead, store::checkpoint)).isLessThan(pages / 8);
    }

    @Test
    void aCheckpointHasOtherThreadsReadScatteredLeaves() {
        Rows.of(store, 10_000, 100).write(1);
        reopen();
        Table<Integer, byte[]> rows = Rows.of(store, 0, 0).table();
        store.update(tx -> IntStream.range(0, 25).forEach(i -> tx.put(rows, 400 * i, new byte[100])));
        CompletableFuture<Void> readAhead = new CompletableFuture<>();
        disk.faults().beforeEachCall(call -> {
            if (isPageRead(call) && Thread.currentThread().getName().equals("gangway-read-ahead")) {
                readAhead.complete(null);
            } else if (isPageRead(call)
                    && call.callers(20).stream().anyMatch(name -> name.startsWith("ReadAhead.await"))) {
                // Otherwise the merge could do all the reading before another thread has started.
                Concurrently.awaitThat(readAhead::isDone);
            }
        });

        store.checkpoint();

        assertThat(readAhead).isDone();
    }

    @Test
    void aLargeSliceStartsItsWritebackEarlyUnlessNothingIsSliced() {
        reopen(options.writeBufferBytes(64 * MIB).maxLogBytes(1024 * MIB));
        Rows.of(store, 40_000, 100).write(1);
        store.checkpoint();
        long hints = disk.writebackHints();
        assertThat(hints).isEqualTo(store.stats().liveBytes() / sizes.writeBytes());

        reopen(options.checkpointPacing(Pacing.none()));
        Rows.of(store, 40_000, 100).write(2);
        store.checkpoint();

        assertThat(disk.writebackHints()).isEqualTo(hints);
    }

    @Test
    void aCursorKeepsItsLargeValueWhenLockingAKeyMovesItsTransactionOn() {
        Rows filler = new Rows(store, store.table("filler", Codecs.INT, Codecs.BYTES), 4, 100 * KIB).write(1);
        Rows large = Rows.of(store, 1, 100 * KIB).write(1);
        store.checkpoint();
        store.dropTable(filler.table().name());
        store.checkpoint();

        try (Transaction tx = store.begin();
                Cursor<Integer, byte[]> cursor = tx.scan(large.table(), Range.all())) {
            cursor.next();
            put("hot", 1);
            store.compact();
            long sizeWhileHeld = store.stats().fileBytes();
            tx.getForUpdate(table, "hot");
            store.compact();

            assertThat(store.stats().fileBytes())
                    .as("the value's old place is gone")
                    .isLessThan(sizeWhileHeld / 2);
            assertThat(cursor.value()).isEqualTo(large.value(0, 1));
        }
    }

    private static boolean isPageRead(Call call) {
        return call.is(Kind.READ, "pages-");
    }

    private long count(Predicate<Call> match, Runnable work) {
        return disk.faults().count(match, work);
    }
}
