package io.gangway.wal.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GatheringTest {
    private static final long FLUSH = 8_000_000;

    private final Gathering gathering = new Gathering();

    @Test
    void aLoneClientNeverWaits() {
        for (int i = 0; i < 10; i++) {
            gathering.flushed(i * FLUSH, FLUSH, 1, 0);
            assertThat(gathering.waitNanos(i * FLUSH, 1)).isNotPositive();
        }
    }

    @Test
    void aFlushWaitsUntilThoseJustReleasedAreBack() {
        gathering.flushed(0, FLUSH, 3, 2);
        assertThat(gathering.waitNanos(10, 4)).isPositive();
        assertThat(gathering.waitNanos(10, 5)).isNotPositive();
    }

    @Test
    void theWaitEndsHalfAFlushAfterTheirRelease() {
        gathering.flushed(-FLUSH, FLUSH, 3, 2);
        assertThat(gathering.waitNanos(-FLUSH, 2)).isEqualTo(FLUSH / 2);
        assertThat(gathering.waitNanos(-FLUSH / 2, 2)).isNotPositive();
    }

    @Test
    void theWaitAfterAFastFlushIsAWholeOne() {
        gathering.flushed(0, 100_000, 3, 2);
        assertThat(gathering.waitNanos(0, 2)).isEqualTo(100_000);
    }

    @Test
    void aLargeGroupWaitsForASlowFlushButNotForAFastOne() {
        Gathering fast = new Gathering();
        fast.flushed(0, 500_000, 500, 500);
        gathering.flushed(0, FLUSH, 500, 500);

        assertThat(fast.waitNanos(0, 500)).isNotPositive();
        assertThat(gathering.waitNanos(0, 500)).isPositive();
    }

    @Test
    void oneStallDoesNotLengthenTheWait() {
        gathering.flushed(0, FLUSH, 3, 2);
        gathering.flushed(0, 1000 * FLUSH, 3, 2);
        assertThat(gathering.waitNanos(0, 2)).isLessThan(FLUSH);
    }

    @Test
    void waitingThatDoesNotPayBecomesRareAndResumesWhenItDoes() {
        assertThat(waitsIn(1000, false)).isLessThan(30);
        assertThat(waitsIn(1000, true)).isGreaterThan(900);
    }

    private int waitsIn(int flushes, boolean clientsComeBack) {
        int waits = 0;
        for (int i = 0; i < flushes; i++) {
            gathering.flushed(0, FLUSH, 3, 2);
            if (gathering.waitNanos(0, 2) > 0) {
                gathering.gathered(2, clientsComeBack ? 5 : 2);
                waits++;
            }
        }
        return waits;
    }
}
