package io.gangway.io;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.Disk.Mode;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every crash test relies on this disk being as harsh as it says. */
class SimulatedDiskTest {
    private static final Path ROOT = Path.of("/").toAbsolutePath();
    private static final Path FILE = ROOT.resolve("file");

    private final SimulatedDisk disk = new SimulatedDisk();
    private DiskFile file;

    @BeforeEach
    void storeTwoBlocks() throws IOException {
        file = disk.open(FILE, Mode.CREATE);
        file.writeFully(blocks("aa"), 0);
        file.sync(false);
        disk.syncDirectory(ROOT);
    }

    @Test
    void unsyncedBlocksAreKeptLostReorderedOrRuined() throws IOException {
        file.writeFully(blocks("bb"), 0);
        file.writeFully(blocks("c"), 0);
        assertThat(afterPowerCuts(disk)).contains("aa", "cb", "ab", "ba", "ca", "?a");
    }

    @Test
    void garbageIsNeitherOldNorNew() throws IOException {
        file.writeFully(blocks("b"), 0);
        assertThat(outcomes(disk, image -> image.contents().get(FILE).get(0))).hasSizeGreaterThan(2);
    }

    @Test
    void syncedBlocksAndThoseRewrittenUnchangedAreSafe() throws IOException {
        file.writeFully(blocks("b"), 0);
        file.sync(false);
        file.writeFully(blocks("ba"), 0);
        assertThat(afterPowerCuts(disk)).containsExactly("ba");
    }

    @Test
    void growthAndTruncationNeedASync() throws IOException {
        file.writeFully(blocks("b"), 2 * BLOCK_BYTES);
        assertThat(afterPowerCuts(disk)).contains("aa", "aab", "aa0", "aa?");
        file.sync(false);
        file.truncate(BLOCK_BYTES);
        assertThat(afterPowerCuts(disk)).contains("a", "aab");
        file.sync(false);
        assertThat(afterPowerCuts(disk)).containsExactly("a");
    }

    @Test
    void creationsRenamesAndDeletionsNeedASyncOfTheirDirectory() throws IOException {
        disk.rename(FILE, Path.of("/moved"));
        disk.open(Path.of("/new"), Mode.CREATE).sync(true);
        assertThat(namesAfterPowerCuts()).containsOnly("[/file]", "[/moved]", "[/file, /new]", "[/moved, /new]");
        disk.syncDirectory(ROOT);
        disk.delete(Path.of("/new"));
        assertThat(namesAfterPowerCuts()).containsOnly("[/moved]", "[/moved, /new]");
    }

    @Test
    void aLostDirectoryTakesItsFilesWithIt() throws IOException {
        disk.createDirectory(Path.of("/d"));
        disk.open(Path.of("/d/x"), Mode.CREATE);
        disk.syncDirectory(Path.of("/d"));
        assertThat(namesAfterPowerCuts()).containsOnly("[/file]", "[/d/x, /file]");
    }

    @Test
    void aKillKeepsUnsyncedDataButDoesNotMakeItDurable() throws IOException {
        file.writeFully(blocks("b"), 0);
        SimulatedDisk next = disk.afterKill();
        assertThat(letters(next)).isEqualTo("ba");
        assertThat(afterPowerCuts(next)).contains("aa", "ba");
    }

    @Test
    void aFailedSyncLeavesDataReadableThatOnlyARewriteSaves() throws IOException {
        file.writeFully(blocks("b".repeat(64)), 0);
        disk.faults().failOnce(Call::isSync);
        assertThatIOException().isThrownBy(() -> file.sync(false));
        file.sync(false);
        assertThat(letters(disk)).isEqualTo("b".repeat(64));
        assertThat(afterPowerCuts(disk)).doesNotContain("b".repeat(64));

        file.writeFully(blocks("b".repeat(64)), 0);
        file.sync(false);
        assertThat(afterPowerCuts(disk)).containsExactly("b".repeat(64));
    }

    @Test
    void aDsyncWriteMakesOnlyItsOwnBlocksDurable() throws IOException {
        file.writeFully(blocks("b"), 0);
        disk.open(FILE, Mode.DSYNC).writeFully(blocks("c"), BLOCK_BYTES);
        assertThat(afterPowerCuts(disk)).containsOnly("ac", "bc", "?c");
    }

    @Test
    void aFullDiskGivesAShortWriteAndThenAnError() throws IOException {
        disk.leaveFree(BLOCK_BYTES);
        assertThat(file.write(blocks("bbb"), BLOCK_BYTES)).isEqualTo(2 * BLOCK_BYTES);
        assertThatThrownBy(() -> file.write(blocks("b"), 3 * BLOCK_BYTES)).isInstanceOf(NoSpaceException.class);
    }

    @Test
    void shortTransfersAreCompletedByTheLoops() throws IOException {
        disk.faults().shortenTransfers();
        long before = disk.faults().calls();
        for (int i = 0; i < 50; i++) {
            file.writeFully(blocks("bc"), 0);
        }
        assertThat(disk.faults().calls() - before).isGreaterThan(50);
        assertThat(letters(disk)).isEqualTo("bc");
    }

    @Test
    void directIoNeedsAlignmentAndCanBeRefused() throws IOException {
        DiskFile direct = disk.open(FILE, Mode.DIRECT);
        direct.writeFully(blocks("b"), 0);
        assertThatIOException().isThrownBy(() -> direct.write(blocks("b"), 1));
        assertThatIOException()
                .isThrownBy(() -> direct.write(blocks("b").position(1).limit(513), 0));
        disk.faults().refuseDirect();
        assertThatIOException().isThrownBy(() -> disk.open(FILE, Mode.DIRECT));
    }

    @Test
    void aDiskThatFailsFromACallOnWorksAgainWhenHealed() throws IOException {
        disk.faults().failFrom(Call::isSync);
        assertThat(file.size()).isEqualTo(2 * BLOCK_BYTES);
        assertThatIOException().isThrownBy(() -> file.sync(false));
        assertThatIOException().isThrownBy(file::size);
        disk.faults().heal();
        assertThat(disk.list(ROOT)).containsExactly("file");
    }

    @Test
    void theSyncsOfOneSiteCanBeSkipped() throws IOException {
        List<String> sites = new ArrayList<>();
        disk.faults().skipSyncs(call -> sites.addAll(call.callers(1)));
        file.writeFully(blocks("b"), 0);
        file.sync(false);
        assertThat(sites).singleElement().asString().startsWith("SimulatedDiskTest.theSyncsOfOneSiteCanBeSkipped:");
        assertThat(afterPowerCuts(disk)).contains("aa");
    }

    @Test
    void damageIsDurableAndStaysOnItsOwnDisk() throws IOException {
        SimulatedDisk copy = disk.afterKill();
        disk.damage(FILE).flipBit(7, 0);
        disk.damage(FILE).zeroBlock(1);
        disk.damage(FILE).swapBlocks(0, 1);
        assertThat(afterPowerCuts(disk)).containsExactly("0?");
        assertThat(letters(copy)).isEqualTo("aa");
    }

    /** Returns a block for each letter, filled with it. */
    private static ByteBuffer blocks(String letters) {
        ByteBuffer bytes =
                ByteBuffer.allocateDirect((letters.length() + 1) * BLOCK_BYTES).alignedSlice(BLOCK_BYTES);
        byte[] block = new byte[BLOCK_BYTES];
        for (char letter : letters.toCharArray()) {
            Arrays.fill(block, (byte) letter);
            bytes.put(block);
        }
        return bytes.flip();
    }

    /** The inverse of {@link #blocks}, with 0 for a block of zeros and ? for a mixed or partial one. */
    private static String letters(SimulatedDisk image) {
        byte[] bytes = image.contents().get(FILE).array();
        StringBuilder letters = new StringBuilder();
        for (int from = 0, to = BLOCK_BYTES; from < bytes.length; from = to, to += BLOCK_BYTES) {
            boolean even = to <= bytes.length && Arrays.equals(bytes, from, to - 1, bytes, from + 1, to);
            letters.append(!even ? '?' : bytes[from] == 0 ? '0' : (char) bytes[from]);
        }
        return letters.toString();
    }

    private static Set<String> afterPowerCuts(SimulatedDisk running) {
        return outcomes(running, SimulatedDiskTest::letters);
    }

    private Set<String> namesAfterPowerCuts() {
        return outcomes(
                disk,
                image -> image.contents().keySet().stream()
                        .map(path -> "/" + ROOT.relativize(path).toString().replace(File.separatorChar, '/'))
                        .toList()
                        .toString());
    }

    private static <T> Set<T> outcomes(SimulatedDisk running, Function<SimulatedDisk, T> view) {
        return LongStream.range(0, 300)
                .mapToObj(running::afterPowerCut)
                .map(view)
                .collect(Collectors.toSet());
    }
}
