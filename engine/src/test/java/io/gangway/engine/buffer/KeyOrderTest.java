package io.gangway.engine.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.engine.batch.Batch;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.Changes.Change;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.Footprint;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.LayerSource;
import io.gangway.testing.Seeds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keys that were only queued come out in order, for a scan of one table and for a checkpoint of all. */
class KeyOrderTest {
    private static final int[] TABLES = {16, 17, 255, 256, Keys.UNLOGGED | 18};

    private final NavigableSet<byte[]> expected = new TreeSet<>(Keys.ORDER);
    private WriteBuffer buffer = new WriteBuffer(0, null);
    private long lsn;

    static LongStream seeds() {
        return Seeds.first(6);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void scansAndCheckpointsSeeEveryKeyInOrder(long seed) {
        Random random = new Random(seed);
        for (int generation = 0; generation < 2; generation++) {
            for (int burst = 0; burst < 12; burst++) {
                for (int i = random.nextInt(1 << random.nextInt(14)); i >= 0; i--) {
                    put(Keys.of(TABLES[random.nextInt(TABLES.length)], awkwardKey(random)));
                }
                KeyRange table = KeyRange.ofTable(TABLES[random.nextInt(TABLES.length - 1)]);
                assertThat(scan(table)).isEqualTo(hex(expected.subSet(table.lower(), table.upper())));
            }
            byte[] from = Keys.of(17, awkwardKey(random));
            assertThat(changesFrom(Keys.EMPTY)).isEqualTo(hex(expected));
            assertThat(changesFrom(from)).isEqualTo(hex(expected.tailSet(from)));
            assertThat(scan(KeyRange.UNLOGGED)).isEqualTo(hex(expected.tailSet(KeyRange.UNLOGGED.lower())));
            buffer = new WriteBuffer(lsn, buffer);
            expected.clear();
        }
    }

    @Test
    void keysThatBranchOffOneByOneOrDifferOnlyInTrailingZerosAreSorted() {
        for (int length = 600; length >= 0; length--) {
            put(Keys.of(16, new byte[length]));
            byte[] branching = new byte[length + 1];
            branching[length] = 1;
            put(Keys.of(17, branching));
        }
        assertThat(changesFrom(Keys.EMPTY)).isEqualTo(hex(expected));
    }

    @Test
    void aScanLeavesOutABufferThatHasNothingOfItsTable() {
        put(Keys.of(17, Keys.EMPTY));
        assertThat(buffer.mayChange(KeyRange.ofTable(16))).isFalse();
        assertThat(buffer.mayChange(KeyRange.ofTable(17))).isTrue();
        assertThat(buffer.mayChange(KeyRange.ofTable(18))).isFalse();
    }

    @Test
    void aCheckForConflictsSortsOnlyOnceWalkingHasCostAsMuch() {
        for (int i = 0; i < 1000; i++) {
            put(Keys.of(16, new byte[] {1, (byte) i, (byte) (i >> 8)}));
        }
        KeyRange untouched = new KeyRange(Keys.of(16, new byte[] {2}), Keys.of(16, new byte[] {3}));
        assertThat(buffer.firstChanged(Footprint.ofRange(untouched), 0)).isNull();
        assertThat(buffer.isOrdered(untouched)).isFalse();
        for (int i = 0; i < 20; i++) {
            assertThat(buffer.firstChanged(Footprint.ofRange(untouched), 0)).isNull();
        }
        assertThat(buffer.isOrdered(untouched)).isTrue();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aCheckForConflictsFindsTheSameWhetherOrNotKeysAreInOrder(long seed) {
        Random random = new Random(seed);
        List<byte[]> written = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            written.add(Keys.of(TABLES[random.nextInt(TABLES.length)], awkwardKey(random)));
            put(written.get(i));
            int table = TABLES[random.nextInt(TABLES.length)];
            KeyRange range = new KeyRange(Keys.of(table, awkwardKey(random)), Keys.of(table, awkwardKey(random)));
            int since = Math.max(0, written.size() - random.nextInt(1 << random.nextInt(8)));
            List<String> inRange = hex(written.subList(since, written.size()).stream()
                    .filter(key -> Keys.compare(key, range.lower()) >= 0 && Keys.compare(key, range.upper()) < 0)
                    .toList());

            byte[] found = buffer.firstChanged(Footprint.ofRange(range), since);

            assertThat(found == null).isEqualTo(inRange.isEmpty());
            assertThat(found == null ? List.<String>of() : hex(List.of(found))).isSubsetOf(inRange);
            if (random.nextInt(700) == 0) {
                scan(KeyRange.ofTable(table));
            }
        }
    }

    /** Long shared prefixes, high bytes and zeros, which a sort by padded words could get wrong. */
    private static byte[] awkwardKey(Random random) {
        int shared = random.nextBoolean() ? 0 : 40;
        byte[] key = new byte[shared + random.nextInt(14)];
        for (int i = shared; i < key.length; i++) {
            key[i] = new byte[] {0, 1, 127, -128, -1}[random.nextInt(5)];
        }
        return key;
    }

    private void put(byte[] key) {
        ByteBuffer record = Batch.allocate(Batch.putBytes(key, 0));
        Batch.put(record, key, Keys.EMPTY);
        buffer.apply(++lsn, record.array());
        expected.add(key);
    }

    private List<String> scan(KeyRange range) {
        List<byte[]> keys = new ArrayList<>();
        LayerSource layer = buffer.scan(range, Direction.FORWARD, lsn);
        for (layer.seek(range.lower()); !layer.atEnd(); layer.advance()) {
            keys.add(layer.key());
        }
        return hex(keys);
    }

    private List<String> changesFrom(byte[] key) {
        List<byte[]> keys = new ArrayList<>();
        Changes changes = buffer.changesFrom(key);
        for (Change change = changes.next(); change != null; change = changes.next()) {
            keys.add(change.key());
        }
        return hex(keys);
    }

    private static List<String> hex(Collection<byte[]> keys) {
        return keys.stream().map(HexFormat.of()::formatHex).toList();
    }
}
