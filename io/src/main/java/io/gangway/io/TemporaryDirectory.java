package io.gangway.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A private directory whose content need not outlive the process. Thread-safe. */
public final class TemporaryDirectory {
    /**
     * The system's environment, with a disk that never syncs. Another directory that is entered through a temporary
     * {@link Home}, such as a backup's, is synced as usual.
     */
    public static final Environment ENVIRONMENT =
            new Environment(SystemDisk.UNSYNCED, Clock.SYSTEM, true, Environment.SYSTEM.memory());

    private static final Logger LOG = System.getLogger(TemporaryDirectory.class.getName());

    private final Path path;

    /** Only the first call deletes, since the name may later be somebody else's. */
    @GuardedBy("this")
    private boolean deleted;

    private TemporaryDirectory(Path path) {
        this.path = path;
    }

    public static TemporaryDirectory create() throws IOException {
        try {
            return new TemporaryDirectory(Files.createTempDirectory("gangway-"));
        } catch (IOException e) {
            throw FileErrors.needingSpace(
                    "create a directory in", Path.of(System.getProperty("java.io.tmpdir")), e, false);
        }
    }

    public Path path() {
        return path;
    }

    /** Deletes the directory with all that it holds, following no link, or else logs a warning. */
    public synchronized void delete() {
        if (deleted) {
            return;
        }
        deleted = true;
        try (Stream<Path> tree = Files.walk(path)) {
            for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.log(Level.WARNING, "{0} could not be deleted: {1}", Text.quote(path), Text.quote(e));
        }
    }
}
