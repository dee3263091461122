package io.gangway.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.testing.Quiet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the names that scripts, dashboards and configuration files rely on, and that japicmp cannot see. Each file in
 * {@code names} lists those that one release added.
 */
@ExtendWith(Quiet.class)
class NamesTest {
    private static final Set<String> OFFERED = new TreeSet<>();

    @BeforeAll
    static void askTheProduct(@TempDir Path home) throws Exception {
        OFFERED.addAll(ToolNames.collect(home));
        OFFERED.addAll(MonitoringNames.collect(home));
        OFFERED.addAll(PropertyNames.collect());
    }

    static List<Path> lists() throws IOException {
        return Archives.filesIn(Path.of("names"));
    }

    @ParameterizedTest
    @MethodSource("lists")
    void everyListedNameIsStillOffered(Path list) throws IOException {
        assertThat(namesIn(list).stream().filter(name -> !OFFERED.contains(name)))
                .as("names in %s that are gone; bring back any that was released", list)
                .isEmpty();
    }

    @Test
    void everyOfferedNameIsListed() throws IOException {
        Set<String> unlisted = new TreeSet<>(OFFERED);
        for (Path list : lists()) {
            namesIn(list).forEach(unlisted::remove);
        }
        assertThat(unlisted)
                .withFailMessage(
                        "If these names are to stay for good, add them to the coming release's list:%n%s",
                        String.join("\n", unlisted))
                .isEmpty();
    }

    private static List<String> namesIn(Path list) throws IOException {
        return Files.readAllLines(list).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
    }
}
