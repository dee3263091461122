package io.gangway.engine.page;

import io.gangway.engine.common.Errors;
import io.gangway.io.BufferBudget;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.Headroom;
import io.gangway.io.Threads;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Reads blocks of the page files through direct buffers, which it keeps for reuse while the budget has room.
 * Thread-safe.
 */
final class BlockReader implements Closeable {
    private static final int BUFFER_BYTES = BufferBudget.SMALL_BYTES;
    private static final int PIECE_BUFFER_BYTES = 256 << 10;
    private static final int MAX_BUFFERS = 32;

    /** Takes what was read, in order. */
    interface Sink {
        /** Takes a part, from 0 to its limit, that lies so many bytes after the first block's start. */
        void accept(int at, ByteBuffer part);
    }

    private final PageFiles files;
    private final BufferBudget budget;
    private final Waits waits;
    private final Semaphore permits = new Semaphore(MAX_BUFFERS);
    private final Queue<DirectBuffer> buffers = new ConcurrentLinkedQueue<>();
    private final Queue<DirectBuffer> pieceBuffers = new ConcurrentLinkedQueue<>();
    /** This one is outside the budget, so that reads work however little direct memory is left. */
    private final DirectBuffer ownBuffer = new DirectBuffer(BUFFER_BYTES);

    BlockReader(PageFiles files, BufferBudget budget, Waits waits) {
        this.files = files;
        this.budget = budget;
        this.waits = waits;
        buffers.add(ownBuffer);
    }

    void read(long firstBlock, int length, Sink sink) {
        read(firstBlock, length, false, sink);
    }

    /** As {@link #read}, in larger requests if there is memory to spare for that. */
    void readPiece(long firstBlock, int length, Sink sink) {
        read(firstBlock, length, length > BUFFER_BYTES, sink);
    }

    private void read(long firstBlock, int length, boolean large, Sink sink) {
        Headroom.check();
        long began = waits.begin(WaitEvent.PAGE_READ);
        permits.acquireUninterruptibly();
        try {
            DirectBuffer piece = large ? tryTakePieceBuffer() : null;
            DirectBuffer buffer = piece == null ? takeBuffer() : piece;
            try {
                transfer(firstBlock, length, buffer.bytes(), sink);
            } finally {
                giveBack(buffer, piece == null ? buffers : pieceBuffers);
            }
        } catch (IOException e) {
            throw Errors.of(e);
        } finally {
            permits.release();
            waits.end(WaitEvent.PAGE_READ, began);
        }
    }

    private @Nullable DirectBuffer tryTakePieceBuffer() {
        DirectBuffer buffer = pieceBuffers.poll();
        // Where direct memory is small, the buffers for writing need it more.
        boolean affordable = !budget.isTight() && budget.largestBytes() >= 16L * PIECE_BUFFER_BYTES;
        return buffer == null && affordable ? budget.tryAllocate(PIECE_BUFFER_BYTES) : buffer;
    }

    private DirectBuffer takeBuffer() {
        while (true) {
            DirectBuffer buffer = buffers.poll();
            buffer = buffer != null ? buffer : budget.tryAllocate(BUFFER_BYTES);
            if (buffer != null) {
                return buffer;
            }
            Threads.park(100_000);
        }
    }

    private void giveBack(DirectBuffer buffer, Queue<DirectBuffer> pool) {
        if (buffer != ownBuffer && budget.isTight()) {
            buffer.close();
        } else {
            pool.add(buffer);
        }
    }

    private void transfer(long firstBlock, int total, ByteBuffer buffer, Sink sink) throws IOException {
        for (int at = 0; at < total; ) {
            long block = firstBlock + at / Disk.BLOCK_BYTES;
            long inFile = (long) files.blocksLeftIn(block) * Disk.BLOCK_BYTES;
            int length = (int) Math.min(Math.min(buffer.capacity(), inFile), total - at);
            files.read(buffer.clear().limit(length), block);
            sink.accept(at, buffer.position(0));
            at += length;
        }
    }

    @Override
    public void close() {
        for (Queue<DirectBuffer> pool : List.of(buffers, pieceBuffers)) {
            pool.forEach(DirectBuffer::close);
            pool.clear();
        }
    }
}
