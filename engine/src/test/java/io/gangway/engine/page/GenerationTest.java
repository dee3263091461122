package io.gangway.engine.page;

import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.gangway.TestStores;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.Engine;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Call.Kind;
import io.gangway.io.Environment;
import io.gangway.io.Failure;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.Waits;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoreFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GenerationTest {
    private static final Path HOME = Path.of("/pages").toAbsolutePath();
    private static final long[] NO_PINS = {};

    private final SimulatedDisk disk = new SimulatedDisk();
    private final List<Pointer> extents = new ArrayList<>();
    private Settings settings;
    private PageStore pages;

    private interface Change {
        void make(Generation generation) throws IOException;
    }

    @AfterEach
    void close() throws IOException {
        pages.close();
    }

    /** One block of the map covers 128 MiB, so no smaller store has a block that can be left as it is. */
    @Test
    void ofAMapOfTwoBlocksOnlyTheChangedOneIsWrittenAndNoneIsLeaked() throws IOException {
        open(Sizes.DEFAULT);
        publish(generation -> add(generation, 130));
        List<Pointer> first = map();
        assertThat(first).hasSize(2);

        publish(generation -> generation.retire(extents.remove(0)));
        publish(generation -> {});
        List<Pointer> moved = map();
        assertThat(moved).as("blocks beyond the tree are moved down").allMatch(block -> block.block() < 300);

        publish(generation -> generation.retire(extents.remove(extents.size() - 1)));
        assertThat(map()).startsWith(moved.get(0)).doesNotContain(moved.get(1));
        Pointer second = map().get(1);

        publish(generation -> generation.retire(extents.remove(0)));
        assertThat(map()).endsWith(second).doesNotContain(moved.get(0));

        publish(generation -> {
            extents.forEach(generation::retire);
            extents.clear();
        });
        publish(generation -> {});
        assertThat(map()).isEmpty();
        assertThat(pages.truncate()).isLessThanOrEqualTo(2);
    }

    @Test
    void anExtentCanBeLoweredOnlyIntoAHoleBeneathIt() throws IOException {
        open(Sizes.DEFAULT);
        publish(generation -> add(generation, 3));

        publish(generation -> generation.retire(extents.remove(1)));

        publish(generation ->
                assertThat(extents.stream().map(generation::canLower)).containsExactly(false, true));
    }

    @Test
    void generationsThatFailLeaveNoFileInUse() throws IOException {
        open(SmallSizes.SMALLEST);
        for (int file = 0; file < 8; file++) {
            String name = "pages-00000" + file;
            disk.faults().failOnce(call -> call.is(Kind.WRITE, name));
            assertThatIOException().isThrownBy(() -> publish(generation -> add(generation, 1)));
        }

        assertThat(disk.openFiles())
                .as("the root and the page files")
                .isEqualTo(1 + settings.sizes().openPageFiles());
    }

    private void open(Sizes sizes) throws IOException {
        settings = TestStores.settings(
                HOME, StoreFixture.smallest().build(), new Environment(disk, new SteppedClock(), false), sizes);
        Engine.open(settings).close();
        pages = PageStore.open(settings, HOME.resolve("root"), new Waits());
    }

    private void add(Generation generation, int mebibytes) throws IOException {
        ByteBuffer zeros = ByteBuffer.allocate(MIB);
        for (int i = 0; i < mebibytes; i++) {
            extents.add(generation.write(zeros, false, Heat.UNCACHED));
            assertThat(extents.get(extents.size() - 1).generation()).isEqualTo(generation.number());
        }
    }

    /** Publishes a change, and checks that the stored map has exactly the extents. */
    private void publish(Change change) throws IOException {
        Pacer pacer = Pacer.alone(
                settings.forCheckpoints().schedule(),
                settings.pacing(),
                settings.sizes().newDiskModel(),
                settings.clock());
        try (Generation generation = pages.begin(pacer, new Failure(), true)) {
            change.make(generation);
            generation.publish(new Manifest(
                    generation.number(), HistoryPoint.START, 0, 0, null, List.of(), Keys.EMPTY, List.of()));
        }
        pages.release(NO_PINS);
        BitSet wanted = new BitSet();
        extents.forEach(extent -> wanted.set((int) extent.block(), (int) extent.block() + extent.blocks()));
        assertThat(pages.readMap(pages.current().manifest())).isEqualTo(wanted);
    }

    private List<Pointer> map() {
        return pages.current().manifest().map();
    }
}
