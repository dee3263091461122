package io.gangway.engine.batch;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Layer;
import io.gangway.engine.common.LayerSource;
import io.gangway.testing.Seeds;
import io.gangway.wal.core.Payload;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A packed batch against a sorted map, over a space of numbered keys. */
class PackedBatchTest {
    private static final int KEYS = 3000;

    private final PackedBatch batch = new PackedBatch();
    private final NavigableMap<Integer, byte[]> written = new TreeMap<>();
    private final BitSet cleared = new BitSet();

    static LongStream seeds() {
        return Seeds.first(6);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void itHoldsWhatASortedMapWould(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int step = 1; step <= 20_000; step++) {
            batch.tidy();
            change(random, seed % 2 == 0 ? step % KEYS : random.nextInt(KEYS));
            if (step % 5000 == 0) {
                check(batch, random);
                check(PackedBatch.indexOf(logged(random)), random);
            }
        }
    }

    private void change(SplittableRandom random, int number) {
        if (random.nextInt(100) == 0) {
            int end = Math.min(KEYS, number + 1 + random.nextInt(random.nextInt(30) == 0 ? 900 : 9));
            batch.clear(range(number, end));
            written.subMap(number, end).clear();
            cleared.set(number, end);
        } else {
            int length = random.nextInt(random.nextInt(500) == 0 ? 40_000 : 60);
            byte[] value = random.nextInt(8) == 0 ? Layer.DELETED : noise(random.nextLong(), length + 1);
            batch.put(key(number), value, Deadline.NONE);
            written.put(number, value);
        }
    }

    private ByteBuffer logged(SplittableRandom random) {
        Payload payload = batch.payload(Keys.EMPTY);
        ByteBuffer record = ByteBuffer.allocate(payload.length());
        while (record.hasRemaining()) {
            payload.copyTo(record, record.position(), Math.min(record.remaining(), random.nextInt(5000)));
        }
        return record.flip();
    }

    private void check(PackedBatch actual, SplittableRandom random) {
        for (int number = 0; number < KEYS; number++) {
            assertThat(actual.get(key(number), deadline -> false)).isEqualTo(expected(number));
        }
        for (int i = 0; i < 200; i++) {
            int from = random.nextInt(KEYS);
            int to = from + random.nextInt(12);
            byte[] first = IntStream.range(from, to)
                    .filter(number -> expected(number) != null)
                    .mapToObj(PackedBatchTest::key)
                    .findFirst()
                    .orElse(null);
            assertThat(actual.firstIn(range(from, to))).isEqualTo(first);
            assertThat(scan(actual, range(from, to), Direction.FORWARD))
                    .containsExactlyElementsOf(written.subMap(from, to).keySet());
            assertThat(scan(actual, range(from, to), Direction.REVERSE))
                    .containsExactlyElementsOf(
                            written.subMap(from, true, to, false).descendingKeySet());
        }
        checkChanges(actual, random.nextInt(KEYS));
    }

    private void checkChanges(PackedBatch actual, int from) {
        Changes changes = actual.changesFrom(key(from));
        Map<Integer, byte[]> found = new HashMap<>();
        byte[] passed = key(from);
        for (Changes.Change change = changes.next(); change != null; change = changes.next()) {
            assertThat(Keys.compare(passed, change.key())).isNotPositive();
            passed = change.end() == null ? Keys.successor(change.key()) : change.end();
            byte[] value = change.value() == null
                    ? Layer.DELETED
                    : new byte[change.value().remaining()];
            if (change.value() != null) {
                change.value().get(value);
            }
            for (int number = numberOf(change.key()); Keys.compare(key(number), passed) < 0; number++) {
                if (Keys.compare(key(number), change.key()) >= 0) {
                    found.put(number, value);
                }
            }
        }
        IntStream.range(from, KEYS)
                .forEach(number -> assertThat(found.get(number)).isEqualTo(expected(number)));
    }

    private byte[] expected(int number) {
        return written.getOrDefault(number, cleared.get(number) ? Layer.DELETED : null);
    }

    @ParameterizedTest
    @CsvSource({"1, 8", "-1, 8", "7919, 8", "7919, 1000", "1, 10000"})
    void anEntryCostsAtMostItsBytesAnd48(int stride, int valueBytes) {
        int count = Math.min(200_000, 100 * MIB / valueBytes);
        for (int i = 0; i < count; i++) {
            batch.put(key((int) Math.floorMod((long) i * stride, (long) count)), new byte[valueBytes], Deadline.NONE);
        }

        assertThat(batch.keyCount()).isEqualTo(count);
        assertThat(batch.heapBytes()).isBetween(batch.userBytes(), batch.userBytes() + 48L * count);
    }

    @Test
    void whatIsReplacedOrDeletedTakesNoRoom() {
        for (int i = 0; i < 200_000; i++) {
            batch.tidy();
            batch.put(key(i % 100), new byte[100], Deadline.NONE);
        }
        assertThat(batch.heapBytes()).isLessThan(40 * KIB);

        IntStream.range(0, 100_000).forEach(number -> batch.put(key(number), new byte[100], Deadline.NONE));
        batch.clear(range(0, 100_000));
        batch.tidy();
        assertThat(batch.heapBytes()).isLessThan(140 * KIB);
    }

    @Test
    void rangesThatTouchMergeOnlyWithinATable() {
        batch.addRange(range(3, 5));
        batch.addRange(range(1, 2));
        batch.addRange(range(2, 3));
        assertThat(batch.ranges()).extracting(KeyRange::upper).containsExactly(key(5));

        batch.addRange(KeyRange.ofTable(16));
        batch.addRange(KeyRange.ofTable(17));
        assertThat(batch.rangeCount()).isEqualTo(2);
    }

    private static List<Integer> scan(PackedBatch actual, KeyRange range, Direction direction) {
        List<Integer> numbers = new ArrayList<>();
        LayerSource source = actual.scan(range, direction);
        for (source.seek(direction.start(range)); !source.atEnd(); source.advance()) {
            numbers.add(numberOf(source.key()));
        }
        return numbers;
    }

    private static int numberOf(byte[] key) {
        return ByteBuffer.wrap(key).getInt(Keys.TABLE_BYTES);
    }

    private static KeyRange range(int from, int to) {
        return new KeyRange(key(from), key(to));
    }

    private static byte[] key(int number) {
        return Keys.of(16, ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
    }
}
