package io.gangway.engine.tree;

import static io.gangway.engine.tree.TreeRig.put;
import static io.gangway.io.Disk.BLOCK_BYTES;
import static io.gangway.testing.Bytes.MIB;
import static io.gangway.testing.Bytes.bytes;
import static io.gangway.testing.Bytes.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.CorruptionException;
import io.gangway.engine.common.Changes.Change;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Direction;
import io.gangway.engine.common.KeyRange;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Source;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Heat;
import io.gangway.engine.page.PageCache;
import io.gangway.engine.page.PageFiles;
import io.gangway.engine.page.PageReader;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Gate;
import io.gangway.io.Memory;
import io.gangway.io.Waits;
import io.gangway.testing.Batches;
import io.gangway.testing.Seeds;
import io.gangway.testing.Task;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TreeTest {
    private static final int KEYS = 3000;

    @AutoClose
    private final TreeRig rig = new TreeRig();

    private final NavigableMap<byte[], byte[]> model = new TreeMap<>(Keys.ORDER);

    TreeTest() throws IOException {}

    static LongStream seeds() {
        return Seeds.first(4);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyRoundOfAMergeGivesAWholeTreeWithExactlyTheChangesSoFar(long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        int tallest = 0;
        for (int merge = 0; merge < 12; merge++) {
            for (List<Change> left = randomChanges(random); !left.isEmpty(); ) {
                int patience = 1 + random.nextInt(800);
                byte[] resumeAt = rig.merge(left, () -> random.nextInt(patience) == 0);
                Predicate<Change> done = change -> resumeAt == null || Keys.compare(change.key(), resumeAt) < 0;
                left.stream().filter(done).forEach(this::applyToModel);
                left = left.stream().filter(done.negate()).toList();
                rig.check();
                assertScans(random);
                tallest = Math.max(tallest, rig.tree().height());
            }
            IntStream.range(0, KEYS)
                    .mapToObj(TreeTest::key)
                    .forEach(key ->
                            assertThat(rig.tree().get(key, deadline -> false)).isEqualTo(model.get(key)));
        }
        assertThat(tallest).isGreaterThan(2);
    }

    @Test
    void aDeletedRangeIsFreedWithoutReadingItsLeaves() throws IOException {
        rig.merge(IntStream.range(0, KEYS)
                .mapToObj(number -> put(key(number), new byte[1000]))
                .toList());
        long pagesBefore = rig.pages.liveBytes() / BLOCK_BYTES;
        long callsBefore = rig.disk.faults().calls();

        rig.merge(List.of(new Change(key(10), key(KEYS - 10), null)));

        assertThat(rig.disk.faults().calls() - callsBefore).isLessThan(pagesBefore / 4);
        assertThat(rig.pages.liveBytes() / BLOCK_BYTES).isLessThan(15);
        rig.check();
    }

    @ParameterizedTest(name = "the key at {0} repeats an earlier one")
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void keysThatDoNotRiseAreRefusedWithinAPageAndBetweenTwo(int place) throws IOException {
        List<Change> changes = IntStream.range(0, 12)
                .mapToObj(number -> put(key(number == place ? number - 1 : number), new byte[1200]))
                .toList();

        assertThatThrownBy(() -> rig.merge(changes))
                .isInstanceOf(CorruptionException.class)
                .hasMessageContaining("out of order");

        assertThat(rig.tree().top()).isNull();
        rig.check();
    }

    @Test
    void aKeyBelowASubtreeThatWasKeptIsRefused() throws IOException {
        rig.merge(IntStream.range(0, 60)
                .mapToObj(number -> put(key(number), new byte[1000]))
                .toList());

        assertThatThrownBy(() -> rig.merge(List.of(put(key(40), bytes()), put(key(1), bytes()))))
                .hasMessageContaining("out of order");
    }

    @Test
    void aLeafThatIsOutOfOrderOrOutOfPlaceIsNotWrittenAgainAsAPatch() throws IOException {
        try (Generation generation = rig.begin()) {
            TreeBuilder builder = new TreeBuilder(generation, Tree.NO_RUN);
            for (Page leaf : List.of(leafOf(10, 30, 20, 40), leafOf(10, 20, 20, 40), leafOf(4, 20), leafOf(10, 50))) {
                assertThatThrownBy(() -> builder.addPatchedLeaf(leaf, false, Heat.UNCACHED, key(5), key(50)))
                        .hasMessageContaining("out of order");
            }
            builder.addPatchedLeaf(leafOf(5, 49), false, Heat.UNCACHED, key(5), key(50));
        }
    }

    /** The other thread keeps giving the cache's one slot to a page with the same key and another value. */
    @Test
    void aGetNeverTrustsALeafWhoseSlotWasReusedWhileItRead() throws IOException {
        byte[] value = noise(1, 3800);
        rig.merge(List.of(put(key(0), value)));
        Pointer leaf = rig.tree().top();
        byte[] real = rig.pages.reader().readFromDisk(leaf);
        Page decoy = Page.parse(real.clone());
        PageWriter.overwrite(decoy, key(0), ByteBuffer.wrap(noise(2, value.length)));
        Pointer elsewhere = new Pointer(leaf.block() + 100, 1, BLOCK_BYTES, false, 0);
        AtomicLong gets = new AtomicLong();
        try (PageFiles files = new PageFiles(rig.disk, TreeRig.HOME, MIB, false, 1);
                PageCache cache = new PageCache(BLOCK_BYTES);
                PageReader reader = new PageReader(files, cache, Memory.ofJvm().buffers(), new Waits())) {
            Tree tree = new Tree(reader, leaf, 1, Tree.NO_RUN);
            Task<Void> churn = Task.run(() -> {
                for (int swaps = 0; swaps < 300_000 || gets.get() < 100_000; swaps++) {
                    cache.put(leaf, ByteBuffer.wrap(real), Heat.PROBATION);
                    cache.put(elsewhere, ByteBuffer.wrap(decoy.array()), Heat.PROBATION);
                }
            });
            long wrong = 0;
            while (!churn.isDone()) {
                wrong += Arrays.equals(tree.get(key(0), deadline -> false), value) ? 0 : 1;
                gets.incrementAndGet();
            }
            churn.join();
            assertThat(wrong).as("wrong values in %s gets", gets).isZero();
        }
    }

    @Test
    void aPageReadsTheSameInTheCacheAndAsACopy() {
        long generation = 0xFEDC_BA98_7654L;
        Pointer extent = new Pointer(7, 8, 9000, false, 10);
        List<Entry> entries = List.of(entry(1), Entry.pointing(key(2), extent, Deadline.NONE, Heat.UNCACHED), entry(4));
        byte[] bytes = PageWriter.encode(entries, 0, Tree.NO_RUN, generation);
        ByteBuffer memory = ByteBuffer.allocateDirect(2 * BLOCK_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(BLOCK_BYTES, bytes);

        for (Page page : List.of(Page.parse(bytes), Page.in(memory, BLOCK_BYTES))) {
            assertThat(List.of(page.count(), page.level(), page.blocks(), page.generation()))
                    .containsExactly(3, 0, 1, generation);
            assertThat(IntStream.range(0, 6).map(number -> page.search(key(number), 0)))
                    .containsExactly(-1, 0, 1, -3, 2, -4);
            assertThat(page.key(2)).isEqualTo(key(4));
            assertThat(page.value(2)).isEqualTo(bytes(4));
            assertThat(page.pointer(1)).isEqualTo(extent);
            assertThat(page.compareKey(1, bytes(0))).isPositive();
        }
    }

    private static Page leafOf(int... numbers) {
        return Page.parse(PageWriter.encode(
                IntStream.of(numbers).mapToObj(TreeTest::entry).toList(), 0, Tree.NO_RUN, 1));
    }

    private static Entry entry(int number) {
        return new Entry(key(number), bytes(number), 0, 1, null, Deadline.NONE, Heat.UNCACHED);
    }

    /** Neighbours share a long start, so that separators are long and the tree grows tall. */
    private static byte[] key(int number) {
        return Batches.key("%03d%s%04d".formatted(number / 100, "-".repeat(200), number));
    }

    private List<Change> randomChanges(SplittableRandom random) {
        List<Change> changes = new ArrayList<>();
        int gap = 1 + random.nextInt(model.isEmpty() ? 1 : 20);
        for (int number = random.nextInt(gap); number < KEYS; number += 1 + random.nextInt(gap)) {
            int roll = random.nextInt(100);
            if (roll == 0) {
                int end = number + 1 + random.nextInt(80);
                changes.add(new Change(key(number), key(end), null));
                number = end;
            } else if (roll < 15) {
                changes.add(new Change(key(number), null, null));
            } else {
                changes.add(put(key(number), noise(random.nextLong(), roll < 90 ? 100 : random.nextInt(6000))));
            }
        }
        return changes;
    }

    private void applyToModel(Change change) {
        model.subMap(change.key(), change.end() == null ? Keys.successor(change.key()) : change.end())
                .clear();
        if (change.value() != null) {
            model.put(change.key(), change.value().array());
        }
    }

    private void assertScans(SplittableRandom random) {
        int from = random.nextInt(KEYS);
        KeyRange range = new KeyRange(key(from), key(from + random.nextInt(300)));
        NavigableMap<byte[], byte[]> wanted = model.subMap(range.lower(), true, range.upper(), false);
        for (Direction direction : Direction.values()) {
            Source source = rig.tree().scan(range, direction, new Gate());
            source.seek(direction.start(range));
            (direction == Direction.FORWARD ? wanted : wanted.descendingMap()).forEach((key, value) -> {
                assertThat(source.key()).isEqualTo(key);
                assertThat(source.value()).isEqualTo(value);
                source.advance();
            });
            assertThat(source.atEnd()).isTrue();
        }
    }
}
