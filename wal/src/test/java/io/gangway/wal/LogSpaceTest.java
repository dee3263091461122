package io.gangway.wal;

import static io.gangway.wal.Logs.SEGMENT_BYTES;
import static io.gangway.wal.Logs.flush;
import static io.gangway.wal.Logs.flushEach;
import static io.gangway.wal.Logs.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.Call;
import io.gangway.io.Call.Kind;
import io.gangway.io.Environment;
import io.gangway.io.NoSpaceException;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.wal.core.Log;
import io.gangway.wal.core.Payload;
import io.gangway.wal.core.Reservation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Segments, their reuse, and a full disk. */
class LogSpaceTest {
    private final SimulatedDisk disk = new SimulatedDisk();
    private final List<Call> calls = new ArrayList<>();
    private StandaloneLog log;

    @BeforeEach
    void open() throws IOException {
        log = Logs.open(disk);
        disk.faults().beforeEachCall(calls::add);
    }

    @AfterEach
    void close() throws IOException {
        log.close();
    }

    @Test
    void aFlushOfManyBlocksIsOneWriteAndOneSync() throws IOException {
        flush(log, 10);
        calls.clear();
        flush(log, 9000, 9000, 9000);
        assertThat(calls).map(Call::kind).containsExactly(Kind.WRITE, Kind.SYNC);
    }

    @Test
    void aLogThatIsDiscardedAsItGoesReusesItsFiles() throws IOException {
        flushEach(log, 45, 100);
        log.discardBefore(log.lastLsn());
        calls.clear();
        for (int i = 0; i < 300; i++) {
            flush(log, 100);
            log.discardBefore(log.lastLsn());
        }
        assertThat(calls).noneMatch(call -> call.kind() == Kind.CREATE);
        assertThat(disk.usedBytes()).isLessThanOrEqualTo(5 * SEGMENT_BYTES);
        assertThat(Logs.recover(disk.afterPowerCut(1))).isEqualTo(read(log, log.firstLsn()));
    }

    @Test
    void discardingGivesBackAllButAFewSegmentsAndKeepsWhatIsNotDurable() throws IOException {
        flushEach(log, 20, 60_000);
        log.append(Logs.record(0, 10));
        log.discardBefore(Long.MAX_VALUE);
        assertThat(disk.usedBytes()).isLessThanOrEqualTo(5 * SEGMENT_BYTES);
        log.sync(21);
        assertThat(read(log, 21)).containsExactly(Logs.record(0, 10));
    }

    @Test
    void theNextSegmentIsMadeAheadOfNeed() throws IOException {
        flushEach(log, 5, 100);
        log.log().step();
        calls.clear();
        flushEach(log, 15, 100);
        assertThat(calls).noneMatch(call -> call.kind() == Kind.CREATE);
    }

    @Test
    void aSegmentIsFilledToItsEndWhileNoOtherCanBeOpened() throws IOException {
        SimulatedDisk other = new SimulatedDisk();
        Environment unthreaded = new Environment(other, new SteppedClock(), false);
        try (StandaloneLog large =
                StandaloneLog.open(Logs.DIRECTORY, LogOptions.builder().build(), unthreaded)) {
            // The writer nears the end of a segment of 3 MiB. The two small ones before it are recycled, and not open.
            flushEach(large, 60, 60_000);
            large.discardBefore(large.lastLsn());
            long bytesBefore = large.log().fileBytes();
            AtomicBoolean movedOn = new AtomicBoolean();
            other.faults().failEach(call -> movedOn.get() && call.is(Kind.OPEN, ".log"));
            other.faults().beforeEachCall(call -> {
                if (call.is(Kind.SYNC, "next.tmp") && !movedOn.getAndSet(true)) {
                    assertThatCode(() -> flushEach(large, 10, 60_000)).doesNotThrowAnyException();
                }
            });

            large.log().step();

            assertThat(other.faults().failures()).isGreaterThan(1);
            assertThat(large.log().fileBytes()).isGreaterThan(bytesBefore);
            other.faults().heal();
            assertThat(flushEach(large, 30, 60_000)).isEqualTo(read(large, 71));
        }
    }

    @Test
    void aFullDiskRefusesARecordWholeAndLaterTakesIt() throws IOException {
        ByteBuffer record = Logs.record(1, 5 * SEGMENT_BYTES);
        long usedBytes = disk.usedBytes();
        disk.leaveFree(2 * SEGMENT_BYTES + 5000);
        assertThatThrownBy(() -> log.append(record)).isInstanceOf(NoSpaceException.class);
        assertThat(record.position()).isZero();
        assertThat(disk.usedBytes()).isEqualTo(usedBytes);
        disk.unlimitSpace();
        log.sync(log.append(record.duplicate()));
        assertThat(read(log, 1)).containsExactly(record);
    }

    @Test
    void aLogOpensAndClosesOnAFullDisk() throws IOException {
        disk.leaveFree(0);
        assertThatThrownBy(() -> flushEach(log, 100, 100)).isInstanceOf(NoSpaceException.class);
        List<ByteBuffer> written = read(log, 1);
        SimulatedDisk full = disk.afterPowerCut(1);
        for (int i = 0; i < 5; i++) {
            assertThat(Logs.recover(full)).isNotEmpty().isEqualTo(written);
        }
    }

    @Test
    void reservedSpaceIsThereWhenTheDiskIsFull() throws IOException {
        long reserved = Log.reservationFor(20_000);
        log.sync(log.log().tryAppend(Payload.of(new byte[1]), new Reservation(reserved, 0)));
        disk.leaveFree(0);
        assertThatThrownBy(() -> flushEach(log, 100, 100)).isInstanceOf(NoSpaceException.class);
        long lsn = log.log().tryAppend(Payload.of(Logs.record(0, 20_000).array()), new Reservation(0, reserved));
        log.sync(lsn);
        assertThat(read(log, lsn)).containsExactly(Logs.record(0, 20_000));
    }

    @Test
    void theLogCanAffordHalfOfItsOwnSpaceAndTheFreeSpaceTogether() throws IOException {
        disk.leaveFree(20 * SEGMENT_BYTES);
        long half = (20 * SEGMENT_BYTES + log.log().fileBytes()) / 2;
        flushEach(log, 4, 60_000);
        assertThat(log.log().affordableBytes()).isEqualTo(half);

        disk.leaveFree(0);
        log.discardBefore(1);
        assertThat(log.log().affordableBytes()).isLessThan(half / 2);
    }
}
