package io.gangway.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.wal.LogReader;
import io.gangway.wal.WriteAheadLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LogFixturesTest {
    @ParameterizedTest
    @MethodSource("io.gangway.compatibility.Fixture#logs")
    void aLogOpensWholeAndGoesOn(Fixture fixture, @TempDir Path directory) throws IOException {
        fixture.unpackTo(directory);
        long next = Content.LOG_RECORDS + 1;
        try (WriteAheadLog log = WriteAheadLog.open(directory)) {
            assertHoldsThrough(log, Content.LOG_RECORDS);
            assertThat(log.append(ByteBuffer.wrap(Content.logRecord(next)))).isEqualTo(next);
        }
        try (WriteAheadLog log = WriteAheadLog.open(directory)) {
            assertHoldsThrough(log, next);
        }
    }

    private static void assertHoldsThrough(WriteAheadLog log, long last) throws IOException {
        assertThat(log.firstLsn()).isBetween(2L, (long) Content.LOG_DISCARDED_BEFORE);
        assertThat(log.durableLsn()).isEqualTo(last);
        try (LogReader reader = log.read(log.firstLsn())) {
            for (long lsn = log.firstLsn(); lsn <= last; lsn++) {
                assertThat(reader.next()).isTrue();
                assertThat(reader.lsn()).isEqualTo(lsn);
                assertThat(reader.record()).isEqualTo(ByteBuffer.wrap(Content.logRecord(lsn)));
            }
            assertThat(reader.next()).isFalse();
        }
    }
}
