package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.wal.LogReader;
import io.gangway.wal.WriteAheadLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;

class LogTest {
    @Test
    void aSyncedRecordIsReadBack() throws IOException {
        FileSystemUtils.deleteRecursively(Path.of("events"));
        try (Printed printed = new Printed()) {
            // snippet begins
            try (WriteAheadLog log = WriteAheadLog.open(Path.of("events"))) {
                long lsn = log.append(ByteBuffer.wrap("paid".getBytes(StandardCharsets.UTF_8)));
                log.sync(lsn);
                try (LogReader reader = log.read(log.firstLsn())) {
                    while (reader.next()) {
                        System.out.println(reader.lsn() + ": " + StandardCharsets.UTF_8.decode(reader.record()));
                    }
                }
            }
            // snippet ends
            assertThat(printed.lines()).containsExactly("1: paid");
        }
    }
}
