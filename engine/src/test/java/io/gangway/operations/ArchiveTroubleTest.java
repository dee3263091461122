package io.gangway.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.DiskFullException;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Table;
import io.gangway.TestStores;
import io.gangway.engine.admin.Restoration;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Call;
import io.gangway.io.Concurrently;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Mounts;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.testing.Jvm;
import io.gangway.testing.Logged;
import io.gangway.testing.Quiet;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * An archive that is unreachable, full or slow loses no record, and stops no commit while the store's disk has room.
 */
@ExtendWith(Quiet.class)
@Timeout(120)
class ArchiveTroubleTest {
    private static final Path HOME = Path.of("/store").toAbsolutePath();
    private static final Path ARCHIVE = Path.of("/archive").toAbsolutePath();
    private static final Path BACKUP = Path.of("/backup").toAbsolutePath();
    private static final Path COPY = Path.of("/copy").toAbsolutePath();
    private static final int LOG_BYTES = 1 << 20;

    private final SimulatedDisk disk = new SimulatedDisk();
    private final SimulatedDisk archiveDisk = new SimulatedDisk();
    private final Mounts mounts = new Mounts(disk).mount(ARCHIVE, archiveDisk);
    private final SteppedClock clock = new SteppedClock();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private Store store;
    private long written;

    private void open(Environment environment) {
        Options options = Options.builder()
                .maxLogBytes(LOG_BYTES)
                .archive(ARCHIVE)
                .meterRegistry(meters)
                .build();
        store = TestStores.open(HOME, options, environment);
    }

    private void openAndBackUp(Environment environment) {
        open(environment);
        store.backup(BACKUP);
    }

    @AfterEach
    void close() {
        store.close();
    }

    private void write(int count, int bytes) {
        Table<Long, byte[]> table = store.table("t", Codecs.LONG, Codecs.BYTES);
        for (int i = 0; i < count; i++) {
            store.put(table, written % 10, new byte[bytes]);
            written++;
        }
    }

    private long restore(Disk from) {
        return new Restoration(BACKUP, ARCHIVE, null, null)
                .into(new Environment(from, clock, false), Sizes.DEFAULT, COPY, bytes -> {})
                .position();
    }

    private void assertAllRestores() {
        long position = store.stats().position();
        store.close();
        assertThat(restore(mounts)).isEqualTo(position).isEqualTo(written + 1);
    }

    private double gauge(String name) {
        return meters.get(name).gauge().value();
    }

    @Test
    void theLogGrowsUntilTheDiskIsFullAndShrinksWhenTheArchiveIsBack() {
        openAndBackUp(new Environment(mounts, clock, false));
        archiveDisk.leaveFree(0);
        disk.leaveFree(8 * LOG_BYTES);
        try (Logged logged = new Logged()) {
            assertThatThrownBy(() -> {
                        while (true) {
                            write(10, 10_000);
                            clock.advance(Duration.ofSeconds(1));
                            TestStores.step(store);
                        }
                    })
                    .isInstanceOf(DiskFullException.class);
            assertThat(logged.lines(Level.WARNING, "cannot be written")).hasSize(1);
            assertThat(logged.lines(Level.WARNING, "past maxLogBytes")).hasSize(1);
        }
        assertThat(gauge("gangway.log.size")).isGreaterThan(6 * LOG_BYTES);
        assertThat(gauge("gangway.archive.failed")).isOne();
        assertThat(gauge("gangway.archive.lag")).isGreaterThan(30);
        assertThat(gauge("gangway.backup.age")).isGreaterThan(30);

        archiveDisk.unlimitSpace();
        TestStores.engine(store).archive().step();

        assertThat(gauge("gangway.log.size")).isLessThan(2 * LOG_BYTES);
        assertThat(gauge("gangway.archive.failed") + gauge("gangway.archive.lag"))
                .isZero();
        assertThat(gauge("gangway.archive.position")).isEqualTo(gauge("gangway.position"));
        write(10, 10_000);
        assertAllRestores();
    }

    @Test
    void anArchiveThatHangsHoldsUpNoCommitCheckpointCloseOrOpening() {
        openAndBackUp(new Environment(mounts, clock, true));
        CompletableFuture<Void> reached = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        archiveDisk.faults().beforeEachCall(call -> {
            if (call.kind() == Call.Kind.WRITE) {
                reached.complete(null);
                released.join();
            }
        });
        write(1, 10);
        reached.join();
        write(300, 10_000);
        store.checkpoint();
        CompletableFuture<Void> closed = CompletableFuture.runAsync(store::close);
        Concurrently.awaitThat(() -> {
            clock.advance(Duration.ofSeconds(1));
            return closed.isDone();
        });

        archiveDisk.faults().beforeEachCall(call -> released.join());
        CompletableFuture<Void> reopened = CompletableFuture.runAsync(() -> {
            open(new Environment(mounts, clock, true));
            write(1, 10);
            store.close();
        });
        Concurrently.awaitThat(() -> {
            clock.advance(Duration.ofSeconds(1));
            return reopened.isDone();
        });
        reopened.join();

        released.complete(null);
        Concurrently.awaitThat(() -> !Jvm.storeThreads().contains("gangway-archiver"));
        open(new Environment(mounts, clock, false));
        assertAllRestores();
    }

    @Test
    void aSlowLoneCommitterIsArchivedWithoutPadding() throws IOException {
        openAndBackUp(new Environment(mounts, clock, false));
        for (int i = 0; i < 500; i++) {
            write(1, 100);
            TestStores.step(store);
        }
        store.close();

        long stored = archiveDisk.contents().values().stream()
                .mapToLong(ByteBuffer::remaining)
                .sum();
        assertThat(stored).isLessThan((long) (1.3 * written * (Long.BYTES + 100)));
    }

    @Test
    void aRecordThatACrashCutShortIsLeftOut() {
        openAndBackUp(new Environment(mounts, clock, false));
        write(1, 10);
        List<SimulatedDisk> images = new ArrayList<>();
        disk.faults().beforeEachCall(call -> {
            if (call.is(Call.Kind.SYNC, ".log")) {
                images.add(disk.afterKill());
            }
        });
        SimulatedDisk archiveBefore = archiveDisk.afterKill();
        store.put(store.table("t"), new byte[1], new byte[600_000]);
        disk.faults().beforeEachCall(call -> {});
        store.close();

        Mounts after = new Mounts(images.get(images.size() - 3)).mount(ARCHIVE, archiveBefore);
        open(new Environment(after, clock, false));
        write(1, 10);
        store.close();

        assertThat(restore(after)).isEqualTo(written + 1);
    }

    @Test
    void aRestoreThatIsCutShortAnywhereLeavesNothingThatOpens() {
        openAndBackUp(new Environment(mounts, clock, false));
        write(20, 1000);
        store.close();
        List<String> outcomes = new ArrayList<>();
        disk.faults().beforeEachCall(call -> {
            Environment image = new Environment(disk.afterPowerCut(call.number()), clock, false);
            try (Store copy = TestStores.open(
                    COPY, Options.builder().createIfMissing(false).build(), image)) {
                outcomes.add("at " + copy.stats().position());
            } catch (StoreException e) {
                outcomes.add("refused");
            }
        });

        restore(mounts);

        assertThat(outcomes).hasSizeGreaterThan(50).isSubsetOf("refused", "at " + (written + 1));
    }

    @Test
    void theAgeOfTheLastBackupOutlivesARestart() {
        open(new Environment(mounts, clock, false));
        assertThat(gauge("gangway.backup.age")).isNaN();
        store.backup(BACKUP);
        store.close();
        clock.advance(Duration.ofHours(1));

        open(new Environment(mounts, clock, false));

        assertThat(gauge("gangway.backup.age")).isCloseTo(3600, Offset.offset(1.0));
    }
}
