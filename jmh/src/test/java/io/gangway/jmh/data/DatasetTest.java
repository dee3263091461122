package io.gangway.jmh.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatasetTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 1000, 1024, 1025})
    void theRandomOrderVisitsEveryKeyOnce(long keys) {
        Dataset data = new Dataset(keys);
        assertThat(LongStream.range(0, keys)
                        .map(i -> data.shuffled(i, 3))
                        .sorted()
                        .toArray())
                .isEqualTo(LongStream.range(0, keys).toArray());
    }

    @Test
    void oneBatchOfTheRandomOrderIsSpreadOverTheKeys() {
        Dataset data = new Dataset(1_000_000);
        // A thousand uniform choices hit about 632 of a thousand buckets.
        assertThat(LongStream.range(0, 1000)
                        .map(i -> data.shuffled(i, 0) / 1000)
                        .distinct()
                        .count())
                .isBetween(580L, 690L);
    }

    @Test
    void aStaleOrMissingValueFailsTheCheck() {
        Dataset data = new Dataset(10);
        assertThatIllegalStateException().isThrownBy(() -> data.check(5, 2, data.value(5, 1)));
        assertThatIllegalStateException().isThrownBy(() -> data.check(5, 2, null));
    }
}
