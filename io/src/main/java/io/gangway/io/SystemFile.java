package io.gangway.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A file of the operating system. Thread-safe.
 *
 * <p>An interrupt closes a {@code FileChannel} for every thread, and Gangway does I/O on its users' threads. An
 * {@link AsynchronousFileChannel} makes the same system calls and ignores interrupts; with an executor that runs each
 * task in place, it makes them on the calling thread.
 */
final class SystemFile implements DiskFile {
    private static final List<String> NO_SPACE =
            List.of("No space left", "quota exceeded", "not enough space", "File too large");

    /** Elsewhere a write under O_DSYNC may stop in the drive's cache, which only {@code force} empties. */
    private static final boolean DSYNC_IS_DURABLE = "Linux".equals(System.getProperty("os.name"));

    private final Path path;
    private final boolean syncsEachWrite;
    private final AsynchronousFileChannel channel;

    SystemFile(Path path, Set<OpenOption> options) throws IOException {
        this.path = path;
        this.syncsEachWrite = options.contains(StandardOpenOption.DSYNC) && !DSYNC_IS_DURABLE;
        this.channel = openChannel(path, options);
    }

    static AsynchronousFileChannel openChannel(Path path, Set<OpenOption> options) throws IOException {
        try {
            return AsynchronousFileChannel.open(path, options, new InPlace());
        } catch (IOException e) {
            throw options.contains(StandardOpenOption.CREATE) ? classify(path, e) : e;
        } catch (UnsupportedOperationException e) {
            throw new IOException("The file system refuses to open " + Text.quote(path) + " with " + options, e);
        }
    }

    @Override
    public int read(ByteBuffer target, long position) throws IOException {
        return await(channel.read(target, position));
    }

    @Override
    public int write(ByteBuffer source, long position) throws IOException {
        int written;
        try {
            written = await(channel.write(source, position));
        } catch (IOException e) {
            throw classify(path, e);
        }
        if (syncsEachWrite) {
            sync(false);
        }
        return written;
    }

    @Override
    public void writeInBlocks(ByteBuffer source, long position) throws IOException {
        int end = source.limit();
        for (long start = position - source.position(); source.position() < end; ) {
            source.limit(Math.min(end, source.position() + Disk.BLOCK_BYTES));
            writeFully(source, start + source.position());
        }
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    @Override
    public void sync(boolean allMetadata) throws IOException {
        channel.force(allMetadata);
    }

    @Override
    public void startWriteback(long position, long length) {
        CacheHints.startWriteback(path, position, length);
    }

    @Override
    public void dropFromCache(long position, long length) {
        CacheHints.drop(path, position, length);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    /** Recognises a full disk. The JDK gives no error number, and the message may be in any language. */
    static IOException classify(Path path, IOException failure) {
        String message =
                String.valueOf(failure instanceof FileSystemException e ? e.getReason() : failure.getMessage());
        Path parent = path.toAbsolutePath().getParent();
        boolean nearlyFull = parent != null
                && !message.contains("Input/output")
                && parent.toFile().getTotalSpace() > 0
                && parent.toFile().getUsableSpace() < Disk.BLOCK_BYTES;
        return nearlyFull || NO_SPACE.stream().anyMatch(message::contains)
                ? new NoSpaceException(path, failure)
                : failure;
    }

    private static int await(Future<Integer> result) throws IOException {
        try {
            return Threads.await(result);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        }
    }

    private static final class InPlace extends AbstractExecutorService {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }
}
