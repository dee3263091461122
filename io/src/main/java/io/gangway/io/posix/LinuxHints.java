package io.gangway.io.posix;

import java.nio.file.Path;
import java.util.function.IntConsumer;
import jnr.constants.platform.OpenFlags;
import jnr.constants.platform.PosixFadvise;
import jnr.ffi.LibraryLoader;
import jnr.posix.Linux;
import jnr.posix.POSIXFactory;

/**
 * {@code sync_file_range} and {@code posix_fadvise}. Thread-safe.
 *
 * <p>The JDK does not give out descriptors, so each hint opens its own; both calls act on the file, whoever wrote it.
 * Results are ignored: a writeback that fails is still reported by the writer's own sync.
 */
public final class LinuxHints {
    private static final int SYNC_FILE_RANGE_WRITE = 2;

    private final Linux posix = (Linux) POSIXFactory.getNativePOSIX();
    private final LibC libc = LibraryLoader.create(LibC.class)
            .map("syncFileRange", "sync_file_range")
            .failImmediately()
            .load("c");

    /** The one call that jnr-posix lacks. */
    public interface LibC {
        int syncFileRange(int descriptor, long position, long length, int flags);
    }

    public void startWriteback(Path file, long position, long length) {
        with(file, descriptor -> libc.syncFileRange(descriptor, position, length, SYNC_FILE_RANGE_WRITE));
    }

    public void drop(Path file, long position, long length) {
        with(file, descriptor -> posix.posix_fadvise(descriptor, position, length, PosixFadvise.POSIX_FADV_DONTNEED));
    }

    private void with(Path file, IntConsumer hint) {
        int descriptor = posix.open(file.toAbsolutePath().toString(), OpenFlags.O_RDONLY.intValue(), 0);
        if (descriptor >= 0) {
            try {
                hint.accept(descriptor);
            } finally {
                posix.close(descriptor);
            }
        }
    }
}
