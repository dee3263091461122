package io.gangway.wal;

import static io.gangway.wal.Logs.flush;
import static io.gangway.wal.Logs.flushEach;
import static io.gangway.wal.Logs.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gangway.io.DamageException;
import io.gangway.io.SimulatedDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LogReaderTest {
    private final SimulatedDisk disk = new SimulatedDisk();
    private WriteAheadLog log;

    @BeforeEach
    void open() throws IOException {
        log = Logs.open(disk);
    }

    @AfterEach
    void closeLeavesNoFileOpen() throws IOException {
        log.close();
        assertThat(disk.openFiles()).isZero();
    }

    @Test
    void aReaderStopsAtTheDurableEndAndGoesOnLater() throws IOException {
        LogReader reader = log.read(1);
        for (int lsn = 1; lsn <= 50; lsn++) {
            log.append(Logs.record(lsn, 3000));
            assertThat(reader.next()).isFalse();
            assertThatIllegalStateException().isThrownBy(reader::record);
            log.sync(lsn);
            assertThat(reader.next()).isTrue();
            assertThat(reader.record()).isEqualTo(Logs.record(lsn, 3000));
        }
    }

    @Test
    void readingCanStartAtAnyRecord() throws IOException {
        List<ByteBuffer> written = new ArrayList<>(flush(log, 10, 0, 150_000, 20));
        written.addAll(flushEach(log, 20, 9000));
        for (int lsn = 1; lsn <= written.size() + 1; lsn++) {
            assertThat(read(log, lsn)).isEqualTo(written.subList(lsn - 1, written.size()));
        }
    }

    @Test
    void aRecordMayEndAnywhereNearTheEndOfASegment() throws IOException {
        for (int gap = 0; gap < 72; gap++) {
            try (WriteAheadLog fresh = Logs.open(new SimulatedDisk())) {
                assertThat(flush(fresh, Logs.SEGMENT_BYTES - 4096 - gap, 0, 5)).isEqualTo(read(fresh, 1));
            }
        }
    }

    @Test
    void discardedRecordsAreRefusedAndNotTakenForDamage() throws IOException {
        flushEach(log, 60, 100);
        LogReader overtaken = log.read(1);
        log.discardBefore(50);
        assertThat(log.firstLsn()).isBetween(2L, 50L);
        assertThatIOException().isThrownBy(() -> log.read(log.firstLsn() - 1));
        assertThatIOException()
                .isThrownBy(overtaken::next)
                .isNotInstanceOf(DamageException.class)
                .withMessageContaining("discarded");
    }

    @Test
    void aReaderOfALaterRecordDoesNotNeedTheSegmentsBeforeIt() throws IOException {
        LogReader reader = log.read(50);
        List<ByteBuffer> written = flushEach(log, 60, 100);
        log.discardBefore(50);
        assertThat(reader.next()).isTrue();
        assertThat(reader.record()).isEqualTo(written.get(49));
    }

    @Test
    void aReaderIsNeverAheadOfTheDurableLsn() throws IOException {
        LogReader reader = log.read(1);
        List<Long> leads = new ArrayList<>();
        disk.faults().beforeEachCall(call -> {
            try {
                leads.add(call.isSync() && reader.next() ? reader.lsn() - log.durableLsn() : 0);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        flush(log, 10, 100_000);
        disk.faults().beforeEachCall(call -> {});
        assertThat(leads).isNotEmpty().allMatch(lead -> lead <= 0);
    }
}
