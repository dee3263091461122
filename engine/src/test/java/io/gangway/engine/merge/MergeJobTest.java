package io.gangway.engine.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Options;
import io.gangway.Range;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.checkpoint.Pacing;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.spi.Monitor;
import io.gangway.io.Call.Kind;
import io.gangway.io.Environment;
import io.gangway.io.NoSpaceException;
import io.gangway.io.SteppedClock;
import io.gangway.testing.Quiet;
import io.gangway.testing.Rows;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoreFixture;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Checkpoints and compactions in rounds, without threads, so that every call to the disk is the test's own. */
@ExtendWith(Quiet.class)
class MergeJobTest extends StoreFixture {
    private static final int ROWS = 4000;

    @Override
    protected Store openAt(Path directory) {
        return TestStores.open(
                directory, options.build(), new Environment(disk, new SteppedClock(), false), SmallSizes.SMALLEST);
    }

    @Test
    void aCheckpointWithNothingToDoWritesNothing() {
        store.checkpoint();

        assertThat(count(Kind.WRITE, "", store::checkpoint)).isZero();
    }

    @Test
    void unloggedRowsThatACrashEmptiedDoNotComeBackAfterACleanClose() {
        store.put(scratch(), "a", 1L);
        store.checkpoint();
        crash();

        reopen();

        assertThat(store.get(scratch(), "a")).isNull();
    }

    @Test
    void progressRisesThroughAllRoundsAndEveryByteIsCounted() {
        rewriteAll();
        Monitor monitor = TestStores.engine(store).monitor();
        long bytesBefore = monitor.pageBytesWritten();
        List<Double> progress = new ArrayList<>();
        disk.faults().beforeEachCall(call -> {
            if (call.is(Kind.WRITE, "pages-")) {
                progress.add(monitor.checkpointProgress());
            }
        });

        store.checkpoint();

        assertThat(progress).isSorted().last().matches(last -> last > 0.99 && last < 1);
        assertThat(monitor.pageBytesWritten() - bytesBefore)
                .isEqualTo(monitor.lastCheckpoint().bytes());
    }

    @Test
    void aCheckpointThatFailedGoesOnFromItsLastRoot() {
        rewriteAll();
        long whole = count(Kind.WRITE, "pages-", store::checkpoint);
        Rows rows = Rows.of(store, ROWS, 100).write(3);
        AtomicLong writes = new AtomicLong();
        disk.faults().failOnce(call -> call.is(Kind.WRITE, "pages-") && writes.incrementAndGet() > whole * 3 / 4);
        assertThatThrownBy(store::checkpoint).isExactlyInstanceOf(StoreException.class);

        assertThat(count(Kind.WRITE, "pages-", store::checkpoint)).isLessThan(whole / 2);

        rows.assertVersion(3);
    }

    @Test
    void roundsAreAQuarterOfTheTreeAfterAFullDiskAndOnlyForThatCheckpoint() {
        reopen(options.checkpointPacing(Pacing.none()));
        rewriteAll();
        AtomicBoolean full = new AtomicBoolean(true);
        disk.faults()
                .failWith(call -> call.is(Kind.WRITE, "pages-") && full.getAndSet(false)
                        ? new NoSpaceException(call.path(), null)
                        : null);

        assertThat(count(Kind.SYNC, "root", store::checkpoint) / 2).isBetween(4L, 6L);

        Rows.of(store, ROWS, 100).write(3);
        assertThat(count(Kind.SYNC, "root", store::checkpoint) / 2).isEqualTo(1);
    }

    @Test
    void aCompactionGoesThroughAllItsRounds() {
        Rows rows = Rows.of(store, ROWS, 100).write(1);
        store.checkpoint();
        long before = store.stats().fileBytes();
        Rows.of(store, ROWS / 2, 100).write(2);
        store.checkpoint();
        store.update(tx -> tx.deleteRange(rows.table(), Range.between(0, ROWS / 2)));

        store.compact();

        assertThat(store.stats().fileBytes()).isLessThan(before * 2 / 3);
        assertThat(keys(store.scan(rows.table(), Range.all()))).hasSize(ROWS / 2);
        store.verify();
    }

    @Test
    void aCheckpointRollsBackATransactionThatHoldsTooMuchAndSoFreesItsLocks() {
        Environment unthreaded = new Environment(disk, new SteppedClock(), false);
        Options impatient = options.lockTimeout(Duration.ofMillis(1)).build();
        try (Store small = TestStores.open(
                Path.of("/small"), impatient, unthreaded, SmallSizes.withRetainedBytes(Sizes.DEFAULT, 1000))) {
            Rows rows = Rows.of(small, 100, 100).write(1);
            Transaction old = small.begin();
            old.getForUpdate(rows.table(), 0);

            small.checkpoint();

            small.delete(rows.table(), 0);
            assertThatThrownBy(() -> old.get(rows.table(), 1)).isInstanceOf(SnapshotExpiredException.class);
        }
    }

    /** Leaves a buffer that changes every leaf of the tree. */
    private void rewriteAll() {
        Rows.of(store, ROWS, 100).write(1);
        store.checkpoint();
        Rows.of(store, ROWS, 100).write(2);
    }

    private long count(Kind kind, String file, Runnable work) {
        return disk.faults().count(call -> call.is(kind, file), work);
    }
}
