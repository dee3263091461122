package io.gangway.engine.run;

import io.gangway.engine.common.SplitMix;
import io.gangway.engine.page.PageCache;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Disk;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * The layout of a run's filter. It is a blocked Bloom filter: all bits of a key lie in one line of 64 bytes, so a probe
 * needs one block of the cache and one line of the CPU's.
 *
 * <p>A key's hash is its CRC32C, multiplied out to 64 bits by SplitMix64's finalizer. The high half chooses the line.
 * The low half is multiplied by {@link #STEP} six times, and each product's top nine bits name a bit of that line,
 * lowest first.
 */
final class Filter {
    /** This lets about one absent key in 200 through. */
    private static final int BITS_PER_KEY = 12;

    private static final int PROBES = 6;
    private static final int STEP = 0x9E3779B9;
    private static final int LINE_BYTES = 64;
    private static final int LINE_BITS_LOG = 9;
    private static final int LINES_PER_BLOCK = Disk.BLOCK_BYTES / LINE_BYTES;

    private final List<ByteBuffer> blocks;

    /** Makes a filter in memory out of its blocks. */
    Filter(List<byte[]> blocks) {
        this.blocks = blocks.stream().map(ByteBuffer::wrap).toList();
    }

    /** Returns an empty filter with room for so many keys. */
    static Filter sizedFor(long keys) {
        long blocks = keys * BITS_PER_KEY / (Disk.BLOCK_BYTES * Byte.SIZE) + 1;
        return new Filter(
                Stream.generate(() -> new byte[Disk.BLOCK_BYTES]).limit(blocks).toList());
    }

    List<ByteBuffer> blocks() {
        return blocks;
    }

    void add(byte[] key) {
        long hash = hash(key);
        byte[] block = blocks.get(blockOf(hash, blocks.size())).array();
        int line = lineOffset(hash, blocks.size());
        for (int i = 0, product = (int) hash * STEP; i < PROBES; i++, product *= STEP) {
            int bit = product >>> (Integer.SIZE - LINE_BITS_LOG);
            block[line + bit / Byte.SIZE] |= (byte) (1 << (bit % Byte.SIZE));
        }
    }

    boolean mayHold(byte[] key) {
        long hash = hash(key);
        return mayHold(blocks.get(blockOf(hash, blocks.size())), 0, hash, blocks.size());
    }

    /** Probes a stored filter, through the cache. */
    static boolean mayHold(PageReader reader, List<Pointer> blocks, long hash) {
        Pointer block = blocks.get(blockOf(hash, blocks.size()));
        PageCache cache = reader.cache();
        long ticket = cache.find(block.block(), block.generation());
        if (ticket != PageCache.MISS) {
            boolean answer = mayHold(cache.memory(ticket), cache.offset(ticket), hash, blocks.size());
            if (reader.confirm(ticket, 0)) {
                return answer;
            }
        }
        return mayHold(ByteBuffer.wrap(reader.read(block)), 0, hash, blocks.size());
    }

    private static boolean mayHold(ByteBuffer memory, int start, long hash, int blockCount) {
        int line = start + lineOffset(hash, blockCount);
        for (int i = 0, product = (int) hash * STEP; i < PROBES; i++, product *= STEP) {
            int bit = product >>> (Integer.SIZE - LINE_BITS_LOG);
            if ((memory.get(line + bit / Byte.SIZE) & (1 << (bit % Byte.SIZE))) == 0) {
                return false;
            }
        }
        return true;
    }

    static long hash(byte[] key) {
        CRC32C crc = new CRC32C();
        crc.update(key, 0, key.length);
        return SplitMix.mix(crc.getValue());
    }

    private static int blockOf(long hash, int blockCount) {
        return lineOf(hash, blockCount) / LINES_PER_BLOCK;
    }

    private static int lineOffset(long hash, int blockCount) {
        return lineOf(hash, blockCount) % LINES_PER_BLOCK * LINE_BYTES;
    }

    private static int lineOf(long hash, int blockCount) {
        return (int) (((hash >>> Integer.SIZE) * blockCount * LINES_PER_BLOCK) >>> Integer.SIZE);
    }
}
