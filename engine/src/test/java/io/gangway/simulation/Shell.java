package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** Runs the programs that make real faults. */
public final class Shell {
    private Shell() {}

    /** Runs a program, which must succeed, and returns what it printed. */
    public static String run(Object... command) throws IOException {
        List<String> words = Arrays.stream(command).map(String::valueOf).toList();
        Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        assertThat(process.onExit().join().exitValue())
                .as("%s: %s", words, output)
                .isZero();
        return output;
    }
}
