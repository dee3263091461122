package io.gangway.engine.page;

import io.gangway.StoreException;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.Keys;
import io.gangway.io.BufferBudget;
import io.gangway.io.DamageException;
import io.gangway.io.DirectBuffer;
import io.gangway.io.Disk;
import io.gangway.io.Headroom;
import io.gangway.io.Threads;
import io.gangway.io.WaitEvent;
import io.gangway.io.Waits;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Reads pages and extents, through the cache and checked against their pointers. Thread-safe. */
public final class PageReader implements Closeable {
    /** Larger extents bypass the cache. Every page is smaller. */
    static final int MAX_CACHED_BYTES = 64 << 10;

    private static final int BUFFER_BYTES = BufferBudget.SMALL_BYTES;
    private static final int MAX_BUFFERS = 32;

    /** Answers a question about a page. It may be shown garbage, so it must not loop, keep or change anything. */
    public interface Inspection<R> {
        @Nullable
        R apply(ByteBuffer memory, int page, byte[] key);
    }

    private final PageFiles files;
    private final PageCache cache;
    private final BufferBudget budget;
    private final Waits waits;
    private final Semaphore permits = new Semaphore(MAX_BUFFERS);
    private final Queue<DirectBuffer> buffers = new ConcurrentLinkedQueue<>();
    private final DirectBuffer ownBuffer = new DirectBuffer(BUFFER_BYTES);
    private final RoughCounter hits = new RoughCounter();
    private final LongAdder misses = new LongAdder();
    private volatile boolean countHits;

    public PageReader(PageFiles files, PageCache cache, BufferBudget budget, Waits waits) {
        this.budget = budget;
        this.files = files;
        this.cache = cache;
        this.waits = waits;
        // One buffer is outside the budget, so that reads work however little direct memory is left.
        buffers.add(ownBuffer);
    }

    /** Inspects a page, without a copy if it is one cached block. */
    public <R> @Nullable R inspect(Pointer page, byte[] key, Inspection<R> inspection) {
        byte[] copy = null;
        while (true) {
            long ticket =
                    page.length() == Disk.BLOCK_BYTES ? cache.find(page.block(), page.generation()) : PageCache.MISS;
            try {
                if (ticket != PageCache.MISS) {
                    R result = inspection.apply(cache.memory(ticket), cache.offset(ticket), key);
                    if (copy == null ? confirm(ticket, 1) : cache.stillValid(ticket)) {
                        return result;
                    }
                }
            } catch (IndexOutOfBoundsException | NegativeArraySizeException e) {
                // The slot was reused under the reader. If the page itself is at fault, its copy fails too.
            }
            if (copy != null) {
                return inspectCopy(page, copy, key, inspection);
            }
            // Then the cache is tried again: inspections that only ever meet direct buffers compile to far less.
            copy = read(page);
        }
    }

    private <R> @Nullable R inspectCopy(Pointer page, byte[] copy, byte[] key, Inspection<R> inspection) {
        try {
            return inspection.apply(ByteBuffer.wrap(copy).order(ByteOrder.LITTLE_ENDIAN), 0, key);
        } catch (IndexOutOfBoundsException | NegativeArraySizeException e) {
            throw damage(page, "the page is malformed");
        }
    }

    /** For readers that go through the cache themselves, and {@link #confirm} what they read. */
    public PageCache cache() {
        return cache;
    }

    /** Says whether what was read through a ticket was its block, and if so counts a use of it, and some hits. */
    public boolean confirm(long ticket, int hitCount) {
        boolean valid = cache.stillValid(ticket);
        if (valid) {
            cache.touch(ticket);
            count(hitCount);
        }
        return valid;
    }

    /** Returns a copy of a pointer's bytes, and caches them. */
    public byte[] read(Pointer pointer) {
        return read(pointer, Keys.EMPTY);
    }

    /** As {@link #read(Pointer)}, into an array of the caller's if that has the right length. */
    public byte[] read(Pointer pointer, byte[] spare) {
        if (pointer.length() > MAX_CACHED_BYTES) {
            return readFromDisk(pointer);
        }
        byte[] bytes = spare.length == pointer.length() ? spare : new byte[pointer.length()];
        if (cache.copy(pointer, bytes, true)) {
            count(1);
        } else {
            misses.increment();
            load(pointer, bytes);
            cache.put(pointer, ByteBuffer.wrap(bytes), Heat.PROBATION);
        }
        return bytes;
    }

    /** Returns a copy of a pointer's bytes, and leaves the cache as it is. */
    public byte[] readOnce(Pointer pointer) {
        if (pointer.length() <= MAX_CACHED_BYTES && heat(pointer) != Heat.UNCACHED) {
            byte[] bytes = new byte[pointer.length()];
            if (cache.copy(pointer, bytes, false)) {
                return bytes;
            }
        }
        return readFromDisk(pointer);
    }

    public byte[] readFromDisk(Pointer pointer) {
        try {
            files.checkHolds(pointer);
        } catch (DamageException e) {
            throw Errors.of(e);
        }
        byte[] bytes = new byte[pointer.length()];
        load(pointer, bytes);
        return bytes;
    }

    private void load(Pointer pointer, byte[] target) {
        Headroom.check();
        long began = waits.begin(WaitEvent.PAGE_READ);
        permits.acquireUninterruptibly();
        try {
            DirectBuffer buffer = takeBuffer();
            try {
                transfer(pointer.block(), buffer.bytes(), target);
            } finally {
                giveBack(buffer);
            }
        } catch (IOException e) {
            throw Errors.of(e);
        } finally {
            permits.release();
            waits.end(WaitEvent.PAGE_READ, began);
        }
        if (Pointer.checksumOf(ByteBuffer.wrap(target)) != pointer.checksum()) {
            throw damage(pointer, pointer.length() + " bytes fail their checksum");
        }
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

    private void giveBack(DirectBuffer buffer) {
        if (buffer != ownBuffer && budget.isTight()) {
            buffer.close();
        } else {
            buffers.add(buffer);
        }
    }

    private void transfer(long firstBlock, ByteBuffer buffer, byte[] target) throws IOException {
        for (int at = 0; at < target.length; ) {
            long block = firstBlock + at / Disk.BLOCK_BYTES;
            long inFile = (long) files.blocksLeftIn(block) * Disk.BLOCK_BYTES;
            int length = (int) Math.min(Math.min(BUFFER_BYTES, inFile), target.length - at);
            files.read(buffer.clear().limit(length), block);
            buffer.get(0, target, at, length);
            at += length;
        }
    }

    public Heat heat(Pointer pointer) {
        return cache.heat(pointer);
    }

    public StoreException damage(Pointer pointer, String what) {
        return files.corruption(pointer.block(), what);
    }

    private void count(int hitCount) {
        if (countHits && hitCount > 0) {
            hits.add(hitCount);
        }
    }

    /** Returns the hits since this was first called: until somebody asks, reads do not pay for counting. */
    public long hits() {
        countHits = true;
        return hits.sum();
    }

    public long misses() {
        return misses.sum();
    }

    @Override
    public void close() {
        buffers.forEach(DirectBuffer::close);
        buffers.clear();
    }
}
