package io.gangway.wal;

import static io.gangway.wal.Logs.flush;
import static io.gangway.wal.Logs.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.gangway.io.Concurrently;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The public API, on the real disk. */
class WriteAheadLogTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void recordsOfEverySizeSurviveReopeningWithOtherOptions(SyncMethod method) throws IOException {
        List<ByteBuffer> written = new ArrayList<>();
        try (WriteAheadLog log = WriteAheadLog.open(directory, Logs.options(method))) {
            written.addAll(flush(log, 0, 1, 4095, 4096, 4097));
            written.addAll(flush(log, 300_000, 0));
        }
        try (WriteAheadLog log = WriteAheadLog.open(directory)) {
            written.addAll(flush(log, 9 << 20));
            assertThat(read(log, 1)).isEqualTo(written);
        }
    }

    @Test
    void aNewLogIsEmptyAndSmall() throws IOException {
        try (WriteAheadLog log = WriteAheadLog.open(directory.resolve("a/b"))) {
            assertThat(List.of(log.firstLsn(), log.lastLsn(), log.durableLsn())).containsExactly(1L, 0L, 0L);
            log.sync(0);
            assertThat(read(log, 1)).isEmpty();
        }
        assertThat(Files.size(directory.resolve("a/b/000000000001.log"))).isLessThan(1 << 20);
    }

    @Test
    void appendConsumesAndCopiesWhatRemains() throws IOException {
        try (WriteAheadLog log = WriteAheadLog.open(directory)) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(4).put(new byte[] {1, 2, 3, 4});
            assertThat(log.append(buffer.limit(3).position(1))).isEqualTo(1);
            assertThat(buffer.position()).isEqualTo(3);
            buffer.put(1, (byte) 9);
            assertThat(log.durableLsn()).isZero();
            log.syncAsync(1).join();
            assertThat(read(log, 1)).containsExactly(ByteBuffer.wrap(new byte[] {2, 3}));
        }
    }

    @Test
    void closeSyncsAndEndsEverything() throws IOException {
        WriteAheadLog log = WriteAheadLog.open(directory);
        LogReader reader = log.read(1);
        log.syncAsync(log.append(Logs.record(1, 10))).join();
        log.append(Logs.record(2, 10));
        log.close();
        log.close();
        assertThat(log.durableLsn()).isEqualTo(2);
        assertThatIllegalStateException().isThrownBy(() -> log.append(Logs.record(3, 10)));
        assertThatIllegalStateException().isThrownBy(() -> log.sync(1));
        assertThatIllegalStateException().isThrownBy(() -> log.read(1));
        assertThatIllegalStateException().isThrownBy(() -> log.discardBefore(1));
        assertThatIllegalStateException().isThrownBy(reader::next);
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("gangway-"));
    }

    @Test
    void badArgumentsAreRefusedAndChangeNothing() throws IOException {
        try (WriteAheadLog log = WriteAheadLog.open(directory)) {
            assertThatNullPointerException().isThrownBy(() -> log.append(null));
            assertThatIllegalArgumentException().isThrownBy(() -> log.sync(1));
            assertThatIllegalArgumentException().isThrownBy(() -> log.syncAsync(-1));
            assertThatIOException().isThrownBy(() -> log.read(0));
            assertThat(log.append(Logs.record(1, 1))).isEqualTo(1);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LogOptions.builder().segmentBytes(4096));
        assertThatNullPointerException().isThrownBy(() -> WriteAheadLog.open(directory, null));
    }

    @Test
    void aSecondOpenIsRefusedAndHarmsNothing() throws IOException {
        try (WriteAheadLog log = WriteAheadLog.open(directory)) {
            assertThatIOException()
                    .isThrownBy(() -> WriteAheadLog.open(directory))
                    .withMessageContaining("already open");
            assertThat(flush(log, 10)).isEqualTo(read(log, 1));
        }
    }

    @Test
    void aDirectoryOfOtherFilesIsLeftAlone() throws IOException {
        Path letter = Files.writeString(directory.resolve("letter.txt"), "mine");
        assertThatIOException().isThrownBy(() -> WriteAheadLog.open(directory)).withMessageContaining("letter.txt");
        assertThat(directory.toFile().listFiles()).containsExactly(letter.toFile());
    }

    @ParameterizedTest
    @EnumSource
    void aStormOfInterruptsEndsNoCall(SyncMethod method) {
        Concurrently.underInterrupts(() -> {
            try (WriteAheadLog log = WriteAheadLog.open(directory, Logs.options(method))) {
                assertThat(Logs.flushEach(log, 40, 3000)).isEqualTo(read(log, 1));
                log.discardBefore(40);
            }
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
        });
    }
}
