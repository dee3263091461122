package io.gangway.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** Writes the fixtures of the current format version. CONTRIBUTING.md has the command. */
final class Generator {
    private Generator() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path work = Files.createTempDirectory(Path.of("target"), "fixtures");
        Path destination = Fixture.directoryOf(Fixture.currentVersion(work.resolve("probe")));
        if (Files.exists(destination)) {
            System.err.println(destination + " exists. Fixtures stand for users' files, and are never written again.");
            System.exit(1);
        }

        Path archives = Files.createDirectory(work.resolve("archives"));
        Instant began = Instant.now();
        for (Fixture.Kind kind : Fixture.Kind.values()) {
            Path directory = work.resolve(kind.name());
            write(kind, directory);
            Archives.pack(directory, archives.resolve(kind.fileName()));
        }
        Files.writeString(archives.resolve(Fixture.TIMES), began + "\n" + Instant.now() + "\n");
        Files.createDirectories(destination.getParent());
        Files.move(archives, destination);
        System.out.println("Wrote " + destination.toAbsolutePath());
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
