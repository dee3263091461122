package io.gangway.wal.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.wal.LogOptions;
import io.gangway.wal.WriteAheadLog;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogMonitoringTest {
    @Test
    void aLogCountsItsFlushesAndRemovesItsMetersAtClose(@TempDir Path directory) throws IOException {
        MeterRegistry registry = new SimpleMeterRegistry();
        try (WriteAheadLog log = WriteAheadLog.open(
                directory, LogOptions.builder().meterRegistry(registry).build())) {
            log.append(ByteBuffer.allocate(10));
            log.sync(log.append(ByteBuffer.allocate(10)));

            assertThat(registry.get("gangway.log.flushes")
                            .tag("store", directory.toString())
                            .timer()
                            .count())
                    .isOne();
            assertThat(registry.get("gangway.log.batch").summary().totalAmount())
                    .isEqualTo(2);
            assertThat(registry.get("gangway.log.written").functionCounter().count())
                    .isEqualTo(4096);
        }
        assertThat(registry.getMeters()).isEmpty();
    }
}
