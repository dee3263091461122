package io.gangway.io;

import io.gangway.io.posix.LinuxHints;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Page-cache hints where jnr-posix and Linux are present, and nothing elsewhere. Thread-safe. */
final class CacheHints {
    // Set when the class is first used: loading the native library takes about half a second.
    private static final @Nullable LinuxHints LINUX = load();

    private CacheHints() {}

    static boolean available() {
        return LINUX != null;
    }

    static void startWriteback(Path file, long position, long length) {
        if (LINUX != null) {
            LINUX.startWriteback(file, position, length);
        }
    }

    static void drop(Path file, long position, long length) {
        if (LINUX != null) {
            LINUX.drop(file, position, length);
        }
    }

    private static @Nullable LinuxHints load() {
        try {
            return SystemDisk.LINUX ? new LinuxHints() : null;
        } catch (LinkageError | RuntimeException e) {
            System.getLogger(CacheHints.class.getName()).log(Level.DEBUG, "No page-cache hints: {0}", e.toString());
            return null;
        }
    }
}
