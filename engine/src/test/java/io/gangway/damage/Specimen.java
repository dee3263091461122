package io.gangway.damage;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.Manifest;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.StoredRoots;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;

/**
 * A small store to damage, with something of everything in its tree and its runs, and if it was killed, in its log too.
 */
final class Specimen {
    static final Path HOME = Path.of("/store").toAbsolutePath();
    private static final Options OPTIONS =
            StoreFixture.smallest().cacheBytes(64 * KIB).build();

    private static final Sizes SIZES = SmallSizes.withPageFileBytes(SmallSizes.SPILLING, 1024 * KIB);

    final SortedMap<Path, ByteBuffer> files;
    final List<Object> contents;

    private final SimulatedDisk image;

    Specimen(boolean killed) {
        this(killed, 0);
    }

    private Specimen(boolean killed, int rowsWithDeadlines) {
        SimulatedDisk disk = new SimulatedDisk();
        SimulatedDisk atKill;
        try (Store store = open(disk)) {
            fill(store, 1, 120);
            putWithDeadlines(store, rowsWithDeadlines, 1);
            store.checkpoint();
            change(store, 0);
            change(store, 1);
            putWithDeadlines(store, rowsWithDeadlines, 3);
            prepare(store, 1);
            store.checkpoint();

            fill(store, 2, 4);
            prepare(store, 2);
            contents = contentsOf(store);
            // After a crash, damage to the last flush cannot be told from a torn write, so that one changes nothing.
            store.delete(store.table("table1"), bytes());
            atKill = disk.afterKill();
        }
        image = killed ? atKill : disk;
        files = image.contents();
        assertThat(StoredRoots.haveRuns(image, HOME)).isTrue();
    }

    /** Returns a closed store with a run of several pages, whose keys have deadlines. */
    static Specimen withDeepRuns() {
        return new Specimen(false, 400);
    }

    private static void putWithDeadlines(Store store, int rows, int step) {
        if (rows == 0) {
            return;
        }
        Table<byte[], byte[]> table = store.table("table1");
        store.update(tx -> {
            for (int i = 0; i < rows; i += step) {
                tx.put(table, noise(1000 + i, 8), noise(i + step, 60), Duration.ofDays(1 + i));
            }
        });
    }

    private static void fill(Store store, int round, int rows) {
        Table<byte[], byte[]> table = store.table("table" + round);
        store.update(tx -> {
            for (int i = 0; i < rows; i++) {
                tx.put(table, noise(i, 1 + i % 20), noise(i, i == 3 ? 5000 : 60));
            }
            tx.deleteRange(store.table("table1"), Range.between(bytes(40 * round), bytes(40 * round + 20)));
        });
    }

    private static void prepare(Store store, int round) {
        Table<byte[], byte[]> table = store.table("table" + round);
        Transaction tx = store.begin();
        tx.get(table, bytes(1));
        tx.first(table, Range.prefix(bytes(2)));
        tx.put(table, bytes(3), bytes(4));
        tx.deleteRange(table, Range.prefix(bytes(5)));
        tx.prepare(bytes(round));
    }

    /** Leaves a run over older values, with deletes and a large value. */
    private static void change(Store store, int round) {
        Table<byte[], byte[]> table = store.table("table1");
        store.update(tx -> {
            for (int i = round; i < 120; i += 6) {
                tx.put(table, noise(i, 1 + i % 20), noise(-i, i == 30 ? 5000 : 50));
                tx.delete(table, noise(i + 2, 1 + (i + 2) % 20));
            }
        });
        store.checkpoint();
    }

    SimulatedDisk copy() {
        return image.afterKill();
    }

    Manifest manifest() {
        return StoredRoots.in(image, HOME).orElseThrow().manifest();
    }

    Path file(String partOfName) {
        return files.keySet().stream()
                .filter(path -> path.getFileName().toString().contains(partOfName))
                .findFirst()
                .orElseThrow();
    }

    static Store open(SimulatedDisk disk) {
        return TestStores.open(HOME, OPTIONS, new Environment(disk, new SteppedClock(), false), SIZES);
    }

    /** Reads everything in every way. */
    static List<Object> contentsOf(Store store) {
        List<Object> contents = new ArrayList<>(List.of(store.prepared().size()));
        for (String name : store.tableNames()) {
            Table<byte[], byte[]> table = tableOfEitherKind(store, name);
            contents.add(name);
            try (Cursor<byte[], byte[]> cursor = store.scan(table, Range.all())) {
                while (cursor.next()) {
                    contents.add(ByteBuffer.wrap(store.getOrDefault(table, cursor.key(), bytes())));
                }
            }
            store.scanReverse(table, Range.all()).stream()
                    .forEach(row ->
                            contents.add(List.of(ByteBuffer.wrap(row.getKey()), ByteBuffer.wrap(row.getValue()))));
        }
        return contents;
    }

    /** A forged catalog may well say that a table is unlogged. */
    private static Table<byte[], byte[]> tableOfEitherKind(Store store, String name) {
        try {
            return store.table(name);
        } catch (IllegalArgumentException unlogged) {
            return store.unloggedTable(name, Codecs.BYTES, Codecs.BYTES);
        }
    }
}
