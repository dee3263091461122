package io.gangway.jmh.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.IterationResultMetaData;
import org.openjdk.jmh.results.ResultRole;
import org.openjdk.jmh.results.ThroughputResult;

class ThroughputTest {
    @Test
    void aStarvedThreadCountsForWhatItDid() {
        IterationResult iteration = new IterationResult(null, null, new IterationResultMetaData(10_100, 10_000));
        iteration.addResult(new ThroughputResult(ResultRole.PRIMARY, "put", 9_999, 5_000_000_000L, TimeUnit.SECONDS));
        iteration.addResult(new ThroughputResult(ResultRole.PRIMARY, "put", 1, 200_000, TimeUnit.SECONDS));

        assertThat(Throughput.rate(iteration, 2, 5)).isEqualTo(2_000);
    }
}
