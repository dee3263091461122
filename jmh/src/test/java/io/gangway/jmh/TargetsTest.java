package io.gangway.jmh;

import static io.gangway.jmh.measure.Throughput.RATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.jmh.report.Results;
import io.gangway.jmh.report.Results.Row;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TargetsTest {
    private final Results results = new Results(List.of(RATE));

    @Test
    void aTableGivesTheMedianItsSpreadAndTheRatio() {
        sample("gangway", 90, 100, 130);
        sample("rocksdb", 40);
        assertThat(results.markdown()).contains("| gangway | 100 +/-20% |  |", "| rocksdb | 40 | 2.5 |");
    }

    @Test
    void gangwayIsHeldAgainstTheFastestPeerAndApartFromThatTheBareDisk() {
        sample("gangway", 100);
        sample("rocksdb", 50);
        sample("je", 80);
        sample("bare", 200);
        Targets targets = new Targets();
        targets.commits(results);
        assertThat(targets.markdown()).contains("| bare | 0.5 | >= 0.9 | **no** |", "| je | 1.25 | >= 1 | yes |");
    }

    private void sample(String subject, double... rates) {
        for (double rate : rates) {
            results.add(new Row("1 thread", subject), Map.of(RATE, rate));
        }
    }
}
