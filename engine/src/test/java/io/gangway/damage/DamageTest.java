package io.gangway.damage;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.CorruptionException;
import io.gangway.Store;
import io.gangway.io.SimulatedDisk;
import io.gangway.testing.Seeds;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Any damage gives the right data, or an exception that names the file and the offset. */
@ParameterizedClass(name = "killed: {0}")
@ValueSource(booleans = {false, true})
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DamageTest {
    private final Specimen specimen;
    private final List<Block> blocks = new ArrayList<>();
    private int detected;

    /** A block that is not all zeros, and how far its other bytes reach. */
    private record Block(Path file, int index, int usedBytes) {
        long offset() {
            return (long) index * BLOCK_BYTES;
        }
    }

    private interface Harm {
        void apply(SimulatedDisk disk) throws IOException;
    }

    DamageTest(boolean killed) {
        specimen = new Specimen(killed);
        specimen.files.forEach((file, bytes) -> {
            for (int index = 0; index < bytes.limit() / BLOCK_BYTES; index++) {
                int used = BLOCK_BYTES;
                while (used > 0 && bytes.get(index * BLOCK_BYTES + used - 1) == 0) {
                    used--;
                }
                if (used > 0) {
                    blocks.add(new Block(file, index, used));
                }
            }
        });
    }

    @AfterEach
    void someDamageMattered() {
        assertThat(detected).isPositive();
    }

    @Test
    void aFlippedBit() throws IOException {
        for (long seed : Seeds.first(8).toArray()) {
            Random random = new Random(seed);
            for (Block block : blocks) {
                long offset = block.offset() + random.nextInt(seed % 2 == 0 ? 64 : block.usedBytes);
                int bit = random.nextInt(8);
                check(
                        "seed " + seed,
                        block.file,
                        disk -> disk.damage(block.file).flipBit(offset, bit));
            }
        }
    }

    @Test
    void aZeroedBlock() throws IOException {
        for (Block block : blocks) {
            check(block, block.file, disk -> disk.damage(block.file).zeroBlock(block.index));
        }
    }

    @Test
    void twoSwappedBlocks() throws IOException {
        for (Block a : blocks) {
            for (Block b : blocks) {
                if (a.file.equals(b.file) && a.index < b.index && !isLastFlush(b)) {
                    check(List.of(a, b), a.file, disk -> disk.damage(a.file).swapBlocks(a.index, b.index));
                }
            }
        }
    }

    @Test
    void aTruncatedFile() throws IOException {
        for (Block block : blocks) {
            check(block, block.file, disk -> disk.damage(block.file).truncate(block.offset()));
            check(block, block.file, disk -> disk.damage(block.file).truncate(block.offset() + 100));
        }
    }

    @Test
    void aMissingFile() throws IOException {
        for (Path file : specimen.files.keySet()) {
            check("missing", file.getParent(), disk -> disk.delete(file));
        }
    }

    @Test
    void verifyReadsTheDiskAndNotTheCache() throws IOException {
        SimulatedDisk disk = specimen.copy();
        try (Store store = Specimen.open(disk)) {
            Specimen.contentsOf(store);
            for (Block block : blocks) {
                if (block.file.equals(specimen.file("pages-"))) {
                    disk.damage(block.file).zeroBlock(block.index);
                }
            }
            assertThatThrownBy(store::verify).isInstanceOf(CorruptionException.class);
            detected++;
        }
    }

    /** Moving the last frame away takes with it the only witness of the frame before. */
    private boolean isLastFlush(Block block) {
        return block.file.toString().endsWith(".log")
                && blocks.stream().noneMatch(other -> other.file.equals(block.file) && other.index > block.index);
    }

    private void check(Object what, Path named, Harm harm) throws IOException {
        SimulatedDisk disk = specimen.copy();
        harm.apply(disk);
        SimulatedDisk before = disk.afterKill();
        boolean opened = false;
        try (Store store = Specimen.open(disk)) {
            opened = true;
            assertThat(Specimen.contentsOf(store).equals(specimen.contents))
                    .as("the data is right after %s in %s", what, named)
                    .isTrue();
            store.verify();
        } catch (CorruptionException e) {
            detected++;
            assertThat(e).as("%s", what).hasMessageContainingAll(named.toString(), "offset");
            Map<Path, ByteBuffer> expected = opened ? null : before.contents();
            assertThat(opened || disk.contents().equals(expected))
                    .as("a refused open changed nothing after %s in %s", what, named)
                    .isTrue();
        }
        assertThat(disk.openFiles()).isZero();
    }
}
