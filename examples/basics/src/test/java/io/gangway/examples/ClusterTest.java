package io.gangway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterTest {
    @Test
    void theAuditPassesOnEveryNodeAfterTheLeaderWasKilled(@TempDir Path home) throws Exception {
        assertThat(Cluster.run(home, Duration.ofMillis(200))).isTrue();
    }
}
