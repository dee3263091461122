package io.gangway.jmh.latency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class LoadTest {
    @Test
    void aStallIsChargedToEveryRequestThatFellDueDuringIt() throws Exception {
        CountDownLatch stall = new CountDownLatch(1);
        Load load = new Load(1, 1000, () -> stall::await);
        Thread.sleep(100);
        stall.countDown();
        load.close();
        assertThat(load.take().getCountBetweenValues(40_000, Long.MAX_VALUE / 2))
                .isGreaterThanOrEqualTo(50);
    }

    @Test
    void aFailedRequestFailsTheRun() throws Exception {
        Load load = new Load(1, 1000, () -> () -> {
            throw new IOException("no disk");
        });
        assertThatThrownBy(() -> Timeline.record(load, null, 0, timeline -> false))
                .hasRootCauseMessage("no disk");
    }
}
