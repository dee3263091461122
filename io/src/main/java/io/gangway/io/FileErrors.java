package io.gangway.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;

/** Words the system's errors so that each names its path and its operation, and recognises a full disk. */
final class FileErrors {
    private static final List<String> NO_SPACE =
            List.of("No space left", "quota exceeded", "not enough space", "File too large");

    private static final List<String> OTHER_CAUSES = List.of("Input/output", "Read-only", "Too many open files");

    /** XFS refuses to create or grow a file while it still reports some free blocks. */
    private static final long NEARLY_FULL_BYTES = 4 << 20;

    private FileErrors() {}

    /** Returns a failure with its path and operation. The types that callers tell apart are kept. */
    static IOException named(String operation, Path path, IOException failure) {
        String file = path.toString();
        String reason = "cannot " + operation;
        IOException named;
        if (failure instanceof NoSuchFileException) {
            named = new NoSuchFileException(file, null, reason + ": no such file or directory");
        } else if (failure instanceof AccessDeniedException) {
            named = new AccessDeniedException(file, null, reason + ": permission denied");
        } else if (failure instanceof FileAlreadyExistsException) {
            named = new FileAlreadyExistsException(file, null, reason + ": a file of that name exists");
        } else if (failure instanceof NotDirectoryException || failure instanceof DirectoryLostException) {
            return failure;
        } else {
            named = new FileSystemException(file, null, reason + ": " + reasonOf(failure));
        }
        named.initCause(failure);
        return named;
    }

    /**
     * As {@link #named}, for an operation that needs space. The JDK gives no error number, and the message may be in
     * any language, so the circumstances decide where the message does not.
     *
     * @param growsFile whether it wrote past the end of a file, where a quota or a limit on sizes is the likely cause
     */
    static IOException needingSpace(String operation, Path path, IOException failure, boolean growsFile) {
        IOException named = named(operation, path, failure);
        String reason = reasonOf(failure);
        boolean unexplained = named.getClass() == FileSystemException.class
                && OTHER_CAUSES.stream().noneMatch(reason::contains);
        boolean full =
                NO_SPACE.stream().anyMatch(reason::contains) || (unexplained && (growsFile || isNearlyFull(path)));
        return full ? new NoSpaceException(path, operation, reason, failure) : named;
    }

    private static boolean isNearlyFull(Path path) {
        Path parent = path.toAbsolutePath().getParent();
        return parent != null
                && parent.toFile().getTotalSpace() > 0
                && parent.toFile().getUsableSpace() < NEARLY_FULL_BYTES;
    }

    private static String reasonOf(IOException failure) {
        String reason = failure instanceof FileSystemException e ? e.getReason() : failure.getMessage();
        return reason == null ? failure.getClass().getSimpleName() : reason;
    }
}
