package io.gangway.jvm;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Options;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.SnapshotExpiredException;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreFailedException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.Transaction;
import io.gangway.io.Concurrently;
import io.gangway.testing.Jvm;
import io.gangway.testing.Logged;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Small heaps, each in a JVM of its own. */
class MemoryTest {
    @TempDir
    Path directory;

    @Test
    void theDefaultsFitA128MibHeap() throws Exception {
        Jvm.run(Defaults.class, directory, 128);
    }

    @Test
    void theOldestReadersExpireBeforeTheyFillTheHeap() throws Exception {
        Jvm.run(Expiry.class, directory, 48);
    }

    @Test
    void runningOutOfMemoryInMidCommitLeavesEachCommitWholeOrAbsent() throws Exception {
        Jvm.run(Exhaustion.class, directory, 32);
    }

    @Test
    void sixtyStoresWorkInA256MibHeap() throws Exception {
        Jvm.run(ManyStores.class, directory, 256);
    }

    @Test
    void aStoreLeavesTheApplicationHalfOf10MibOfDirectMemory() throws Exception {
        Jvm.run(LittleDirectMemory.class, directory, 128, 10);
    }

    @Test
    void aLogThatDoesNotFitTheHeapIsRefusedReadOnlyAndRecoveredForWriting() throws Exception {
        Path killed = directory.resolve("killed");
        try (Store store = Store.open(
                directory.resolve("store"),
                Options.builder().writeBufferBytes(256 * MIB).build())) {
            Rows.of(store, 40_000, KIB).write(1);
            copyFiles(directory.resolve("store"), killed);
        }

        Jvm.run(LongLog.class, killed, 32);
    }

    @Test
    void aLargePreparedTransactionAndItsOutcomeAreRecoveredInTheHeapThatMadeThem() throws Exception {
        // With the default generations, the timing of collections decides whether so large a prepare is refused.
        Jvm.runWithRoomForLargeArrays(LargeOutcome.class, directory, 64);
        assertThat(Jvm.run(LargeOutcome.class, directory, 64)).contains("recovered");
    }

    static final class LargeOutcome {
        private static final int VALUES = 22 * 16;

        public static void main(String[] arguments) {
            boolean exists = Files.exists(Path.of(arguments[0], "root"));
            Store store = Store.open(
                    Path.of(arguments[0]), Options.builder().readOnly(exists).build());
            Table<Integer, byte[]> table = store.table("t", Codecs.INT, Codecs.BYTES);
            if (store.get(table, VALUES - 1) != null) {
                store.verify();
                System.out.println("recovered");
                return;
            }
            Transaction tx = store.begin();
            IntStream.range(0, VALUES).forEach(key -> tx.put(table, key, new byte[64 * KIB]));
            PreparedTransaction prepared = tx.prepare(new byte[1]);
            store.checkpoint();
            TestStores.engine(store).checkpointer().close();
            Task.run(prepared::commit);
            Concurrently.awaitThat(() -> store.prepared().isEmpty());
            Runtime.getRuntime().halt(0);
        }
    }

    private static void copyFiles(Path from, Path to) throws IOException {
        Files.createDirectories(to.resolve("log"));
        try (Stream<Path> files = Stream.concat(Files.list(from), Files.list(from.resolve("log")))) {
            for (Path file : files.filter(path -> path.toString().matches(".*(root|pages-\\d+|\\.log)"))
                    .toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }

    static final class ManyStores {
        public static void main(String[] arguments) {
            List<Rows> all = IntStream.range(0, 60)
                    .mapToObj(number -> Rows.of(Store.open(Path.of(arguments[0], "store" + number)), 2000, KIB))
                    .toList();

            Task.inParallel(
                    4,
                    thread -> all.subList(15 * thread, 15 * thread + 15)
                            .forEach(rows -> rows.write(1).assertVersion(1)));

            assertThat(Jvm.liveHeapBytes()).isLessThan(128 * MIB);
            assertThat(ByteBuffer.allocateDirect(128 * MIB).isDirect()).isTrue();
            all.forEach(rows -> rows.store().close());
        }
    }

    static final class LittleDirectMemory {
        public static void main(String[] arguments) {

            try (Logged logged = new Logged();
                    Store store = Store.open(Path.of(arguments[0], "store"))) {
                Rows rows = Rows.of(store, 20_000, KIB).write(1);
                store.put(store.table("blobs"), new byte[1], new byte[8 * MIB]);
                store.verify();
                store.checkpoint();
                Task.inParallel(16, thread -> rows.assertVersion(1));
                store.backup(Path.of(arguments[0], "backup"));

                assertThat(ByteBuffer.allocateDirect(5 * MIB).isDirect()).isTrue();
                assertThat(logged.lines(Level.WARNING, "")).isEmpty();
            }
        }
    }

    static final class LongLog {
        public static void main(String[] arguments) {
            Path home = Path.of(arguments[0]);
            assertThatThrownBy(() ->
                            Store.open(home, Options.builder().readOnly(true).build()))
                    .isExactlyInstanceOf(StoreException.class)
                    .hasMessageContainingAll("-Xmx", "for writing")
                    .hasNoCause();
            try (Store store = Store.open(home)) {
                Rows.of(store, 40_000, KIB).assertVersion(1);
            }
        }
    }

    static final class Defaults {
        public static void main(String[] arguments) {
            try (Store store = Store.open(Path.of(arguments[0]))) {
                Rows.of(store, 150_000, KIB).write(1).assertVersion(1);
            }
        }
    }

    static final class Expiry {
        public static void main(String[] arguments) {
            try (Store store =
                    Store.open(Path.of(arguments[0]), StoreFixture.smallest().build())) {
                Rows rows = Rows.of(store, 700, KIB).write(0);
                Transaction tx = store.begin();
                tx.getForUpdate(rows.table(), -1);
                Cursor<Integer, byte[]> cursor = store.scan(rows.table(), Range.all());
                for (int forgotten = 0; forgotten < 20_000; forgotten++) {
                    store.snapshot();
                }
                List<Snapshot> snapshots = new ArrayList<>();
                for (int version = 0; version < 100; rows.write(++version)) {
                    snapshots.add(store.snapshot());
                }
                assertThatThrownBy(() -> tx.get(rows.table(), 0)).isInstanceOf(SnapshotExpiredException.class);
                assertThatThrownBy(cursor::next).isInstanceOf(SnapshotExpiredException.class);
                assertThatThrownBy(() -> rows.assertVersion(snapshots.get(0), 0))
                        .isInstanceOf(SnapshotExpiredException.class);
                rows.assertVersion(snapshots.get(95), 95);
                store.delete(rows.table(), -1);
                store.verify();
            }
        }
    }

    /** Commits with a little more free heap each time, so that the error strikes at ever later allocations. */
    static final class Exhaustion {
        private static final int KEYS = 2000;
        private static final List<byte[]> BALLAST = new ArrayList<>(10_000);

        public static void main(String[] arguments) {
            Path home = Path.of(arguments[0]);
            long acknowledged = 0;
            int failures = 0;
            for (long attempt = 1; attempt <= 16; attempt++) {
                try (Store store = Store.open(home)) {
                    Table<Integer, Long> table = store.table("t", Codecs.INT, Codecs.LONG);
                    assertWhole(store, table, acknowledged);
                    Transaction tx = store.begin();
                    for (int key = 0; key < KEYS; key++) {
                        tx.put(table, key, attempt);
                    }
                    boolean committed = commitsWithFree(tx, (int) (attempt * attempt) * 8 * KIB);
                    acknowledged = committed ? attempt : acknowledged;
                    failures += committed ? 0 : 1;
                    tx.close();
                    assertWhole(store, table, acknowledged);
                    assertWritesOrSaysWhyNot(store);
                }
            }
            assertThat(failures).isBetween(1, 15);
        }

        private static boolean commitsWithFree(Transaction tx, int freeBytes) {
            BALLAST.add(new byte[freeBytes]);
            for (int size = MIB; size >= KIB; ) {
                try {
                    BALLAST.add(new byte[size]);
                } catch (OutOfMemoryError full) {
                    size /= 32;
                }
            }
            BALLAST.set(0, null);
            try {
                tx.commit();
                return true;
            } catch (OutOfMemoryError | StoreFailedException e) {
                return false;
            } finally {
                BALLAST.clear();
            }
        }

        private static void assertWhole(Store store, Table<Integer, Long> table, long acknowledged) {
            long version = store.getOrDefault(table, 0, 0L);
            assertThat(version).isGreaterThanOrEqualTo(acknowledged);
            assertThat(store.scan(table, Range.all()).stream())
                    .hasSize(version == 0 ? 0 : KEYS)
                    .allMatch(row -> row.getValue() == version);
        }

        private static void assertWritesOrSaysWhyNot(Store store) {
            try {
                store.put(store.table("other"), new byte[1], new byte[1]);
            } catch (StoreFailedException e) {
                assertThat(e).hasRootCauseInstanceOf(OutOfMemoryError.class);
            }
        }
    }
}
