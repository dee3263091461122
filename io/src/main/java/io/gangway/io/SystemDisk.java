package io.gangway.io;

import io.gangway.io.Disk.Mode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The operating system's files. Immutable. */
public final class SystemDisk implements Disk {
    public static final Disk INSTANCE = new SystemDisk(true);

    static final SystemDisk UNSYNCED = new SystemDisk(false);

    static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

    static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

    private final boolean syncs;

    private SystemDisk(boolean syncs) {
        this.syncs = syncs;
    }

    boolean syncs() {
        return syncs;
    }

    @Override
    public DiskFile open(Path file, Mode mode) throws IOException {
        Set<OpenOption> options = new HashSet<>(Set.of(StandardOpenOption.READ));
        if (mode != Mode.READ) {
            options.add(StandardOpenOption.WRITE);
        }
        if (mode == Mode.CREATE) {
            options.add(StandardOpenOption.CREATE);
        }
        if (syncs && (mode == Mode.DSYNC || mode == Mode.DIRECT)) {
            options.add(StandardOpenOption.DSYNC);
        }
        if (syncs && mode == Mode.DIRECT) {
            options.add(directOption());
        }
        return new SystemFile(file, options, syncs);
    }

    /** Looks the option up by name, because its module may be absent and javac warns about it. */
    private static OpenOption directOption() throws IOException {
        if (!LINUX) {
            // On Windows and macOS, only a FileChannel makes the call that turns the cache off.
            throw new IOException("The JDK ignores it for this kind of file on " + System.getProperty("os.name"));
        }
        try {
            return (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
        } catch (ReflectiveOperationException e) {
            throw new IOException("This JVM has no O_DIRECT", e);
        }
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        } catch (UncheckedIOException e) {
            throw FileErrors.named("list", directory, Objects.requireNonNull(e.getCause()));
        } catch (IOException e) {
            // Not every system's error for a file is one that the JDK knows as such.
            throw Files.isRegularFile(directory)
                    ? new NotDirectoryException(directory.toString())
                    : FileErrors.named("list", directory, e);
        }
    }

    @Override
    public boolean exists(Path path) {
        return Files.exists(path);
    }

    @Override
    public Path realPath(Path path) throws IOException {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            throw FileErrors.named("resolve", path, e);
        }
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        Access.PRIVATE.createDirectory(directory);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        try {
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw FileErrors.needingSpace("rename a file to", to, e, false);
        }
    }

    @Override
    public void delete(Path file) throws IOException {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw FileErrors.named("delete", file, e);
        }
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        if (!WINDOWS) {
            try (DiskFile file = open(directory, Mode.READ)) {
                file.sync(true);
            }
        }
    }

    @Override
    public Home enter(Path directory, Path model, boolean create) throws IOException {
        return SystemHome.enter(this, directory, model, create);
    }

    @Override
    public int directAlignment(Path directory) throws IOException {
        try {
            return Math.toIntExact(Files.getFileStore(directory).getBlockSize());
        } catch (UnsupportedOperationException | ArithmeticException e) {
            throw new IOException("The file system does not tell its block size", e);
        }
    }

    @Override
    public long usableBytes(Path directory) {
        // Some file systems, such as ramfs, report zero for everything.
        return directory.toFile().getTotalSpace() == 0
                ? Disk.super.usableBytes(directory)
                : directory.toFile().getUsableSpace();
    }

    @Override
    public boolean hasCacheHints() {
        return CacheHints.available();
    }
}
