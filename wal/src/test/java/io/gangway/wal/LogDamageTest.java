package io.gangway.wal;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static io.gangway.wal.Logs.flush;
import static io.gangway.wal.Logs.flushEach;
import static io.gangway.wal.Logs.recover;
import static io.gangway.wal.Logs.segment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.DamageException;
import io.gangway.io.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A torn tail is dropped, and damage is reported. Here flush n is block n of the log, and a segment has 15. */
class LogDamageTest {
    private static final int PAYLOAD = 100;

    private final SimulatedDisk disk = new SimulatedDisk();
    private WriteAheadLog log;
    private List<ByteBuffer> written;

    @BeforeEach
    void fillTwoSegmentsAndFiveBlocks() throws IOException {
        log = Logs.open(disk);
        written = flushEach(log, 35, 1000);
    }

    @AfterEach
    void close() throws IOException {
        log.close();
    }

    @Test
    void aTornLastFlushIsDroppedAndItsLsnIssuedAgain() throws IOException {
        SimulatedDisk crashed = disk.afterKill();
        crashed.damage(segment(3)).flipBit(5 * BLOCK_BYTES + PAYLOAD, 0);
        try (WriteAheadLog reopened = Logs.open(crashed)) {
            assertThat(Logs.read(reopened, 1)).isEqualTo(written.subList(0, 34));
            assertThat(reopened.append(Logs.record(0, 1))).isEqualTo(35);
        }
    }

    @Test
    void theSameHarmToAnEarlierFlushIsDamage() throws IOException {
        SimulatedDisk crashed = disk.afterKill();
        crashed.damage(segment(3)).flipBit(4 * BLOCK_BYTES + PAYLOAD, 0);
        assertDamaged(crashed, segment(3), 4 * BLOCK_BYTES);
    }

    @Test
    void onceRecoveredTheLastFlushIsGuardedToo() throws IOException {
        SimulatedDisk crashed = disk.afterKill();
        recover(crashed);
        crashed.damage(segment(3)).zeroBlock(5);
        assertDamaged(crashed, segment(3), 5 * BLOCK_BYTES);
    }

    @Test
    void afterACloseEveryLostOrMovedBlockIsDamage() throws IOException {
        log.close();
        for (int flush = 0; flush < written.size(); flush++) {
            Path file = segment(1 + flush / 15);
            int block = 1 + flush % 15;
            SimulatedDisk zeroed = disk.afterKill();
            zeroed.damage(file).zeroBlock(block);
            assertDamaged(zeroed, file, block * BLOCK_BYTES);
            SimulatedDisk misdirected = disk.afterKill();
            Path other = segment(flush < 15 ? 2 : 1);
            misdirected.damage(file).overwrite(block * BLOCK_BYTES, blockOf(other, block));
            assertDamaged(misdirected, file, block * BLOCK_BYTES);
        }
    }

    @Test
    void everyByteOfBothHeadersIsChecked() throws IOException {
        for (int offset = 0; offset < 28 + 60; offset++) {
            int block = offset < 28 ? 0 : BLOCK_BYTES;
            SimulatedDisk harmed = disk.afterKill();
            harmed.damage(segment(2)).flipBit(offset < 28 ? offset : block + offset - 28, offset % 8);
            assertDamaged(harmed, segment(2), block);
        }
    }

    @Test
    void aMissingOrShortSegmentIsDamage() throws IOException {
        for (int number = 2; number <= 3; number++) {
            SimulatedDisk missing = disk.afterKill();
            missing.delete(segment(number));
            assertDamaged(missing, segment(number), 0);
            SimulatedDisk cut = disk.afterKill();
            cut.damage(segment(number)).truncate(10_000);
            assertDamaged(cut, segment(number), 10_000);
        }
    }

    @Test
    void aFrameOfAnotherLogDoesNotPass() throws IOException {
        SimulatedDisk other = new SimulatedDisk();
        try (WriteAheadLog twin = Logs.open(other)) {
            flushEach(twin, 35, 1000);
        }
        other.damage(segment(1)).overwrite(BLOCK_BYTES, blockOf(segment(1), 1));
        assertDamaged(other, segment(1), BLOCK_BYTES);
    }

    @Test
    void damageUnderAnOpenLogIsFoundByItsReader() throws IOException {
        disk.damage(segment(2)).flipBit(BLOCK_BYTES + PAYLOAD, 3);
        assertThatThrownBy(() -> Logs.read(log, 1)).isInstanceOf(DamageException.class);
    }

    @Test
    void aFlushThatRecoveryDroppedNeverComesBack() throws IOException {
        log.close();
        log = Logs.open(disk);
        flush(log, 2000, 10);
        // The seal is block 6. One sector of the flush after it did not reach the disk.
        long sector = 7 * BLOCK_BYTES + 512;
        SimulatedDisk first = disk.afterKill();
        byte[] lost = first.damage(segment(3)).read(sector, 512);
        first.damage(segment(3)).overwrite(sector, new byte[512]);
        SimulatedDisk second;
        try (WriteAheadLog reopened = Logs.open(first)) {
            assertThat(reopened.lastLsn()).isEqualTo(35);
            second = first.afterKill();
        }
        // A retry writes the same bytes there, and a second crash keeps only them.
        second.damage(segment(3)).overwrite(sector, lost);
        assertThat(recover(second)).isEqualTo(written);
    }

    private byte[] blockOf(Path file, int index) throws IOException {
        return disk.damage(file).read((long) index * BLOCK_BYTES, BLOCK_BYTES);
    }

    private static void assertDamaged(SimulatedDisk harmed, Path file, long offset) {
        Map<Path, ByteBuffer> before = harmed.contents();
        assertThatThrownBy(() -> recover(harmed))
                .isInstanceOf(DamageException.class)
                .hasMessageContaining(file + "\" at offset " + offset + ":");
        assertThat(harmed.contents()).isEqualTo(before);
        assertThat(harmed.openFiles()).isZero();
    }
}
