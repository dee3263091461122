package io.gangway.engine.archive;

import io.gangway.StoreException;
import io.gangway.io.Disk;
import io.gangway.io.Text;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An archive's files at one moment. Immutable. Looking takes no lock, since a writer only adds to them.
 *
 * <pre>
 * 00000000000000000001.archive ...  each named by the LSN of its first record
 * end                               the {@link EndMark}
 * next.tmp                          a file that is being begun
 * lock, lock.guard                  empty
 * </pre>
 */
public final class ArchiveFiles {
    static final String TEMPORARY = "next.tmp";

    private static final Pattern NAME = Pattern.compile("0[0-8]\\d{18}\\.archive");

    /**
     * How often to look for a usable mark. One that is read while it is written, or just before a new file appears, is
     * useless.
     */
    private static final int ATTEMPTS = 3;

    private final Disk disk;
    private final Path directory;
    private final List<Long> firstLsns;
    private final @Nullable String stranger;
    private final @Nullable EndMark mark;

    private ArchiveFiles(Disk disk, Path directory) throws IOException {
        this.disk = disk;
        this.directory = directory;
        // The mark comes first, so that the listing has the file which it names.
        EndMark found = disk.exists(directory.resolve(EndMark.NAME)) ? EndMark.read(disk, directory) : null;
        List<String> names = disk.listContent(directory);
        firstLsns = names.stream()
                .filter(NAME.asMatchPredicate())
                .map(name -> Long.valueOf(name.substring(0, name.indexOf('.'))))
                .toList();
        stranger = names.stream()
                .filter(name -> !name.equals(EndMark.NAME) && !name.equals(TEMPORARY))
                .findFirst()
                .orElse(null);
        mark = found == null || isEmpty() || found.firstLsn() < firstLsn(count() - 1) ? null : found;
    }

    /** Looks at a directory, which may be empty or absent. */
    static ArchiveFiles in(Disk disk, Path directory) throws IOException {
        ArchiveFiles files = new ArchiveFiles(disk, directory);
        for (int attempt = 1; attempt < ATTEMPTS && files.mark == null && !files.isEmpty(); attempt++) {
            files = new ArchiveFiles(disk, directory);
        }
        return files;
    }

    /** Looks at a directory that must hold an archive. */
    public static ArchiveFiles of(Disk disk, Path directory) throws IOException {
        try {
            ArchiveFiles files = in(disk, directory);
            if (!files.isEmpty()) {
                return files;
            }
        } catch (NotDirectoryException e) {
            // It is refused below.
        }
        throw new StoreException(Text.quote(directory) + " holds no archive; check the path");
    }

    /** Says whether a directory is known to hold an archive. */
    public static boolean exist(Disk disk, Path directory) {
        try {
            return disk.listContent(directory).stream().anyMatch(NAME.asMatchPredicate());
        } catch (IOException e) {
            return false;
        }
    }

    static Path pathOf(Path directory, long firstLsn) {
        return directory.resolve(String.format(Locale.ROOT, "%020d.archive", firstLsn));
    }

    public Path directory() {
        return directory;
    }

    boolean isEmpty() {
        return firstLsns.isEmpty();
    }

    /** Throws if the directory holds other files and no archive, since an archive must not be begun among them. */
    void checkIsOwn() {
        if (isEmpty() && stranger != null) {
            throw refusal("holds " + Text.quote(stranger) + "; an archive needs a directory of its own");
        }
    }

    public int count() {
        return firstLsns.size();
    }

    public long firstLsn(int index) {
        return firstLsns.get(index);
    }

    public Path path(int index) {
        return pathOf(directory, firstLsn(index));
    }

    /** Returns the last file that begins at or before a record, or else the first. */
    public int indexOf(long lsn) {
        int found = Collections.binarySearch(firstLsns, lsn);
        return found >= 0 ? found : Math.max(0, -found - 2);
    }

    /** Returns the mark of a file, if it is the last and has one. */
    @Nullable
    EndMark markOf(int index) {
        return mark != null && mark.firstLsn() == firstLsn(index) ? mark : null;
    }

    /** Says whether the archive once had a later file than its last. */
    boolean lacksLastFile() {
        return mark != null && markOf(count() - 1) == null;
    }

    /** Says whether a file may end within a record, as it does when it was copied while it grew. */
    boolean mayBeTorn(int index) {
        return mark == null && index == count() - 1;
    }

    FileInput open(int index) throws IOException {
        try {
            return new FileInput(disk, path(index), markOf(index));
        } catch (NoSuchFileException e) {
            throw refusal("has lost " + Text.quote(path(index)) + " while it was being read; was it pruned?");
        }
    }

    public FileHeader header(int index) throws IOException {
        try (FileInput in = open(index)) {
            return FileHeader.read(in);
        }
    }

    public long size(int index) throws IOException {
        try (FileInput in = open(index)) {
            return in.remaining();
        }
    }

    /** Returns the exception for an archive that is sound, but not the one that is needed. */
    public StoreException refusal(String problem) {
        return refusal(directory, problem);
    }

    static StoreException refusal(Path directory, String problem) {
        return new StoreException("The archive " + Text.quote(directory) + " " + problem);
    }
}
