package io.gangway;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.engine.spi.Monitor;
import io.gangway.io.Call.Kind;
import io.gangway.io.Clock;
import io.gangway.io.Concurrently;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.NoSpaceException;
import io.gangway.testing.Logged;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiskFailureTest extends StoreFixture {
    @BeforeEach
    void createWhileThereIsRoom() {
        filler();
    }

    @Test
    void aFullDiskRefusesCommitsServesReadsAndResumesWithRoom() {
        disk.leaveFree(2 * MIB);
        int written = writeUntilRefused();
        assertThat(fillerKeys()).hasSize(written);
        disk.unlimitSpace();
        Rows.of(store, 3000, KIB).write(1);
        crash();
        assertThat(fillerKeys()).hasSize(written);
        store.verify();
    }

    @Test
    void aFullDiskIsReportedOnceAndTheAlarmEndsByItself() {
        Monitor monitor = TestStores.engine(store).monitor();
        try (Logged logged = new Logged()) {
            disk.leaveFree(0);
            writeUntilRefused();
            assertThat(monitor.diskFull()).isTrue();
            assertThat(logged.lines(Level.WARNING, "The disk is full")).hasSize(1);
        }

        disk.unlimitSpace();

        Concurrently.awaitThat(() -> !monitor.diskFull());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLackOfDescriptorsRefusesCommitsOnlyWhileItLasts(boolean hasSpareSegments) {
        if (hasSpareSegments) {
            Rows.of(store, 6000, KIB).write(1);
            store.checkpoint();
        }
        Set<Kind> needDescriptors = Set.of(Kind.OPEN, Kind.CREATE, Kind.LIST, Kind.RENAME, Kind.DELETE);
        disk.faults()
                .failWith(
                        call -> needDescriptors.contains(call.kind()) ? new IOException("Too many open files") : null);

        assertThatThrownBy(() -> LongStream.range(0, 100_000).forEach(i -> put("a", i)))
                .isExactlyInstanceOf(StoreException.class)
                .hasMessageContaining("Too many open files");
        long acknowledged = get("a");
        disk.faults().heal();
        put("b", 1);
        store.checkpoint();
        crash();

        assertThat(contents()).isEqualTo(Map.of("a", acknowledged, "b", 1L));
        store.verify();
    }

    @Test
    void aRecordOfManySegmentsOutlastsALackOfDescriptorsInItsFlush() {
        Table<byte[], byte[]> blobs = store.table("blobs");
        AtomicInteger refusals = new AtomicInteger();
        disk.faults()
                .failWith(call -> call.is(Kind.OPEN, ".log")
                                && call.callers(20).stream().anyMatch(caller -> caller.startsWith("FrameWriter.flush"))
                                && refusals.incrementAndGet() <= 2
                        ? new IOException("Too many open files")
                        : null);

        store.put(blobs, new byte[1], new byte[14 << 20]);

        assertThat(refusals).hasValueGreaterThan(2);
    }

    @Test
    void aFailedSyncOfANewSegmentStopsTheStore() {
        put("a", 1);
        disk.faults().failEach(call -> call.is(Kind.SYNC, "next.tmp"));

        assertThatThrownBy(() -> store.put(filler(), 0, new byte[6 * MIB])).isInstanceOf(StoreFailedException.class);
        disk.faults().heal();

        assertThatThrownBy(() -> put("a", 2)).isInstanceOf(StoreFailedException.class);
        crash();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void aSegmentThatCannotBeReleasedIsReleasedLater() {
        disk.faults().failEach(call -> call.is(Kind.RENAME, ".log") || call.is(Kind.DELETE, ".log"));
        Rows.of(store, 3000, KIB).write(1);
        assertThatThrownBy(store::checkpoint).isExactlyInstanceOf(StoreException.class);

        disk.faults().heal();
        store.checkpoint();
        crash();

        Rows.of(store, 3000, KIB).assertVersion(1);
    }

    @Test
    void aStoreOpensAndClosesOnAFullDisk() {
        disk.leaveFree(3 * MIB);
        int written = writeUntilRefused();
        for (Runnable restart : List.<Runnable>of(this::crash, this::reopen, this::reopen)) {
            disk.leaveFree(0);
            restart.run();
            assertThat(fillerKeys()).hasSize(written);
        }
    }

    @Test
    void bothOutcomesOfAPrepareWorkOnAFullDisk() {
        for (int i = 0; i < 4; i++) {
            Transaction tx = writing("key" + i);
            tx.put(store.table("raw"), bytes(i), new byte[200 * KIB]);
            tx.prepare(bytes(i));
        }
        disk.leaveFree(0);
        writeUntilRefused();
        prepared(0).commit();
        prepared(1).rollback();
        crash();
        disk.leaveFree(0);
        writeUntilRefused();
        prepared(2).commit();
        prepared(3).rollback();
        assertThat(contents()).containsOnlyKeys("key0", "key2");
    }

    @Test
    void recoveryKeepsTheLogSpaceOfALargePreparedTransaction() {
        hold(call -> call.is(Kind.WRITE, "pages-"));
        Transaction tx = writing("a");
        tx.put(filler(), 0, new byte[10 * MIB]);
        tx.prepare(bytes(0));
        crash();
        disk.leaveFree(0);
        prepared(0).commit();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void aCheckpointThatFindsNoRoomTakesTheLogsSpareSegments() {
        for (int i = 0; store.stats().checkpoints() == 0; i++) {
            put("a", i);
        }
        Rows.of(store, 500, KIB).write(1);
        disk.leaveFree(0);
        store.checkpoint();
        assertThat(store.stats().liveBytes()).isGreaterThan(500 * KIB);
    }

    @Test
    void aCloseWithoutRoomKeepsUnloggedTablesOnlyIfTheyAreWhole() {
        for (boolean whole : List.of(true, false)) {
            store.put(scratch(), "checkpointed", 1L);
            store.checkpoint();
            store.put(whole ? table : scratch(), "buffered", 1L);
            leaveNoRoomForPages();
            close();
            disk.faults().heal();
            open();
            assertThat(keys(store.scan(scratch(), Range.all()))).hasSize(whole ? 1 : 0);
            assertThat(get("buffered")).isEqualTo(1);
        }
    }

    @Test
    void whenOnlyCheckpointsFindNoRoomWritersAreRefusedAndNotLeftWaiting() {
        leaveNoRoomForPages();
        int written = writeUntilRefused();
        assertThatThrownBy(store::checkpoint).isInstanceOf(DiskFullException.class);
        disk.faults().heal();
        store.checkpoint();
        put("a", 1);
        crash();
        assertThat(fillerKeys()).hasSize(written);
        store.verify();
    }

    @Test
    void aCheckpointWhoseWriteFailsLosesNothingAndCanBeTriedAgain() {
        Rows.of(store, 500, KIB).write(1);
        disk.faults().failEach(call -> call.is(Kind.WRITE, "pages-"));
        assertThatThrownBy(store::checkpoint).isInstanceOf(StoreException.class);
        disk.faults().heal();
        store.checkpoint();
        store.verify();
        crash();
        Rows.of(store, 500, KIB).assertVersion(1);
    }

    @ParameterizedTest
    @CsvSource({"WRITE, .log", "SYNC, .log", "SYNC, pages-", "SYNC, root"})
    void aFailedSyncOrLogWriteStopsAllWritingUntilReopened(Kind kind, String file) {
        put("before", 1);
        disk.faults().failOnce(call -> call.is(kind, file));
        assertThatThrownBy(() -> {
                    put("during", 1);
                    store.checkpoint();
                })
                .isInstanceOf(StoreFailedException.class);
        assertThatThrownBy(() -> put("after", 1)).isInstanceOf(StoreFailedException.class);
        assertThatThrownBy(writing("after").commitAsync()::join).hasCauseInstanceOf(StoreFailedException.class);
        assertThatThrownBy(store::checkpoint).isInstanceOf(StoreFailedException.class);
        assertThat(get("before")).isEqualTo(1);
        reopen();
        put("reopened", 1);
        crash();
        assertThat(contents()).containsKeys("before", "reopened").doesNotContainKey("after");
    }

    @Test
    void aCommitWhoseFlushFailedIsShownToNobody() {
        disk.faults().failOnce(call -> call.is(Kind.SYNC, ".log"));
        assertThatThrownBy(() -> put("a", 1)).isInstanceOf(StoreFailedException.class);
        assertThat(get("a")).isNull();
        assertThatThrownBy(() -> store.compute(tx -> tx.get(table, "a"))).isInstanceOf(StoreFailedException.class);
    }

    @Test
    void aPreparedTransactionStaysInDoubtAfterAnIoFailure() {
        PreparedTransaction prepared = writing("a").prepare(bytes(0));
        disk.faults().failEach(call -> call.is(Kind.WRITE, ".log"));
        assertThatThrownBy(prepared::commit).isInstanceOf(StoreFailedException.class);
        assertThatThrownBy(prepared::commit).isInstanceOf(StoreFailedException.class);
        assertThat(store.prepared()).hasSize(1);
        crash();
        prepared(0).commit();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void aFailedReadHarmsNothing() {
        put("a", 1);
        Rows.of(store, 500, KIB).write(1);
        reopen();
        Rows rows = Rows.of(store, 500, KIB);
        disk.faults().failOnce(call -> call.is(Kind.READ, "pages-"));
        assertThatThrownBy(() -> rows.assertVersion(1)).isExactlyInstanceOf(StoreException.class);
        rows.assertVersion(1);
        put("b", 1);
    }

    @Test
    void directFallsBackWhereTheFileSystemRefusesIt() {
        disk.faults().refuseDirect();
        reopen(options.syncMethod(SyncMethod.DIRECT));
        put("a", 1);
        crash();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void aStoreIsNotMadeAnewBecauseTheDiskCannotTellThatItExists() {
        put("a", 1);
        close();
        Disk unsure = (Disk) Proxy.newProxyInstance(
                Disk.class.getClassLoader(),
                new Class<?>[] {Disk.class},
                (proxy, method, arguments) ->
                        method.getName().equals("exists") ? Boolean.FALSE : method.invoke(disk, arguments));

        TestStores.open(HOME, options.build(), new Environment(unsure, Clock.SYSTEM, true))
                .close();

        open();
        assertThat(get("a")).isEqualTo(1);
    }

    private void leaveNoRoomForPages() {
        disk.faults().failWith(call -> call.is(Kind.WRITE, "pages-") ? new NoSpaceException(call.path(), null) : null);
    }

    /** Commits ever smaller rows until even the smallest is refused, and returns how many went in. */
    private int writeUntilRefused() {
        Table<Integer, byte[]> filler = filler();
        int written = fillerKeys().size();
        for (int size = 64 * KIB; size > 0; ) {
            try {
                store.put(filler, written, new byte[size]);
                assertThat(++written).as("rows that a full disk took").isLessThan(10_000);
            } catch (DiskFullException e) {
                size /= 256;
            }
        }
        return written;
    }

    private Table<Integer, byte[]> filler() {
        return store.table("filler", Codecs.INT, Codecs.BYTES);
    }

    private List<Integer> fillerKeys() {
        return keys(store.scan(filler(), Range.all()));
    }

    private PreparedTransaction prepared(int id) {
        return store.prepared().stream()
                .filter(prepared -> prepared.id()[0] == id)
                .findFirst()
                .orElseThrow();
    }
}
