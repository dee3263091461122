package io.gangway.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The system's disk, confined to the {@link Folder}s of one directory and of its subdirectories. Thread-safe. */
final class HomeDisk implements Disk, Closeable {
    private static final Disk SYSTEM = SystemDisk.INSTANCE;

    /** Work in one folder. */
    private interface Work {
        void run(Folder folder) throws IOException;
    }

    private final SystemDisk system;
    private final Path home;
    private final Path model;
    private final Failure failure;
    private final Map<Path, Folder> folders = new ConcurrentHashMap<>();

    HomeDisk(SystemDisk system, Path home, Path model, Failure failure) throws IOException {
        this.system = system;
        this.home = home;
        this.model = model;
        this.failure = failure;
        folders.put(home, new Folder(home));
    }

    Folder top() {
        return Objects.requireNonNull(folders.get(home));
    }

    /** Throws {@link DirectoryLostException} if a directory, or a file that was opened, has been taken away. */
    void checkFiles() throws IOException {
        top().check();
        for (Folder folder : folders.values()) {
            folder.checkFiles();
        }
    }

    @Override
    public DiskFile open(Path file, Mode mode) throws IOException {
        if (mode == Mode.CREATE) {
            create(file);
        }
        in(parentOf(file), Folder::check);
        DiskFile opened = system.open(file, mode == Mode.CREATE ? Mode.WRITE : mode);
        try {
            // The file was opened by its path, so it is the right one only if the directory is still in place.
            in(parentOf(file), folder -> {
                folder.check();
                if (!file.toString().endsWith(".tmp")) {
                    folder.watch(file);
                }
            });
            return opened;
        } catch (IOException e) {
            opened.close();
            throw e;
        }
    }

    void create(Path file) throws IOException {
        in(parentOf(file), folder -> folder.create(file, Access.in(home, model)));
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        if (directory.startsWith(home)) {
            in(home, Folder::check);
        }
        return SYSTEM.list(directory);
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        in(parentOf(directory), Folder::check);
        Access.in(home, model).createDirectory(directory);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        in(parentOf(from), folder -> folder.rename(from, to));
    }

    @Override
    public void delete(Path file) throws IOException {
        in(parentOf(file), folder -> folder.delete(file));
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        in(directory, system.syncs() ? Folder::sync : Folder::check);
    }

    private void in(Path directory, Work work) throws IOException {
        try {
            work.run(folderAt(directory));
        } catch (DirectoryLostException e) {
            failure.set(e);
            throw e;
        }
    }

    private Folder folderAt(Path directory) throws IOException {
        Folder known = folders.get(directory);
        if (known != null) {
            return known;
        }
        if (!directory.startsWith(home)) {
            throw new IllegalArgumentException(Text.quote(directory) + " lies outside " + Text.quote(home));
        }
        Folder found = new Folder(directory);
        try {
            top().check();
            return folders.computeIfAbsent(directory, absent -> found);
        } finally {
            if (folders.get(directory) != found) {
                found.close();
            }
        }
    }

    private static Path parentOf(Path file) {
        return Objects.requireNonNull(file.getParent());
    }

    @Override
    public boolean exists(Path path) {
        return SYSTEM.exists(path);
    }

    @Override
    public Path realPath(Path path) throws IOException {
        return SYSTEM.realPath(path);
    }

    @Override
    public Home enter(Path directory, Path otherModel, boolean create) throws IOException {
        return SYSTEM.enter(directory, otherModel, create);
    }

    @Override
    public int directAlignment(Path directory) throws IOException {
        return SYSTEM.directAlignment(directory);
    }

    @Override
    public long usableBytes(Path directory) {
        return SYSTEM.usableBytes(directory);
    }

    @Override
    public boolean hasCacheHints() {
        return SYSTEM.hasCacheHints();
    }

    @Override
    public void close() throws IOException {
        try (Resources open = new Resources()) {
            folders.values().forEach(open::add);
        }
    }
}
