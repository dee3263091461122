package io.gangway.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.io.Call;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.Survival;
import io.gangway.testing.Quiet;
import io.gangway.testing.StoredRoots;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The first openings of what release 0.1.0 stored, on a simulated disk. */
@ExtendWith(Quiet.class)
@ParameterizedClass
@EnumSource(names = {"CLOSED_STORE", "CRASHED_STORE"})
class UpgradeTest {
    private static final Path HOME = Path.of("/store");

    private final SimulatedDisk disk = new SimulatedDisk();

    @Parameter
    Fixture.Kind kind;

    @BeforeEach
    void unpack(@TempDir Path directory) throws IOException {
        new Fixture(1, kind).unpackTo(directory);
        for (Path file : Archives.filesIn(directory)) {
            Path copy = HOME.resolve(directory.relativize(file));
            disk.createDirectories(copy.getParent());
            byte[] bytes = Files.readAllBytes(file);
            try (DiskFile target = disk.open(copy, Disk.Mode.CREATE);
                    DirectBuffer buffer = new DirectBuffer(bytes.length + Disk.BLOCK_BYTES)) {
                target.writeFully(buffer.bytes().put(bytes).flip(), 0);
                target.sync(true);
            }
            disk.syncDirectory(copy.getParent());
        }
    }

    @Test
    void aReadOnlyOpeningChangesNothing() {
        Map<Path, ByteBuffer> before = disk.contents();

        digest(disk, true);

        assertThat(disk.contents().equals(before)).isTrue();
    }

    @Test
    void onAFullDiskItUpgradesBothRootsAndRewritesNoPage() {
        List<Object> expected = digest(disk, true);
        disk.leaveFree(0);
        List<Call> pageWrites = new ArrayList<>();
        disk.faults().beforeEachCall(call -> {
            if (call.is(Call.Kind.WRITE, "pages-")) {
                pageWrites.add(call);
            }
        });

        try (Store store = open(disk, false)) {
            assertThat(versions(disk.afterPowerCut(1))).containsExactly(2, 2);
            assertThat(pageWrites).isEmpty();
            assertThat(digest(store)).isEqualTo(expected);
            disk.unlimitSpace();
        }
    }

    @Test
    void aPowerCutAtAnyCallLeavesAWholeStoreAndNoNewRecordUnderAnOldRoot() {
        List<Object> expected = digest(disk, true);
        List<SimulatedDisk> images = new ArrayList<>();
        disk.faults().beforeEachCall(call -> {
            for (int cut = 0; cut < (call.is(Call.Kind.SYNC, "root") ? 3 : call.isChange() ? 1 : 0); cut++) {
                images.add(disk.afterPowerCut(images.size()));
            }
        });
        try (Store store = open(disk, false)) {
            disk.faults().beforeEachCall(call -> {});
            assertThat(versions(disk.afterPowerCut(Survival.NOTHING, 0)))
                    .as("before %s takes a commit", store)
                    .containsExactly(2, 2);
        }

        assertThat(images).extracting(UpgradeTest::versions).contains(List.of(1, 1), List.of(1, 2));
        assertThat(images).allSatisfy(image -> assertThat(digest(image, false)).isEqualTo(expected));
    }

    /** Returns the versions of the copies of the root that are whole, lowest first. */
    private static List<Integer> versions(SimulatedDisk disk) {
        return StoredRoots.in(disk, HOME).orElseThrow().copies().stream()
                .map(root -> root.identity() == null ? 1 : 2)
                .sorted()
                .toList();
    }

    private static List<Object> digest(SimulatedDisk disk, boolean readOnly) {
        try (Store store = open(disk, readOnly)) {
            return digest(store);
        }
    }

    /** Leaves out the unlogged tables, which a power cut empties. */
    private static List<Object> digest(Store store) {
        List<Object> digest = new ArrayList<>(List.of(store.prepared().size()));
        for (String name : store.tableNames()) {
            if (!name.endsWith("unlogged")) {
                CRC32C crc = new CRC32C();
                store.scan(store.table(name), Range.all()).stream().forEach(row -> {
                    crc.update(row.getKey());
                    crc.update(row.getValue());
                });
                digest.add(name + " " + crc.getValue());
            }
        }
        return digest;
    }

    private static Store open(SimulatedDisk disk, boolean readOnly) {
        Options options = Options.builder()
                .createIfMissing(false)
                .readOnly(readOnly)
                .writeBufferBytes(64 << 20)
                .build();
        return TestStores.open(HOME, options, new Environment(disk, new SteppedClock(), false));
    }
}
