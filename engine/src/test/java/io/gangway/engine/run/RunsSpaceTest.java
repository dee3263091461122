package io.gangway.engine.run;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.gangway.DiskFullException;
import io.gangway.Snapshot;
import io.gangway.TestStores;
import io.gangway.io.Call;
import io.gangway.testing.RunsFixture;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs that are large beside the free space. */
class RunsSpaceTest extends RunsFixture {
    private static final int MANY = 30_000;

    @Test
    void theSweepTakesAppendsThatAreLargerThanTheFreeSpace() {
        writeEvery(1, KEYS);
        store.checkpoint();
        store.update(tx -> IntStream.range(0, MANY).forEach(key -> write(tx, key, noise(key, 100))));
        reopen();
        assertThat(monitor().runBytes()).isGreaterThan(3000 * KIB);
        disk.leaveFree(1000 * KIB);

        for (int key = 0; key < 2 * sizes.sweep().maxRuns(); key++) {
            write(key, null);
            assertThat(IntStream.range(0, 20))
                    .as("attempts to checkpoint")
                    .anyMatch(attempt -> catchThrowableOfType(DiskFullException.class, store::checkpoint) == null);
        }

        assertThat(monitor().runBytes()).isLessThan(100 * KIB);
        assertWhole();
    }

    @Test
    void roundsAreLongAgainOnceAFullDiskHasRoom() {
        spillOverMany();
        writeEvery(23, MANY);
        try (Snapshot holdsEveryPage = store.snapshot()) {
            disk.leaveFree(0);
            for (int attempt = 0; attempt < 10; attempt++) {
                assertThatThrownBy(store::checkpoint, "a checkpoint beside %s", holdsEveryPage)
                        .isInstanceOf(DiskFullException.class);
            }
        }
        disk.unlimitSpace();

        long rootWrites = disk.faults().count(call -> call.is(Call.Kind.WRITE, "root"), store::checkpoint);

        assertThat(rootWrites / 2).as("rounds").isLessThan(20);
        assertWhole();
    }

    @Test
    void roomForASpillIsEnoughAfterAFullDiskEvenBesideASnapshot() {
        spillOverMany();
        writeEvery(23, MANY);
        try (Snapshot holdsEveryPage = store.snapshot()) {
            disk.leaveFree(0);
            assertThatThrownBy(store::checkpoint, "a checkpoint beside %s", holdsEveryPage)
                    .isInstanceOf(DiskFullException.class);

            disk.leaveFree(store.stats().liveBytes() / 2);
            store.checkpoint();
        }

        assertThat(monitor().runs()).isPositive();
        crash();
        assertWhole();
    }

    @Test
    void aDrainWaitsRatherThanCopyTheTreeBesideASnapshot() {
        spillOverMany();
        long before = pageBytes();
        try (Snapshot holdsEveryPage = store.snapshot()) {
            for (int step = 0; step < 50; step++) {
                clock.advance(Duration.ofSeconds(3));
                TestStores.step(store);
            }

            assertThat(pageBytes()).as("the files beside %s", holdsEveryPage).isLessThan(before * 4 / 3);
        }
        drain();
        assertWhole();
    }

    private void spillOverMany() {
        writeEvery(1, MANY);
        store.checkpoint();
        writeEvery(17, MANY);
        store.checkpoint();
        writeEvery(19, MANY);
        reopen();
        assertThat(monitor().runs()).isPositive();
    }

    private void writeEvery(int stride, int to) {
        store.update(tx -> IntStream.iterate(0, key -> key < to, key -> key + stride)
                .forEach(key -> write(tx, key, noise(key + stride, 100))));
    }
}
