package io.gangway.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.io.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link MixedWork} in a heap of 64 MiB, in which any {@link OutOfMemoryError} ends the JVM. */
class MixedWorkTest {
    private record Version(long number, long rows) {}

    private final Map<String, Version> acknowledged = new HashMap<>();
    private int refusals;

    @TempDir
    Path directory;

    @Test
    void nothingRunsOutOfMemoryAndEveryStoreReopensAfterAKill() throws IOException {
        killRepeatedly("G1", 2);
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"G1", "Serial", "Parallel"})
    void overManyKills(String collector) throws IOException {
        killRepeatedly(collector, Integer.getInteger("kills", 100));
    }

    private void killRepeatedly(String collector, int kills) throws IOException {
        List<String> flags = List.of("-Xmx64m", "-XX:+Use" + collector + "GC", "-XX:+ExitOnOutOfMemoryError");
        long first = Long.getLong("seed", 1);
        for (long seed = first; seed < first + kills; seed++) {
            System.out.println("Seed " + seed + " with " + collector + ", after " + refusals + " refusals");
            try (ChildJvm child = new ChildJvm(flags, MixedWork.class, directory, seed)) {
                for (int left = 40 + new SplittableRandom(seed).nextInt(40); left > 0 || refusals == 0; left--) {
                    acknowledge(child.readLine());
                }
                child.kill();
                for (String line = child.readLine(); line != null; line = child.readLine()) {
                    acknowledge(line);
                }
            }
            audit(flags);
        }
    }

    private void acknowledge(String line) {
        assertThat(line).matches("\\d/\\d \\d+ \\d+ (whole|refused)");
        acknowledged.put(line.split(" ")[0], versionIn(line));
        refusals += line.endsWith("refused") ? 1 : 0;
    }

    private void audit(List<String> flags) throws IOException {
        Map<String, Version> found = new HashMap<>();
        try (ChildJvm child = new ChildJvm(flags, MixedWork.class, directory)) {
            for (String line = child.readLine(); line != null; line = child.readLine()) {
                assertThat(line).endsWith("found");
                found.put(line.split(" ")[0], versionIn(line));
            }
        }
        acknowledged.forEach((table, version) -> assertThat(found.get(table))
                .as("%s, acknowledged as %s", table, version)
                .matches(stored -> stored.equals(version) || stored.number > version.number));
    }

    private static Version versionIn(String line) {
        String[] fields = line.split(" ");
        return new Version(Long.parseLong(fields[1]), Long.parseLong(fields[2]));
    }
}
