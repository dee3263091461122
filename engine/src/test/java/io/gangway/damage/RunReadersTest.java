package io.gangway.damage;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.gangway.CorruptionException;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.tree.Page;
import io.gangway.io.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * As {@link ReadersTest}, with every edit aimed at a run: its pages, its filter, or its entry in the manifest. The runs
 * have branches and deadlines, and are also counted, spilled over, swept and drained.
 */
class RunReadersTest {
    private static final Specimen SPECIMEN = Specimen.withDeepRuns();
    private static final Manifest MANIFEST = SPECIMEN.manifest();
    private static final List<Integer> BLOCKS = blocksOfRuns();

    /** The offset of a page's level, whose top bit is set in a run. */
    private static final int LEVEL = 8;

    @Tag("fuzz")
    @FuzzTest(maxDuration = Fuzzing.DURATION)
    void runs(byte[] edits) throws IOException {
        Fuzzing.inLittleMemory(edits, input -> survives(forge(input)));
    }

    @Test
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void randomEditsAreSurvivedOrReported() {
        Fuzzing.seeded(25, this::runs);
    }

    @Test
    void forgedEditsGetPastTheChecksums() throws IOException {
        assertThat(MANIFEST.runs()).hasSizeGreaterThan(1).anyMatch(run -> run.height() > 1);
        assertThat(survives(forge(bytes()))).isTrue();
        try (Store store = Specimen.open(forge(bytes(0, 0, 9, 1)))) {
            assertThatThrownBy(store::verify).hasMessageContaining("does not have the size");
        }
    }

    private static List<Integer> blocksOfRuns() {
        ByteBuffer pages = SPECIMEN.files.get(SPECIMEN.file("pages-"));
        List<Integer> blocks = new ArrayList<>();
        for (int at = 0; at < pages.limit(); at += BLOCK_BYTES) {
            if (pages.get(at + LEVEL) < 0
                    && Page.parse(Arrays.copyOfRange(pages.array(), at, at + BLOCK_BYTES)) != null) {
                blocks.add(at / BLOCK_BYTES);
            }
        }
        MANIFEST.runs().forEach(run -> run.filter().forEach(filter -> blocks.add((int) filter.block())));
        assertThat(blocks).allMatch(block -> block < 256, "an edit names its block in one byte");
        return blocks;
    }

    /** One edit in four goes to the manifest's run entries, and the others to the runs' blocks. */
    private static SimulatedDisk forge(byte[] edits) throws IOException {
        ByteBuffer ofPages = ByteBuffer.allocate(edits.length);
        ByteBuffer ofEntries = ByteBuffer.allocate(edits.length);
        for (int at = 0; at + 4 <= edits.length; at += 4) {
            int choice = Byte.toUnsignedInt(edits[at]);
            if (choice % 4 == 0) {
                ofEntries.put(edits, at, 4);
            } else {
                ofPages.put(BLOCKS.get(choice / 4 % BLOCKS.size()).byteValue()).put(edits, at + 1, 3);
            }
        }
        SimulatedDisk disk = Forgery.pages(SPECIMEN, ofPages.array());
        Forgery.editRunEntries(SPECIMEN, ofEntries.array(), disk);
        return disk;
    }

    /** Uses the runs in every way, and says whether no damage was reported. */
    private static boolean survives(SimulatedDisk disk) {
        try (Store store = Specimen.open(disk)) {
            // Each use goes on after one that met damage, or the later readers would never see it.
            List<Runnable> uses = List.of(
                    () -> Specimen.contentsOf(store),
                    () -> store.count(store.table("table1"), Range.all()),
                    () -> store.estimate(store.table("table1"), Range.between(bytes(10), bytes(200))),
                    store::verify,
                    () -> overwrite(store),
                    store::checkpoint,
                    store::compact,
                    store::verify);
            return uses.stream().filter(use -> !succeeds(use)).count() == 0;
        } catch (CorruptionException e) {
            return false;
        }
    }

    private static void overwrite(Store store) {
        store.prepared().forEach(PreparedTransaction::rollback);
        Table<byte[], byte[]> table = store.table("table1");
        store.update(tx -> {
            for (int i = 0; i < 120; i += 5) {
                tx.put(table, noise(i, 1 + i % 20), bytes(i));
            }
            tx.deleteRange(table, Range.between(bytes(100), bytes(110)));
        });
    }

    private static boolean succeeds(Runnable use) {
        try {
            use.run();
            return true;
        } catch (CorruptionException e) {
            return false;
        }
    }
}
