package io.gangway.engine.page;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.testing.Task;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PageCacheTest {
    private static final int SLOTS = 16;

    @AutoClose
    private final PageCache cache = new PageCache(SLOTS * BLOCK_BYTES);

    @Test
    void itGrowsOnDemandUpToItsBudget() {
        assertThat(cache.bytes()).isZero();
        IntStream.range(0, 100).forEach(block -> put(block, 1));
        assertThat(cache.bytes()).isEqualTo(SLOTS * BLOCK_BYTES);
    }

    @Test
    void aReusedBlockIsNotMistakenForItsEarlierContent() {
        put(7, 1);
        assertThat(hits(7, 2)).isFalse();
        put(7, 2);
        assertThat(hits(7, 1)).isFalse();
        assertThat(hits(7, 2)).isTrue();
    }

    @Test
    void aScanDoesNotDisplaceBlocksThatWereUsedTwice() {
        for (int block = 0; block < SLOTS / 2; block++) {
            put(block, 1);
            hits(block, 1);
        }
        IntStream.range(100, 1000).forEach(block -> put(block, 1));
        assertThat(IntStream.range(0, SLOTS / 2)).allMatch(block -> hits(block, 1));
    }

    @Test
    void aHitIsNeverTornOrAnotherBlockWhileSlotsAreReused() {
        LongAdder hits = new LongAdder();
        Task.inParallel(6, thread -> {
            Random random = new Random(thread);
            for (int i = 0; i < 150_000; i++) {
                int block = random.nextInt(SLOTS + 4);
                int generation = random.nextInt(2);
                if (hits(block, generation)) {
                    hits.increment();
                } else if (i % 16 == 0) {
                    cache.evict(block, 1);
                } else {
                    put(block, generation);
                }
            }
        });
        assertThat(hits.sum()).isGreaterThan(100_000);
    }

    private void put(int block, int generation) {
        cache.put(pointer(block, generation), ByteBuffer.wrap(content(block, generation)), Heat.PROBATION);
    }

    private boolean hits(int block, int generation) {
        byte[] found = new byte[BLOCK_BYTES];
        boolean hit = cache.copy(pointer(block, generation), found, true);
        if (hit && !Arrays.equals(found, content(block, generation))) {
            throw new AssertionError("Wrong bytes for block " + block + " of generation " + generation);
        }
        return hit;
    }

    private static Pointer pointer(int block, int generation) {
        return new Pointer(block, generation, BLOCK_BYTES, false, 0);
    }

    private static byte[] content(int block, int generation) {
        byte[] bytes = new byte[BLOCK_BYTES];
        Arrays.fill(bytes, (byte) (block * 4 + generation));
        return bytes;
    }
}
