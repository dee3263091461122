package io.gangway.engine.page;

import io.gangway.StoreException;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.Keys;
import io.gangway.io.BufferBudget;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import io.gangway.io.Waits;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads pages and extents, through the cache and checked against their pointers. Thread-safe. */
public final class PageReader implements Closeable {
    /** Larger extents bypass the cache. Every page is smaller. */
    static final int MAX_CACHED_BYTES = 64 << 10;

    /** Reading over so many blocks costs less than another request. */
    private static final int MAX_SKIPPED_BLOCKS = 8;

    /** Answers a question about a page. It may be shown garbage, so it must not loop, keep or change anything. */
    public interface Inspection<R> {
        @Nullable
        R apply(ByteBuffer memory, int page, byte[] key);
    }

    private final PageFiles files;
    private final PageCache cache;
    private final BlockReader blocks;
    private final RoughCounter hits = new RoughCounter();
    private final LongAdder misses = new LongAdder();
    private final FilterCounts filterCounts = new FilterCounts();
    private volatile boolean countHits;

    public PageReader(PageFiles files, PageCache cache, BufferBudget budget, Waits waits) {

        this.files = files;
        this.cache = cache;
        this.blocks = new BlockReader(files, budget, waits);
    }

    /** Inspects a page, without a copy on the heap if it is one block that the cache can take. */
    public <R> @Nullable R inspect(Pointer page, byte[] key, Inspection<R> inspection) {
        for (boolean fetched = false; page.length() == Disk.BLOCK_BYTES; fetched = true) {
            long ticket = cache.find(page.block(), page.generation());
            try {
                if (ticket != PageCache.MISS) {
                    R result = inspection.apply(cache.memory(ticket), cache.offset(ticket), key);
                    if (fetched ? cache.stillValid(ticket) : confirm(ticket, 1)) {
                        return result;
                    }
                }
            } catch (IndexOutOfBoundsException | NegativeArraySizeException e) {
                // The slot was reused under the reader. If the page itself is at fault, its copy fails too.
            }
            if (fetched) {
                break;
            }
            // The page is loaded into the cache and read there, and not from a copy, because the JIT compiles an
            // inspection to far less code if it only ever meets direct buffers.
            fetch(page);
        }
        return inspectCopy(page, read(page), key, inspection);
    }

    /** Reads a page of one block straight into the cache. */
    private void fetch(Pointer page) {
        misses.increment();
        blocks.read(page.block(), Disk.BLOCK_BYTES, (at, block) -> {
            checkSum(page, Pointer.checksumOf(block));
            cache.put(page, block, Heat.PROBATION);
        });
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

    /**
     * As {@link #readOnce(Pointer)} for each page. Those that lie together on the disk are read together, up to a size.
     */
    public List<byte[]> readOnce(List<Pointer> pages, int pieceBytes) {
        List<byte[]> copies = new ArrayList<>(pages.size());
        for (int from = 0, to; from < pages.size(); from = to) {
            to = heat(pages.get(from)) == Heat.UNCACHED ? endOfPiece(pages, from, pieceBytes) : from + 1;
            if (to == from + 1) {
                copies.add(readOnce(pages.get(from)));
            } else {
                readPiece(pages.subList(from, to), copies);
            }
        }
        return copies;
    }

    /** Returns the index after the last page that one request could read along with the one at an index. */
    public int endOfPiece(List<Pointer> pages, int from, int pieceBytes) {
        long limit = pages.get(from).block()
                + Math.min(
                        pieceBytes / Disk.BLOCK_BYTES,
                        files.blocksLeftIn(pages.get(from).block()));
        int to = from + 1;
        for (; to < pages.size(); to++) {
            long skipped = pages.get(to).block()
                    - pages.get(to - 1).block()
                    - pages.get(to - 1).blocks();
            if (skipped < 0
                    || skipped > MAX_SKIPPED_BLOCKS
                    || pages.get(to).block() + pages.get(to).blocks() > limit) {
                break;
            }
        }
        return to;
    }

    private void readPiece(List<Pointer> pages, List<byte[]> copies) {
        long first = pages.get(0).block();
        Pointer last = pages.get(pages.size() - 1);
        checkHolds(last);
        List<byte[]> targets =
                pages.stream().map(page -> new byte[page.length()]).toList();
        int length = (int) (last.block() - first) * Disk.BLOCK_BYTES + last.length();
        blocks.readPiece(first, length, (at, part) -> {
            for (int i = 0; i < pages.size(); i++) {
                int start = (int) (pages.get(i).block() - first) * Disk.BLOCK_BYTES;
                int from = Math.max(start, at);
                int to = Math.min(start + targets.get(i).length, at + part.limit());
                if (from < to) {
                    part.get(from - at, targets.get(i), from - start, to - from);
                }
            }
        });
        for (int i = 0; i < pages.size(); i++) {
            checkSum(pages.get(i), Pointer.checksumOf(ByteBuffer.wrap(targets.get(i))));
        }
        copies.addAll(targets);
    }

    public byte[] readFromDisk(Pointer pointer) {
        checkHolds(pointer);
        byte[] bytes = new byte[pointer.length()];
        load(pointer, bytes);
        return bytes;
    }

    /** Checks a pointer's bytes on the disk without holding them, since the heap may have no room for a large value. */
    public void verify(Pointer pointer) {
        checkHolds(pointer);
        CRC32C crc = new CRC32C();
        blocks.read(pointer.block(), pointer.length(), (at, part) -> crc.update(part));
        checkSum(pointer, (int) crc.getValue());
    }

    private void checkHolds(Pointer pointer) {
        try {
            files.checkHolds(pointer);
        } catch (DamageException e) {
            throw Errors.of(e);
        }
    }

    private void load(Pointer pointer, byte[] target) {
        blocks.read(pointer.block(), target.length, (at, part) -> part.get(0, target, at, part.limit()));
        checkSum(pointer, Pointer.checksumOf(ByteBuffer.wrap(target)));
    }

    private void checkSum(Pointer pointer, int found) {
        if (found != pointer.checksum()) {
            throw damage(pointer, pointer.length() + " bytes fail their checksum");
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

    public FilterCounts filterCounts() {
        return filterCounts;
    }

    public long misses() {
        return misses.sum();
    }

    @Override
    public void close() {
        blocks.close();
    }
}
