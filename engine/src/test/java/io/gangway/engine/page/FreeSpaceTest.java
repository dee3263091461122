package io.gangway.engine.page;

import static io.gangway.io.Disk.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.NoSpaceException;
import io.gangway.testing.Seeds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FreeSpaceTest {
    private static final FreeSpace.Faults FAULTS = (block, what) -> new IllegalArgumentException(block + ": " + what);

    /** The tree has blocks 0, 1 and 4, and the manifest is at 2. Generation 1 wrote them all. */
    private final BitSet stored = BitSet.valueOf(new long[] {0b10011});

    private final FreeSpace space = new FreeSpace(stored, List.of(at(2, 1)), FAULTS);

    @Test
    void aRunGoesIntoTheFirstHoleThatFitsIt() throws IOException {
        space.begin(1, 0);

        assertThat(space.allocate(2, Lifetime.SHORT, true)).isEqualTo(5);
        assertThat(space.allocate(1, Lifetime.SHORT, true)).isEqualTo(3);
        assertThat(space.allocate(1, Lifetime.SHORT, false)).isEqualTo(7);
        assertThat(space.end()).isEqualTo(8);
        assertThat(BitSet.valueOf(space.mapBlock(0)).stream()).containsExactly(0, 1, 3, 4, 5, 6);
    }

    @Test
    void aRetiredBlockIsNotReusedWhileAGenerationThatReachesItIsPinned() throws IOException {
        space.begin(1, 0);
        space.retire(at(0, 2), true, 3);
        assertThat(space.allocate(2, Lifetime.SHORT, true)).isEqualTo(5);
        space.commit();

        assertThat(release(1)).isEmpty();
        assertThat(release(2)).isEmpty();
        assertThat(release(0, 3)).containsExactly(0, 1);
        space.begin(1, 0);
        assertThat(space.allocate(2, Lifetime.SHORT, true)).isZero();
    }

    @Test
    void aRollbackFreesWhatWasAllocatedAndRevivesWhatWasRetired() throws IOException {
        space.begin(1, 0);
        space.retire(at(4, 1), true, 2);
        space.allocate(3, Lifetime.SHORT, true);
        assertThat(space.mapChanged(0)).isTrue();

        space.rollBack(2);

        assertThat(release()).isEmpty();
        assertThat(List.of(space.end(), space.liveBlocks())).containsExactly(5, 3);
        assertThat(space.mapChanged(0)).isFalse();
    }

    @Test
    void aRollbackLeavesTheBlocksOfEarlierGenerations() throws IOException {
        space.begin(1, 0);
        space.allocate(3, Lifetime.SHORT, true);
        space.commit();
        space.begin(1, 0);

        space.rollBack(3);

        assertThat(space.end()).isEqualTo(8);
    }

    @Test
    void theMapGrowsByABlockForEach32768() throws IOException {
        space.begin(1, 0);
        space.allocate(Manifest.BLOCKS_PER_MAP - 5, Lifetime.SHORT, true);
        assertThat(space.mapBlocks()).isEqualTo(1);
        space.commit();
        space.begin(1, 0);

        space.allocate(2, Lifetime.SHORT, true);

        assertThat(space.mapBlocks()).isEqualTo(2);
        assertThat(List.of(space.mapChanged(0), space.mapChanged(1))).containsExactly(false, true);
        assertThat(BitSet.valueOf(space.mapBlock(1)).stream()).containsExactly(0, 1);
    }

    @Test
    void onlyALiveBlockCanBeRetiredAndOnlyOnce() {
        space.begin(1, 0);
        space.retire(at(0, 1), true, 2);

        for (Pointer wrong : List.of(at(0, 1), at(1, 2), at(3, 1), at(1L << 40, 1))) {
            assertThatThrownBy(() -> space.retire(wrong, true, 2)).hasMessageContaining("free, or is reached twice");
        }
        for (Pointer noMetadata : List.of(at(3, 1), at(4, 1))) {
            assertThatThrownBy(() -> space.retire(noMetadata, false, 2))
                    .hasMessageStartingWith(noMetadata.block() + ":");
        }
    }

    @Test
    void aBlockOfThePublishedTreeIsNeitherAllocatedNorFreed() {
        space.begin(1, 0);
        stored.set(3);
        assertThatThrownBy(() -> space.allocate(1, Lifetime.SHORT, true)).hasMessageContaining("overwritten");

        space.retire(at(4, 1), true, 2);
        space.rollBack(3);
        assertThatThrownBy(this::release).hasMessageContaining("freed while the root reaches it");
    }

    @Test
    void noBlockIsFreedTwice() {
        space.begin(1, 0);
        space.retire(at(2, 1), false, 2);
        space.retire(at(2, 1), false, 2);
        space.commit();

        assertThatThrownBy(this::release).hasMessageContaining("freed twice");
    }

    @Test
    void aReleaseThatIsCutShortGoesOnWithTheRest() {
        space.begin(1, 0);
        space.retire(at(0, 1), true, 2);
        space.retire(at(4, 1), true, 2);
        space.commit();

        assertThatThrownBy(() -> space.release(new long[0], (start, count) -> {
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);

        assertThat(release()).containsExactly(4);
    }

    @Test
    void aManifestWithinTheTreeIsRefused() {
        assertThatThrownBy(() -> new FreeSpace(stored, List.of(at(3, 2)), FAULTS))
                .hasMessage("4: the block has two uses");
    }

    @Test
    void oneGenerationIsBuiltAtATimeAndNothingIsFreedMeanwhile() {
        assertThatIllegalStateException().isThrownBy(() -> space.allocate(1, Lifetime.SHORT, true));
        assertThatIllegalStateException().isThrownBy(() -> space.retire(at(0, 1), true, 2));
        assertThatIllegalStateException().isThrownBy(space::commit);
        assertThatIllegalStateException().isThrownBy(() -> space.rollBack(2));
        space.begin(1, 0);
        assertThatIllegalStateException().isThrownBy(() -> space.begin(1, 0));
        assertThatIllegalStateException().isThrownBy(this::release);
    }

    @Test
    void thePagesEndAt8Tebibytes() {
        space.begin(1, 0);

        assertThatThrownBy(() -> space.allocate(Integer.MAX_VALUE - 100, Lifetime.SHORT, true))
                .isInstanceOf(NoSpaceException.class)
                .hasMessageContaining("8 TiB");
    }

    @Test
    void underRandomWorkNothingPinnedIsHandedOutAndNothingLeaks() {
        Seeds.first(20)
                .forEach(seed -> assertThatCode(() -> work(new SplittableRandom(seed)))
                        .as("seed %d", seed)
                        .doesNotThrowAnyException());
    }

    private static void work(SplittableRandom random) throws IOException {
        FreeSpace space = new FreeSpace(new BitSet(), List.of(), FAULTS);
        List<Pointer> tree = List.of();
        NavigableMap<Long, List<Pointer>> pinned = new TreeMap<>();
        for (long generation = 1; generation < 60; generation++) {
            BitSet needed = blocksOf(
                    Stream.concat(tree.stream(), pinned.values().stream().flatMap(List::stream)));
            assertThat(space.end()).isEqualTo(needed.length());
            space.begin(1 << random.nextInt(5), space.end() + random.nextInt(20));
            List<Pointer> next = new ArrayList<>(tree);
            for (int i = random.nextInt(8); i > 0 && !next.isEmpty(); i--) {
                space.retire(next.remove(random.nextInt(next.size())), true, generation);
            }
            for (int i = random.nextInt(8); i > 0; i--) {
                int count = 1 + random.nextInt(random.nextBoolean() ? 2 : 24);
                int start = space.allocate(count, Lifetime.values()[random.nextInt(4)], true);
                assertThat(needed.get(start, start + count).isEmpty()).isTrue();
                needed.set(start, start + count);
                next.add(new Pointer(start, generation, count * BLOCK_BYTES, false, 0));
            }
            if (random.nextInt(5) == 0) {
                space.rollBack(generation);
            } else {
                space.commit();
                tree = next;
                pinned.put(generation, tree);
            }
            pinned.keySet().removeIf(any -> random.nextInt(3) == 0);
            space.release(pinned.keySet().stream().mapToLong(Long::longValue).toArray(), (start, count) -> {});
            assertThat(BitSet.valueOf(space.mapBlock(0))).isEqualTo(blocksOf(tree.stream()));
        }
    }

    private static BitSet blocksOf(Stream<Pointer> pointers) {
        BitSet blocks = new BitSet();
        pointers.forEach(pointer -> blocks.set((int) pointer.block(), (int) pointer.block() + pointer.blocks()));
        return blocks;
    }

    private List<Integer> release(long... pinned) {
        List<Integer> freed = new ArrayList<>();
        space.release(
                pinned, (start, count) -> IntStream.range(start, start + count).forEach(freed::add));
        return freed;
    }

    private static Pointer at(long block, int count) {
        return new Pointer(block, 1, count * BLOCK_BYTES, false, 0);
    }
}
