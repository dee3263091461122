package io.gangway.cli.cleanup;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Remembers what a directory held before a store was made in it, and at close deletes the store. One thread, but a
 * shutdown hook may close it.
 */
public final class NewFiles implements Closeable {
    private final Path directory;
    private final List<Path> before;
    private final List<Path> absentDirectories = new ArrayList<>();
    private volatile boolean kept;

    private NewFiles(Path directory, List<Path> before) {
        this.directory = directory;
        this.before = before;
    }

    public static NewFiles from(Path directory) throws IOException {
        NewFiles files = new NewFiles(directory, list(directory));
        for (Path path = directory.toAbsolutePath(); path != null && Files.notExists(path); path = path.getParent()) {
            files.absentDirectories.add(path);
        }
        return files;
    }

    public void keep() {
        kept = true;
    }

    @Override
    public void close() throws IOException {
        if (kept) {
            return;
        }
        for (Path path : list(directory)) {
            if (!before.contains(path)) {
                // A store is only two levels deep.
                for (Path child : list(path)) {
                    Files.delete(child);
                }
                Files.delete(path);
            }
        }
        for (Path path : absentDirectories) {
            if (list(path).isEmpty()) {
                Files.deleteIfExists(path);
            }
        }
    }

    private static List<Path> list(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.list(directory)) {
            return paths.toList();
        }
    }
}
