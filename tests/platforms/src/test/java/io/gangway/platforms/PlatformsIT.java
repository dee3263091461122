package io.gangway.platforms;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.console.ConsoleLauncher;

/** Run with {@code -Pplatforms}. Each run leaves its output in {@code target}. */
class PlatformsIT {
    private static final Path TARGET = Path.of("target").toAbsolutePath();
    private static final Path TOOLS =
            Path.of(System.getProperty("tools", "target/tools")).toAbsolutePath();
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final List<String> CORE = List.of("io", "wal", "checkpoint", "engine", "twophase");

    /** What the manual says that a runtime needs. */
    private static final String MODULES = "java.logging,java.management,java.transaction.xa";

    @TempDir
    Path directory;

    @BeforeAll
    static void install() throws Exception {
        run("install", List.of("./install", TOOLS.toString()));
    }

    private static List<Path> classPath() {
        Stream<Path> tests = CORE.stream()
                .map(module -> TARGET.resolve("../../../" + module + "/target/test-classes")
                        .normalize());
        return Stream.concat(
                        tests,
                        Stream.of(System.getProperty("java.class.path").split(":"))
                                .map(Path::of))
                .toList();
    }

    private static String run(String name, List<String> command) throws Exception {
        Path log = Files.createDirectories(TARGET).resolve(name + ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment()
                .putAll(Map.of(
                        "LC_ALL",
                        "C.UTF-8",
                        "WINEDEBUG",
                        "-all",
                        "WINEPREFIX",
                        TOOLS.resolve("wine").toString()));
        Process process = builder.start();
        try {
            assertThat(process.waitFor(40, TimeUnit.MINUTES) && process.exitValue() == 0)
                    .as("whether the run in %s passed", log)
                    .isTrue();
            return Files.readString(log, StandardCharsets.ISO_8859_1);
        } finally {
            process.destroyForcibly();
        }
    }

    private static String onLinux(String name, List<String> java, List<String> arguments) throws Exception {
        String classPath = classPath().stream().map(Path::toString).collect(Collectors.joining(":"));
        return run(
                name,
                Stream.of(java, List.of("-cp", classPath), arguments)
                        .flatMap(List::stream)
                        .toList());
    }

    private static String onWindows(String name, List<String> arguments) throws Exception {
        String classPath = classPath().stream().map(path -> "Z:" + path).collect(Collectors.joining(";"));
        List<String> java = List.of(
                "wine", TOOLS.resolve("windows/Library/lib/jvm/bin/java.exe").toString(), "-cp", classPath);
        return run(name, Stream.concat(java.stream(), arguments.stream()).toList());
    }

    /** Returns the arguments that run a module's tests, as its own build would. */
    private static List<String> testsOf(String module, String drive) {
        return List.of(
                "-XX:+UseParallelGC",
                "-Djava.util.logging.config.file=../../config/test-logging.properties",
                ConsoleLauncher.class.getName(),
                "execute",
                "--scan-class-path=" + drive + classPath().get(CORE.indexOf(module)),
                "--exclude-tag=long | real-faults | fuzz | soak | large",
                "--fail-if-no-tests",
                "--details=summary");
    }

    private List<String> workout(String drive) {
        return List.of(Workout.class.getName(), drive + directory);
    }

    @ParameterizedTest
    @FieldSource("CORE")
    void theCoresTestsPassOnWindows(String module) throws Exception {
        assertThat(onWindows("windows-" + module, testsOf(module, "Z:"))).contains(" 0 tests failed");
    }

    @Test
    void onWindowsTheFallbackFromDirectIsReported() throws Exception {
        assertThat(onWindows("windows", workout("Z:"))).contains("Sound on Windows", "O_DIRECT does not work");
    }

    @Test
    void aWorkoutPassesOnArm() throws Exception {
        Path root = TOOLS.resolve("arm");
        List<String> java = List.of(
                "qemu-aarch64-static",
                "-L",
                root.toString(),
                root.resolve("usr/lib/jvm/java-17-openjdk-arm64/bin/java").toString());

        assertThat(onLinux("arm", java, workout(""))).contains("Sound on Linux aarch64");
    }

    @Test
    void aWorkoutPassesOnARuntimeWithOnlyTheModulesThatTheManualNames() throws Exception {
        Path runtime = directory.resolve("runtime");
        run(
                "jlink",
                List.of(JDK.resolve("bin/jlink").toString(), "--add-modules", MODULES, "--output", runtime.toString()));

        assertThat(onLinux("trimmed", List.of(runtime.resolve("bin/java").toString()), workout("")))
                .contains("Sound on Linux");
        assertThat(Files.readString(Path.of("../../README.md"))).contains(MODULES.split(","));
    }

    @ParameterizedTest
    @ValueSource(strings = {"io", "wal", "engine"})
    void theTestsOfWhatUsesBuffersPassOnNetty41(String module) throws Exception {
        assertThat(classPath()).anyMatch(path -> path.toString().contains("netty-buffer-4.1."));

        assertThat(onLinux("netty-" + module, List.of(JDK.resolve("bin/java").toString()), testsOf(module, "")))
                .contains(" 0 tests failed");
    }
}
