package io.gangway.engine.common;

import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.testing.Seeds;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random sets of keys of one byte, compared with bit sets. */
class RangeSetTest {
    private static final int KEYS = 60;

    static LongStream seeds() {
        return Seeds.first(50);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void itBehavesLikeASetOfKeys(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        BitSet some = new BitSet();
        BitSet others = new BitSet();
        RangeSet set = draw(random, some);
        RangeSet other = draw(random, others);

        for (int key = 0; key < KEYS; key++) {
            int end = key + 1 + random.nextInt(5);
            assertThat(set.contains(bytes(key))).isEqualTo(some.get(key));
            assertThat(set.overlaps(bytes(key), bytes(end)))
                    .isEqualTo(!some.get(key, end).isEmpty());
            assertThat(set.intersect(other).contains(bytes(key))).isEqualTo(some.get(key) && others.get(key));
            assertThat(set.minus(other).contains(bytes(key))).isEqualTo(some.get(key) && !others.get(key));
            assertThat(set.from(bytes(30)).contains(bytes(key))).isEqualTo(some.get(key) && key >= 30);
        }
        assertThat(set.coarsened(3).ranges()).hasSize(Math.min(3, set.ranges().size()));
        assertThat(set.minus(set.coarsened(3)).isEmpty()).isTrue();
    }

    private static RangeSet draw(SplittableRandom random, BitSet model) {
        List<KeyRange> ranges = new ArrayList<>();
        for (int left = random.nextInt(12); left > 0; left--) {
            int lower = random.nextInt(KEYS);
            int upper = lower + random.nextInt(8);
            ranges.add(new KeyRange(bytes(lower), bytes(upper)));
            model.set(lower, upper);
        }
        return RangeSet.of(ranges);
    }
}
