package io.gangway.wal.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.io.SteppedClock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class YieldingTest {
    private final SteppedClock clock = new SteppedClock();
    private long eachNanos;
    private int yields;
    private final Yielding yielding = new Yielding(clock, () -> {
        yields++;
        clock.sleep(eachNanos);
    });

    @BeforeEach
    void flushQuickly() {
        yielding.flushed(100_000, 2);
    }

    @Test
    void nobodyYieldsForASlowFlush() {
        yielding.flushed(1_000_000, 64);

        assertThat(yieldsThatTake(10_000)).isZero();
    }

    @Test
    void aLargeGroupIsNotTakenForABusyThread() {
        yielding.flushed(100_000, 256);

        assertThat(yieldsThatTake(3_000_000)).isEqualTo(5);
    }

    @Test
    void theTimeThatWasYieldedIsTakenOffTheWait() {
        eachNanos = 10_000;

        assertThat(yielding.until(() -> yields == 7, 100_000)).isEqualTo(30_000);
    }

    @Test
    void aThreadYieldsUntilItsWaitIsOver() {
        eachNanos = 10_000;
        yielding.until(() -> yields == 7, Long.MAX_VALUE);
        assertThat(yields).isEqualTo(7);
    }

    @Test
    void aLongWaitIsLeftToParking() {
        assertThat(yieldsThatTake(10_000)).isEqualTo(40);
    }

    @Test
    void aThreadWithACpuToItselfYieldsOnlyOnce() {
        assertThat(yieldsThatTake(500)).isEqualTo(1);
    }

    @Test
    void nobodyYieldsForAWhileAfterGivingWayToABusyThread() {
        assertThat(yieldsThatTake(3_000_000)).isEqualTo(1);
        assertThat(yieldsThatTake(10_000)).isZero();
        clock.sleep(1_000_000_000);
        assertThat(yieldsThatTake(10_000)).isEqualTo(40);
    }

    private int yieldsThatTake(long nanos) {
        eachNanos = nanos;
        yields = 0;
        yielding.until(() -> false, Long.MAX_VALUE);
        return yields;
    }
}
