package io.gangway.engine.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.LayerSource;
import io.gangway.testing.Seeds;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Readers far behind the writer. The large cases would time out if a read walked all that is newer than it. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OldReaderTest {
    private static final KeyRange ALL = KeyRange.ofTable(16);

    private final WriteBuffer buffer = new WriteBuffer(0, null);
    private int lsn;

    static LongStream seeds() {
        return Seeds.first(4);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aScanMeetsExactlyTheKeysThatWereBornByItsLsn(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        NavigableMap<Integer, Integer> births = new TreeMap<>();
        int sortedAt = random.nextInt(5000);
        while (lsn < 10_000) {
            int number = random.nextInt(30_000);
            put(number);
            births.putIfAbsent(number, lsn);
            if (lsn >= sortedAt && lsn % 20 == 0) {
                int asOf = random.nextInt(1 + (lsn >> random.nextInt(10)));
                assertThat(first(number, Direction.FORWARD, asOf))
                        .isEqualTo(firstBorn(births.tailMap(number, true), asOf));
                assertThat(first(number, Direction.REVERSE, asOf))
                        .isEqualTo(firstBorn(births.headMap(number, false).descendingMap(), asOf));
            }
        }
    }

    private static Integer firstBorn(Map<Integer, Integer> births, int asOf) {
        return births.entrySet().stream()
                .filter(birth -> birth.getValue() <= asOf)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
    }

    @Test
    void anOldVersionOfAHotKeyIsFoundInFewSteps() {
        int versions = 1_000_000;
        while (lsn < versions) {
            put(1);
        }
        for (int asOf = 1; asOf <= versions / 10; asOf++) {
            int found = Codecs.INT.decode(buffer.get(key(1), asOf, deadline -> false));
            if (found != asOf) {
                assertThat(found).isEqualTo(asOf);
            }
        }
    }

    @Test
    void aScanJumpsOverKeysThatAreNewerThanIt() {
        int keys = 300_000;
        put(0);
        put(keys);
        IntStream.range(1, keys).forEach(this::put);

        assertThat(IntStream.range(1, keys / 10)
                        .map(tenth -> 10 * tenth)
                        .allMatch(number -> first(number, Direction.FORWARD, 2) == keys
                                && first(number, Direction.REVERSE, 2) == 0))
                .isTrue();
    }

    private Integer first(int from, Direction direction, int asOf) {
        LayerSource source = buffer.scan(ALL, direction, asOf);
        source.seek(key(from));
        return source.atEnd() ? null : Codecs.INT.decode(Keys.userKey(source.key()));
    }

    private void put(int number) {
        lsn++;
        ByteBuffer record = Batch.allocate(Batch.putBytes(key(number), Integer.BYTES));
        Batch.put(record, key(number), Codecs.INT.encode(lsn));
        buffer.apply(lsn, record.array());
    }

    private static byte[] key(int number) {
        return Keys.of(16, Codecs.INT.encode(number));
    }
}
