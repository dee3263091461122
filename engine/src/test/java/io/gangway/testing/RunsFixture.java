package io.gangway.testing;

import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.WriteAccess;
import io.gangway.engine.spi.Monitor;
import io.gangway.io.Environment;
import io.gangway.io.SteppedClock;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** A store whose checkpoints spill, beside a model of its rows. It has no threads, so only a test drains the runs. */
public abstract class RunsFixture extends StoreFixture {
    protected static final int KEYS = 1500;

    protected final SteppedClock clock = new SteppedClock();
    protected final NavigableMap<Integer, ByteBuffer> model = new TreeMap<>();
    protected Table<Integer, byte[]> rows;

    private final SplittableRandom random = new SplittableRandom(1);

    protected RunsFixture() {
        sizes = SmallSizes.SPILLING;
    }

    @Override
    protected Store openAt(Path directory) {
        return TestStores.open(directory, options.build(), new Environment(disk, clock, false), sizes);
    }

    @Override
    @BeforeEach
    protected void open() {
        super.open();
        rows = rowsOf(store);
    }

    protected static Table<Integer, byte[]> rowsOf(Store store) {
        return store.table("rows", Codecs.INT, Codecs.BYTES);
    }

    /** Fills the tree, and lays several runs over it. */
    protected void spill() {
        store.update(tx -> IntStream.range(0, KEYS).forEach(key -> write(tx, key, noise(key, 100))));
        store.checkpoint();
        churn(5);
        assertThat(monitor().runDepth()).isGreaterThan(2);
    }

    protected void churn(int checkpoints) {
        for (int i = 0; i < checkpoints; i++) {
            change();
            store.checkpoint();
        }
    }

    /** Commits scattered puts and deletes, and some large values. */
    protected void change() {
        store.update(tx -> random.ints(300, 0, KEYS).forEach(key -> {
            int roll = random.nextInt(50);
            write(tx, key, roll < 10 ? null : noise(random.nextLong(), roll == 10 ? 9000 : 100));
        }));
    }

    /** Puts a value, or deletes the key if that is null. */
    protected void write(WriteAccess writer, int key, byte[] value) {
        if (value == null) {
            writer.delete(rows, key);
            model.remove(key);
        } else {
            writer.put(rows, key, value);
            model.put(key, ByteBuffer.wrap(value));
        }
    }

    protected void write(int key, byte[] value) {
        store.update(tx -> write(tx, key, value));
    }

    protected void drain() {
        for (int step = 0; step < 1000 && monitor().runs() > 0; step++) {
            clock.advance(Duration.ofSeconds(3));
            TestStores.step(store);
        }
        assertThat(monitor().runs()).isZero();
    }

    protected Monitor monitor() {
        return TestStores.engine(store).monitor();
    }

    protected void assertWhole() {
        assertWhole(store);
    }

    protected void assertWhole(Store copy) {
        assertHolds(copy, rowsOf(copy), model);
        copy.verify();
    }

    /** Reads by key, and by cursors in both directions. */
    protected static void assertHolds(
            ReadAccess reader, Table<Integer, byte[]> table, NavigableMap<Integer, ByteBuffer> expected) {
        assertThat(IntStream.range(0, KEYS).filter(key -> {
                    byte[] value = reader.get(table, key);
                    return !Objects.equals(value == null ? null : ByteBuffer.wrap(value), expected.get(key));
                }))
                .as("keys with a wrong value")
                .isEmpty();
        assertThat(entries(reader.scan(table, Range.all()))).isEqualTo(List.copyOf(expected.entrySet()));
        assertThat(entries(reader.scanReverse(table, Range.between(100, 1200))))
                .isEqualTo(List.copyOf(
                        expected.subMap(100, true, 1200, false).descendingMap().entrySet()));
    }

    private static List<Map.Entry<Integer, ByteBuffer>> entries(Cursor<Integer, byte[]> cursor) {
        return cursor.stream()
                .map(row -> Map.entry(row.getKey(), ByteBuffer.wrap(row.getValue())))
                .toList();
    }
}
