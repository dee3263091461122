package io.gangway.cli;

import static io.gangway.cli.Run.gangway;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Store;
import io.gangway.StoreMXBean.WaitInfo;
import io.gangway.cli.command.ExitCodes;
import io.gangway.cli.measure.Sample;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Json;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MeasuringTest {
    private record Wait(String getEvent, long getCount, long getNanos, long getWaiting) implements WaitInfo {}

    @TempDir
    Path directory;

    @Test
    void benchReportsItsWaitsAndLeavesNothing() {
        String report = gangway("bench", directory.resolve("a/b"), "-d", "100ms", "--accounts", 100, "--json")
                .succeeds();

        assertThat(report).contains("\"p99Millis\":", "\"commitsPerFlush\":", "\"event\":\"log_flush_leader\"");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void probeMeasuresEveryMethodAndLeavesNothing() {
        assertThat(gangway("probe", directory, "-d", "10ms", "-c", 2).succeeds())
                .contains("FDATASYNC", "FSYNC", "DSYNC", "DIRECT");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aWaitThatHasNotEndedStillRanksFirst() {
        Sample earlier = sample(0, new Wait("page_read", 0, 0, 0), new Wait("key_lock", 0, 0, 2));
        Sample later = sample(1000, new Wait("page_read", 5, 500, 0), new Wait("key_lock", 0, 0, 2));

        assertThat(Json.text(later.describe(earlier, new Fields())))
                .contains("[{\"event\":\"key_lock\",\"percent\":80.0");
    }

    @Test
    void topShowsAnOpenStoreAndRefusesWhatIsNoJvm() {
        long pid = ProcessHandle.current().pid();
        gangway("top", pid).fails(ExitCodes.FAILED, "no store");
        gangway("top", Integer.MAX_VALUE).fails(ExitCodes.FAILED, "not a running JVM");
        try (Store store = Store.open(directory)) {
            assertThat(gangway("top", pid, "--interval", "1ms", "-n", 2, "--json")
                            .succeeds())
                    .hasLineCount(2)
                    .contains("\"liveBytes\":" + store.stats().liveBytes());
        }
    }

    private static Sample sample(long nanos, WaitInfo... waits) {
        return new Sample(nanos, 0, 0, 0, 0, 0, 0, 0, 0, List.of(waits));
    }
}
