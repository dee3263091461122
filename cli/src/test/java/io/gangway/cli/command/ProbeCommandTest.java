package io.gangway.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.cli.command.ProbeCommand.Measured;
import io.gangway.wal.SyncMethod;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProbeCommandTest {
    @Test
    void probeKeepsTheDefaultUnlessARealRivalIsClearlyFaster() {
        Measured usual = new Measured(SyncMethod.FDATASYNC, "FDATASYNC", 1, 100, 100, 1);
        Measured close = new Measured(SyncMethod.FSYNC, "FSYNC", 1, 110, 110, 1);
        Measured fellBack = new Measured(SyncMethod.DIRECT, "DSYNC", 1, 300, 300, 1);
        Measured fast = new Measured(SyncMethod.DSYNC, "DSYNC", 0.01, 200, 200, 1);

        assertThat(ProbeCommand.recommend(List.of(usual, close, fellBack))).isEqualTo(SyncMethod.FDATASYNC);
        assertThat(ProbeCommand.recommend(List.of(usual, fast))).isEqualTo(SyncMethod.DSYNC);
        assertThat(ProbeCommand.warnings("ext4", List.of(usual))).isEmpty();
        assertThat(ProbeCommand.warnings("ext4", List.of(fast)))
                .singleElement()
                .asString()
                .contains("too fast");
    }
}
