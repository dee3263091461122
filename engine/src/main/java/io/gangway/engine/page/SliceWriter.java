package io.gangway.engine.page;

import io.gangway.checkpoint.policy.Pacer;
import io.gangway.io.Disk;
import io.gangway.io.Failure;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gathers neighbouring blocks into large writes, and syncs them slice by slice, as a {@link Pacer} says. One thread.
 *
 * <p>A failed write leaves only free blocks in doubt, and may be tried again. A failed sync stops the store.
 */
final class SliceWriter implements Closeable {
    private static final byte[] ZEROS = new byte[Disk.BLOCK_BYTES];

    private final PageFiles files;
    private final Pacer pacer;
    private final Failure failure;
    private final Waits waits;
    private final boolean keepCached;
    private final ByteBuffer buffer;
    private final Map<Long, PageFiles.Handle> unsynced = new TreeMap<>();
    private long firstBlock;
    private long bytesSinceHint;
    private long sliceBytes;
    private long leastSliceBytes;

    SliceWriter(PageFiles files, ByteBuffer buffer, Pacer pacer, Failure failure, Waits waits, boolean keepCached) {
        this.files = files;
        this.buffer = buffer.clear();
        this.pacer = pacer;
        this.failure = failure;
        this.waits = waits;
        this.keepCached = keepCached;
        pacer.startSlice();
    }

    /** Writes bytes from a block on, padded with zeros. */
    void write(long start, ByteBuffer bytes) throws IOException {
        long block = start;
        for (int at = 0; at < bytes.remaining(); at += Disk.BLOCK_BYTES, block++) {
            boolean follows = block == firstBlock + buffer.position() / Disk.BLOCK_BYTES && files.offsetOf(block) > 0;
            if (!follows || !buffer.hasRemaining()) {
                flush();
            }
            if (buffer.position() == 0) {
                firstBlock = block;
            }
            int length = Math.min(Disk.BLOCK_BYTES, bytes.remaining() - at);
            buffer.put(bytes.slice(bytes.position() + at, length)).put(ZEROS, 0, Disk.BLOCK_BYTES - length);
            sliceBytes += Disk.BLOCK_BYTES;
            if (pacer.wrote(at == 0 ? 1 : 0, Disk.BLOCK_BYTES) && sliceBytes >= leastSliceBytes) {
                endSlice();
            }
        }
    }

    void setLeastSliceBytes(long bytes) {
        leastSliceBytes = bytes;
    }

    private void endSlice() throws IOException {
        sliceBytes = 0;
        failure.check();
        flush();
        if (pacer.syncsSlices()) {
            sync();
        }
        pacer.endSlice();
    }

    private void flush() throws IOException {
        if (buffer.position() == 0) {
            return;
        }
        PageFiles.Handle handle = handleFor(firstBlock);
        long began = waits.begin(WaitEvent.CHECKPOINT_WRITE);
        try {
            bytesSinceHint += buffer.position();
            files.write(handle, buffer.flip(), firstBlock);
            buffer.clear();
            if (bytesSinceHint >= buffer.capacity() && pacer.syncsSlices()) {
                // The disk works on the start of a large slice while the rest is merged.
                handle.file.startWriteback(0, 0);
                bytesSinceHint = 0;
            }
        } finally {
            waits.end(WaitEvent.CHECKPOINT_WRITE, began);
        }
    }

    private PageFiles.Handle handleFor(long block) throws IOException {
        PageFiles.Handle handle = unsynced.get(files.indexOf(block));
        if (handle == null) {
            if (unsynced.size() >= files.maxOpen() / 2) {
                syncFiles();
            }
            boolean created = files.isAbsent(block);
            handle = files.acquire(files.indexOf(block), true);
            unsynced.put(files.indexOf(block), handle);
            if (created) {
                sync(files.directory(), files::syncDirectory);
            }
        }
        return handle;
    }

    /** Makes all that was written durable. */
    void sync() throws IOException {
        flush();
        syncFiles();
    }

    private void syncFiles() throws IOException {
        for (PageFiles.Handle handle : unsynced.values()) {
            sync(handle.path, () -> handle.file.sync(false));
            if (!keepCached) {
                handle.file.dropFromCache(0, 0);
            }
        }
        bytesSinceHint = 0;
        close();
    }

    /** Runs a sync, whose failure stops the store. */
    void sync(Path file, Pacer.Sync sync) throws IOException {
        try {
            pacer.sync(file, sync);
        } catch (IOException | RuntimeException | Error e) {
            failure.set(e);
            throw e;
        }
    }

    @Override
    public void close() {
        unsynced.values().forEach(PageFiles.Handle::close);
        unsynced.clear();
    }
}
