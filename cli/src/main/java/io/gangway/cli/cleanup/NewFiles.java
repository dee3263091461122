package io.gangway.cli.cleanup;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store that a command has made, which is deleted at close unless it is kept. One thread, but a shutdown hook may
 * close it. Only the store's own files go, and only from the very directory that was opened.
 */
public final class NewFiles implements Closeable {
    private static final Pattern OWN = Pattern.compile("root|lock|lock\\.guard|log|pages-\\d{6}");

    private record Opened(Path path, @Nullable Object identity) {}

    private final Path directory;
    private final List<Path> before;
    private final List<Path> absentDirectories = new ArrayList<>();
    private volatile @Nullable Opened opened;

    private NewFiles(Path directory, List<Path> before) {
        this.directory = directory;
        this.before = before;
    }

    /** Remembers what a directory holds before a store is made in it. */
    public static NewFiles from(Path directory) throws IOException {
        NewFiles files = new NewFiles(
                directory, list(directory).stream().map(Path::getFileName).toList());
        for (Path path = directory.toAbsolutePath(); path != null && Files.notExists(path); path = path.getParent()) {
            files.absentDirectories.add(path);
        }
        return files;
    }

    /** Notes that the store was made. Until then nothing is deleted, since the files might be another process's. */
    public void made() throws IOException {
        Path real = directory.toRealPath();
        opened = new Opened(real, identityOf(real));
    }

    public void keep() {
        opened = null;
    }

    @Override
    public void close() throws IOException {
        Opened store = opened;
        if (store == null
                || !Files.isDirectory(store.path)
                || !Objects.equals(store.identity, identityOf(store.path))) {
            return;
        }
        for (Path path : list(store.path)) {
            if (!before.contains(path.getFileName())
                    && OWN.matcher(path.getFileName().toString()).matches()) {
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

    private static @Nullable Object identityOf(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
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
