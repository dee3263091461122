package io.gangway.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.Archives;
import io.gangway.engine.admin.Restoration;
import io.gangway.engine.archive.ArchiveFiles;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Call;
import io.gangway.io.Disk;
import io.gangway.io.Environment;
import io.gangway.io.Mounts;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.Survival;
import io.gangway.testing.Quiet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** An archive's volume comes, goes and changes at the worst moments, and no record is lost unnoticed. */
@ExtendWith(Quiet.class)
@Timeout(120)
class ArchiveVolumeTest {
    private static final Path HOME = Path.of("/store").toAbsolutePath();
    private static final Path ARCHIVE = Path.of("/archive").toAbsolutePath();
    private static final Path BACKUP = Path.of("/backup").toAbsolutePath();
    private static final Path COPY = Path.of("/copy").toAbsolutePath();

    private final SteppedClock clock = new SteppedClock();
    private final SimulatedDisk disk = new SimulatedDisk();
    private final SimulatedDisk volume = new SimulatedDisk();

    /** What lies beneath the mount point. */
    private final SimulatedDisk bare = new SimulatedDisk();

    private Mounts mounts;
    private Store store;

    @BeforeEach
    void openAndBackUp() {
        open(disk, volume);
        write();
        store.backup(BACKUP);
        write();
    }

    @AfterEach
    void close() {
        store.close();
    }

    private void open(SimulatedDisk storeDisk, SimulatedDisk archiveDisk) {
        mounts = new Mounts(storeDisk).mount(ARCHIVE, archiveDisk);
        store = TestStores.open(HOME, Options.builder().archive(ARCHIVE).build(), environmentOf(mounts));
    }

    private Environment environmentOf(Disk on) {
        return new Environment(on, clock, false);
    }

    private void write() {
        store.put(store.table("t"), new byte[1], new byte[20_000]);
        TestStores.step(store);
    }

    private String failure() {
        return Admin.of(store).monitor().protection().archiveFailure();
    }

    private void remount(SimulatedDisk from, SimulatedDisk to) {
        mounts.mount(ARCHIVE, to);
        from.faults().failOnce(call -> true);
        TestStores.step(store);
        TestStores.step(store);
    }

    private void assertTheVolumeCatchesUp(SimulatedDisk storeDisk) {
        write();
        long position = store.stats().position();
        store.close();
        open(storeDisk, volume.afterKill());
        assertThat(failure()).isNull();
        store.close();
        Restoration all = new Restoration(BACKUP, ARCHIVE, null, null);
        assertThat(all.into(environmentOf(mounts), Sizes.DEFAULT, COPY, bytes -> {})
                        .position())
                .isEqualTo(position);
    }

    @Test
    void aKillWhileTheArchiveBeginsAnewLeavesNoGapInTheOldOne() {
        store.close();
        List<List<SimulatedDisk>> images = new ArrayList<>();
        bare.faults().beforeEachCall(call -> {
            if (call.isSync()) {
                images.add(List.of(disk.afterKill(), bare.afterKill()));
            }
        });
        open(disk, bare);
        bare.faults().beforeEachCall(call -> {});
        store.close();

        assertThat(images).isNotEmpty();
        for (List<SimulatedDisk> image : images) {
            open(image.get(0), image.get(1));
            assertThat(failure()).contains("begun anew");
            assertTheVolumeCatchesUp(image.get(0));
        }
    }

    @Test
    void aFailureWhileTheArchiveBeginsAnewLeavesNoGapInTheOldOne() {
        store.close();
        bare.faults().failOnce(call -> call.is(Call.Kind.WRITE, "end"));
        open(disk, bare);
        write();

        assertThat(failure()).contains("begun anew");
        assertTheVolumeCatchesUp(disk);
    }

    @Test
    void aBackupBesideTheUsualArchiveDoesNotAcceptItsStandIn() {
        store.close();
        open(disk, bare);
        store.close();
        open(disk, volume);
        store.backup(Path.of("/later").toAbsolutePath());
        store.close();

        open(disk, bare);

        assertThat(failure()).contains("begun anew");
        assertTheVolumeCatchesUp(disk);
    }

    @Test
    void aVolumeThatGoesAwayASecondTimeIsWaitedForAgain() {
        store.close();
        open(disk, bare);
        write();
        remount(bare, volume);
        assertThat(failure()).isNull();

        remount(volume, bare);
        write();

        assertThat(failure()).contains("begun anew");
        assertTheVolumeCatchesUp(disk);
    }

    @Test
    void theOldArchiveIsRecognisedThoughItBeginsWhereTheNewOneDoes() {
        store.close();
        Path later = Path.of("/later").toAbsolutePath();
        open(disk, volume);
        store.backup(later);
        store.close();
        Archives.prune(environmentOf(mounts), ARCHIVE, later);
        open(disk, bare);

        remount(bare, volume);

        assertThat(failure()).isNull();
    }

    @Test
    void aBackupEndsTheWaitThoughTheClockHasSteppedBack() {
        clock.advance(Duration.ofHours(1));
        store.backup(Path.of("/second").toAbsolutePath());
        store.close();
        Environment earlier = new Environment(new Mounts(disk).mount(ARCHIVE, bare), new SteppedClock(), false);
        store = TestStores.open(HOME, Options.builder().archive(ARCHIVE).build(), earlier);

        store.backup(Path.of("/third").toAbsolutePath());

        assertThat(failure()).isNull();
    }

    @Test
    void aLastFileThatWasCutShortIsNotWrittenOn() throws IOException {
        long archived = store.stats().archivedPosition();
        Path last = volume.contents().keySet().stream()
                .filter(path -> path.toString().endsWith(".archive"))
                .max(Comparator.naturalOrder())
                .orElseThrow();
        volume.damage(last).truncate(1000);

        write();

        assertThat(failure()).isNotNull();
        assertThat(store.stats().archivedPosition()).isEqualTo(archived);
    }

    @Test
    void aPowerCutInAPruneBesideANewFileLeavesAnArchive() {
        Archives.prune(environmentOf(mounts), ARCHIVE, BACKUP);
        Path later = Path.of("/later").toAbsolutePath();
        store.backup(later);
        volume.faults().failOnce(call -> call.kind() == Call.Kind.SYNC_DIRECTORY);
        TestStores.step(store);
        List<SimulatedDisk> images = new ArrayList<>();
        volume.faults().beforeEachCall(call -> {
            for (int seed = 0; call.isChange() && seed < 20; seed++) {
                images.add(volume.afterPowerCut(Survival.BLOCKS, seed));
            }
        });

        assertThat(Archives.prune(environmentOf(mounts), ARCHIVE, later).files())
                .isOne();

        assertThat(images).isNotEmpty().allMatch(image -> ArchiveFiles.exist(image, ARCHIVE));
    }
}
