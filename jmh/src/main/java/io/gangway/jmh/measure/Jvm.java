package io.gangway.jmh.measure;

import io.gangway.jmh.benchmarks.Defaults;
import io.gangway.jmh.data.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The JVM and the disk that a trial runs on. */
public final class Jvm {
    @Option(
            names = "--disk",
            paramLabel = "MICROS",
            description = "Run under tools/slow-disk with this flush time; 0 only counts flushes, -1 is the real disk.")
    public long flushMicros = -1;

    @Option(names = "--mbps", description = "The simulated disk's bandwidth in MB/s; 0 is unlimited.")
    public int megabytesPerSecond;

    @Option(names = "--iops", description = "The simulated disk's write requests a second; 0 is unlimited.")
    public int requestsPerSecond;

    @Option(names = "--heap", description = "The largest heap of a trial.")
    public String heap = "2g";

    @Option(names = "--jdk", description = "The JDK that runs the trials.")
    private Path jdk = Path.of(System.getProperty("java.home"));

    @Option(names = "--jvm-arg", description = "A flag for the trials' JVMs, such as -XX:StartFlightRecording.")
    List<String> flags = new ArrayList<>();

    /** Makes the default a typical cloud volume: a 1 ms flush, 125 MB/s and 3,000 requests a second. */
    public void defaultToCloudDisk() {
        flushMicros = 1000;
        megabytesPerSecond = 125;
        requestsPerSecond = 3000;
    }

    /** Returns a program that stands for {@code java}. JMH takes no command prefix, so this may be a script. */
    Path executable(Workspace workspace) throws IOException {
        Path java = jdk.resolve("bin/java");
        if (!Files.isExecutable(java)) {
            throw new IllegalArgumentException("--jdk: " + java + " is not a program");
        }
        if (flushMicros < 0) {
            return java;
        }
        Path slowDisk = Workspace.CODE.resolveSibling("../../tools/slow-disk").normalize();
        Path script = Files.createDirectories(workspace.root()).resolve("java-on-slow-disk");
        Files.writeString(
                script,
                "#!/bin/sh\nSLOW_DISK_MBPS=" + megabytesPerSecond + " SLOW_DISK_IOPS=" + requestsPerSecond + " exec "
                        + quote(slowDisk) + " " + flushMicros + " " + quote(java) + " \"$@\"\n");
        return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }

    private static String quote(Path path) {
        return "'" + path.toString().replace("'", "'\\''") + "'";
    }

    List<String> flags(Workspace workspace) {
        List<String> all = new ArrayList<>(List.of(
                "-Xmx" + heap,
                Defaults.OPEN_NIO,
                Defaults.OPEN_CHANNELS,
                "-D" + Workspace.PROPERTY + "=" + workspace.root()));
        all.addAll(flags);
        return all;
    }

    String describeDisk() {
        if (flushMicros <= 0) {
            return System.getenv("SLOW_DISK_STATE") == null ? "real disk" : "under slow-disk";
        }
        return "simulated disk of " + flushMicros + " us"
                + (megabytesPerSecond > 0 ? ", " + megabytesPerSecond + " MB/s" : "")
                + (requestsPerSecond > 0 ? ", " + requestsPerSecond + " requests/s" : "");
    }
}
