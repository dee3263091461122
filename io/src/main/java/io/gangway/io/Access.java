package io.gangway.io;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The owner and the permissions that new files in a directory get. Immutable.
 *
 * <p>A new file gets its directory's permissions, less the umask, and at least those that the directory shares with the
 * <em>model</em>, an existing file such as the store's root. So a tool that another user runs, under another umask,
 * leaves files that the owner can use. Where the system refuses a change of owner or permissions, the file stays as it
 * was created.
 *
 * @param allowed the most that a new directory may have
 * @param needed the permissions that a new directory gets whatever the umask
 * @param owned names the owner and the group, or is null to keep those of the process
 */
record Access(
        Set<PosixFilePermission> allowed,
        Set<PosixFilePermission> needed,
        @Nullable PosixFileAttributes owned) {
    private static final boolean POSIX =
            FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
    private static final Set<PosixFilePermission> OWNER = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> GROUP = PosixFilePermissions.fromString("---rwx---");
    private static final Set<PosixFilePermission> NO_EXECUTE = PosixFilePermissions.fromString("rw-rw-rw-");

    /** For the process's user alone. */
    static final Access PRIVATE = new Access(OWNER, Set.of(), null);

    /** Returns the access of a directory that is for the owner of a model file alone. */
    static Access privateLike(Path model) {
        return new Access(OWNER, Set.of(), attributesOfModel(model));
    }

    /** A damaged store may have lost its model file, and its directory then stands in. */
    private static @Nullable PosixFileAttributes attributesOfModel(Path model) {
        PosixFileAttributes file = attributesOf(model);
        return file != null
                ? file
                : attributesOf(Objects.requireNonNull(model.toAbsolutePath().getParent()));
    }

    /** Returns the access of new files in a directory. {@link Disk#enter} says what the model is. */
    static Access in(Path directory, Path model) {
        PosixFileAttributes folder = attributesOf(directory);
        if (folder == null) {
            return PRIVATE;
        }
        Set<PosixFilePermission> allowed = union(folder.permissions(), OWNER);
        Path source = Objects.requireNonNull(model.getParent());
        PosixFileAttributes file = source.equals(directory) ? attributesOf(model) : attributesOfModel(model);
        PosixFileAttributes original = attributesOf(source);
        if (file == null || original == null) {
            // A volume that is shared with one group, as container platforms mount them, stays writable by that group.
            boolean groups = allowed.contains(PosixFilePermission.GROUP_WRITE)
                    && !allowed.contains(PosixFilePermission.OTHERS_WRITE);
            return new Access(allowed, groups ? intersection(allowed, GROUP) : Set.of(), folder);
        }
        Set<PosixFilePermission> shared = intersection(searchable(file.permissions()), original.permissions());
        return source.equals(directory)
                ? new Access(allowed, shared, file)
                : new Access(union(intersection(allowed, shared), OWNER), Set.of(), file);
    }

    /** Adds the right to search for whoever may read, which is what a directory needs to match a file. */
    private static Set<PosixFilePermission> searchable(Set<PosixFilePermission> file) {
        return PosixFilePermissions.fromString(
                PosixFilePermissions.toString(file).replaceAll("r(.).", "r$1x"));
    }

    private static @Nullable PosixFileAttributes attributesOf(Path path) {
        try {
            return POSIX ? Files.readAttributes(path, PosixFileAttributes.class) : null;
        } catch (IOException absent) {
            return null;
        }
    }

    /** Creates a directory, unless it is there already. */
    void createDirectory(Path directory) throws IOException {
        try {
            Files.createDirectory(directory, attributes(allowed));
        } catch (IOException e) {
            if (Files.isDirectory(directory)) {
                return;
            }
            throw FileErrors.needingSpace("create", directory, e, false);
        }
        handOver(
                Files.getFileAttributeView(directory, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS), needed);
    }

    /** Returns what to create a file with, so that it is never more open than it will be. */
    FileAttribute<?>[] forNewFile() {
        return attributes(intersection(allowed, NO_EXECUTE));
    }

    /** Gives a file that was just created its owner, and the permissions that the umask took away. */
    void handOver(@Nullable PosixFileAttributeView file) {
        handOver(file, intersection(needed, NO_EXECUTE));
    }

    private void handOver(@Nullable PosixFileAttributeView file, Set<PosixFilePermission> least) {
        if (file == null || owned == null) {
            return;
        }
        try {
            PosixFileAttributes now = file.readAttributes();
            if (!now.permissions().containsAll(least)) {
                file.setPermissions(union(now.permissions(), least));
            }
            if (!now.group().equals(owned.group())) {
                file.setGroup(owned.group());
            }
            if (!now.owner().equals(owned.owner())) {
                file.setOwner(owned.owner());
            }
        } catch (IOException e) {
            System.getLogger(Access.class.getName()).log(Level.DEBUG, "Only root may give a file away", e);
        }
    }

    private static FileAttribute<?>[] attributes(Set<PosixFilePermission> permissions) {
        return POSIX
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(permissions)}
                : new FileAttribute<?>[0];
    }

    private static Set<PosixFilePermission> union(Set<PosixFilePermission> a, Set<PosixFilePermission> b) {
        return Stream.concat(a.stream(), b.stream()).collect(Collectors.toUnmodifiableSet());
    }

    private static Set<PosixFilePermission> intersection(Set<PosixFilePermission> a, Set<PosixFilePermission> b) {
        return a.stream().filter(b::contains).collect(Collectors.toUnmodifiableSet());
    }
}
