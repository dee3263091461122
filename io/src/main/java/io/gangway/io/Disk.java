package io.gangway.io;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * Every operation on directories that Gangway makes. Thread-safe, and deaf to interrupts.
 *
 * <p>A creation, rename or deletion may be undone by a crash until {@link #syncDirectory} returns.
 */
public interface Disk {
    /** The unit of every write. A crash may ruin a block that was being changed, but never its neighbours. */
    int BLOCK_BYTES = 4096;

    /** How a file is opened. */
    enum Mode {
        /** An existing file, for reading. */
        READ,
        /** An existing file, for reading and writing. */
        WRITE,
        /** As {@code WRITE}, creating the file if it is absent. */
        CREATE,
        /** As {@code WRITE}, with each write durable on return. */
        DSYNC,
        /** As {@code DSYNC}, past the page cache; buffers, positions and lengths must be aligned. */
        DIRECT
    }

    /** Opens a file, or throws {@link NoSuchFileException}. */
    DiskFile open(Path file, Mode mode) throws IOException;

    /** Returns the sorted names in a directory, or throws {@link NoSuchFileException}. */
    List<String> list(Path directory) throws IOException;

    /**
     * Says whether a path exists. The answer is also false when that is unknown, so never destroy data because of it.
     */
    boolean exists(Path path);

    /** Returns the absolute name of something that exists, with no symbolic link in it. */
    Path realPath(Path path) throws IOException;

    /** Creates one directory, whose parent exists, unless it is there already. */
    void createDirectory(Path directory) throws IOException;

    /** Renames a file atomically, replacing any file of the new name. */
    void rename(Path from, Path to) throws IOException;

    /** Deletes a file if it exists. */
    void delete(Path file) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /**
     * Finds out which directory a path means now, and holds on to that one. It is not yet locked.
     *
     * @param model a file whose owner new files are given, if it exists. If it lies elsewhere, this directory is for a
     *     copy, whose files are no more open than the model is.
     * @param create whether to create the directory and its missing parents, durably
     */
    Home enter(Path directory, Path model, boolean create) throws IOException;

    /** Returns the alignment that {@link Mode#DIRECT} needs in a directory. */
    int directAlignment(Path directory) throws IOException;

    /** Returns the free space of a directory's disk, or a huge number if that is unknown. */
    default long usableBytes(Path directory) {
        return Long.MAX_VALUE / 4;
    }

    /** Says whether the page-cache hints of {@link DiskFile} do anything. */
    boolean hasCacheHints();

    /** Returns the sorted names that keep a directory from counting as empty; none if it is known to be absent. */
    default List<String> listContent(Path directory) throws IOException {
        try {
            return list(directory).stream().filter(name -> !isIgnored(name)).toList();
        } catch (NoSuchFileException absent) {
            return List.of();
        }
    }

    /** As {@link #realPath}, for a path whose last parts need not exist yet. */
    default Path resolve(Path path) throws IOException {
        Path absolute = path.toAbsolutePath();
        Path existing = absolute;
        while (!exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        return realPath(existing).resolve(existing.relativize(absolute)).normalize();
    }

    /** Says whether a name is one that a directory may hold and still count as empty. */
    static boolean isIgnored(String name) {
        return name.startsWith(".") || name.equals("lost+found") || DirectoryLock.FILES.contains(name);
    }
}
