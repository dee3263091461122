package io.gangway.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** Writes the fixtures of the current format version. CONTRIBUTING.md has the command. */
final class Generator {
    private Generator() {}

    /** Takes {@code true} if it may replace the fixtures that the version has. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        // A store records the path of its archive, so the work is done outside the checkout.
        Path work = Files.createTempDirectory("gangway");
        try {
            Path destination = Fixture.directoryOf(Fixture.currentVersion(work.resolve("probe")));
            if (Files.exists(destination) && !Boolean.parseBoolean(arguments[0])) {
                throw new IllegalStateException(destination + " exists. If no release has written this version yet,"
                        + " pass -Dfixtures.replace=true");
            }
            writeAll(work, destination);
            System.out.println("Wrote " + destination.toAbsolutePath());
        } finally {
            Archives.delete(work);
        }
    }

    private static void writeAll(Path work, Path destination) throws IOException, InterruptedException {
        Instant began = Instant.now();
        for (Fixture.Kind kind : Fixture.Kind.values()) {
            write(kind, work.resolve(kind.name()));
        }
        Files.createDirectories(destination);
        Files.writeString(destination.resolve(Fixture.TIMES), began + "\n" + Instant.now() + "\n");
        for (Fixture.Kind kind : Fixture.Kind.values()) {
            Archives.pack(work.resolve(kind.name()), destination.resolve(kind.fileName()));
        }
    }

    private static void write(Fixture.Kind kind, Path directory) throws IOException, InterruptedException {
        Process writer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-classpath",
                        System.getProperty("java.class.path"),
                        Writer.class.getName(),
                        kind.name(),
                        directory.toString())
                .inheritIO()
                .start();
        if (writer.waitFor() != 0) {
            throw new IOException("The writer of " + kind.fileName() + " failed");
        }
    }
}
