package io.gangway.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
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
 * task in place, it makes them on the calling thread. A virtual thread's slow calls go through an {@link Offload}.
 */
final class SystemFile implements DiskFile {

    /** Elsewhere a write under O_DSYNC may stop in the drive's cache, which only {@code force} empties. */
    private static final boolean DSYNC_IS_DURABLE = SystemDisk.LINUX;

    private final Path path;
    private final boolean syncs;
    private final boolean syncsEachWrite;
    private final AsynchronousFileChannel channel;
    private final Offload reading = new Offload(false);
    private final Offload writing;
    private final Offload syncing = new Offload(true);

    SystemFile(Path path, Set<OpenOption> options, boolean syncs) throws IOException {
        this.path = path;
        this.syncs = syncs;
        this.syncsEachWrite = options.contains(StandardOpenOption.DSYNC) && !DSYNC_IS_DURABLE;
        this.writing = new Offload(options.contains(StandardOpenOption.DSYNC));
        this.channel = openChannel(path, options);
    }

    static AsynchronousFileChannel openChannel(Path path, Set<OpenOption> options) throws IOException {
        try {
            return AsynchronousFileChannel.open(path, options, new InPlace());
        } catch (IOException e) {
            throw options.contains(StandardOpenOption.CREATE)
                    ? FileErrors.needingSpace("create", path, e, false)
                    : FileErrors.named("open", path, e);
        } catch (UnsupportedOperationException e) {
            throw new IOException("The file system refuses to open " + Text.quote(path) + " with " + options, e);
        }
    }

    @Override
    public int read(ByteBuffer target, long position) throws IOException {
        try {
            return reading.run(() -> await(channel.read(target, position)));
        } catch (IOException e) {
            throw FileErrors.named("read", path, e);
        }
    }

    @Override
    public int write(ByteBuffer source, long position) throws IOException {
        int written;
        try {
            written = writing.run(() -> await(channel.write(source, position)));
        } catch (IOException e) {
            throw FileErrors.needingSpace("write", path, e, position + source.remaining() > size());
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
        try {
            return channel.size();
        } catch (IOException e) {
            throw FileErrors.named("measure", path, e);
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        try {
            channel.truncate(size);
        } catch (IOException e) {
            throw FileErrors.named("truncate", path, e);
        }
    }

    @Override
    public void sync(boolean allMetadata) throws IOException {
        try {
            if (syncs) {
                syncing.run(() -> {
                    channel.force(allMetadata);
                    return true;
                });
            }
        } catch (IOException e) {
            throw FileErrors.named("sync", path, e);
        }
    }

    @Override
    public void startWriteback(long position, long length) {
        if (syncs) {
            CacheHints.startWriteback(path, position, length);
        }
    }

    @Override
    public void dropFromCache(long position, long length) {
        CacheHints.drop(path, position, length);
    }

    @Override
    public void close() throws IOException {
        try (reading;
                writing;
                syncing) {
            channel.close();
        } catch (IOException e) {
            throw FileErrors.named("close", path, e);
        }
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
