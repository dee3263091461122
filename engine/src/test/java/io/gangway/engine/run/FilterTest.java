package io.gangway.engine.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.testing.Bytes;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest {
    @ParameterizedTest
    @ValueSource(ints = {2700, 100_000})
    void itLetsEveryKeyThroughAndFewOthers(int keys) {
        Filter filter = Filter.sizedFor(keys);

        IntStream.range(0, keys).forEach(key -> filter.add(Codecs.LONG.encode(2L * key)));

        assertThat(IntStream.range(0, keys).allMatch(key -> filter.mayHold(Codecs.LONG.encode(2L * key))))
                .isTrue();
        assertThat(IntStream.range(0, keys)
                        .filter(key -> filter.mayHold(Codecs.LONG.encode(2L * key + 1)))
                        .count())
                .isLessThan(keys / 100);
    }

    /** Stored filters depend on these bits. */
    @Test
    void aKeySetsTheBitsOfFormatVersion2() {
        Filter filter = Filter.sizedFor(1);

        filter.add(Bytes.utf8("123456789"));

        assertThat(BitSet.valueOf(filter.blocks().get(0)).stream()).containsExactly(1604, 1680, 1741, 1920, 2005, 2038);
    }
}
