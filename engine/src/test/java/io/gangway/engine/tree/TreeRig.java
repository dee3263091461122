package io.gangway.engine.tree;

import static io.gangway.testing.Bytes.KIB;

import io.gangway.Options;
import io.gangway.TestStores;
import io.gangway.checkpoint.policy.Pacer;
import io.gangway.engine.Engine;
import io.gangway.engine.common.Changes;
import io.gangway.engine.common.HistoryPoint;
import io.gangway.engine.common.Keys;
import io.gangway.engine.common.Settings;
import io.gangway.engine.common.Sizes;
import io.gangway.engine.page.Generation;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.page.Pointer;
import io.gangway.io.Environment;
import io.gangway.io.Failure;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import io.gangway.io.Waits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A tree on a simulated disk, with no log, buffer or transactions around it. One thread. */
final class TreeRig implements AutoCloseable {
    static final Path HOME = Path.of("/tree").toAbsolutePath();

    final SimulatedDisk disk = new SimulatedDisk();
    final PageStore pages;
    private final Settings settings;

    TreeRig() throws IOException {
        Options options = Options.builder().cacheBytes(64 * KIB).build();
        settings = TestStores.settings(HOME, options, new Environment(disk, new SteppedClock(), false), Sizes.DEFAULT);
        Engine.open(settings).close();
        pages = PageStore.open(settings, HOME.resolve("root"), new Waits());
    }

    static Changes.Change put(byte[] key, byte[] value) {
        return new Changes.Change(key, null, ByteBuffer.wrap(value));
    }

    Tree tree() {
        return Tree.of(pages.reader(), pages.current().manifest());
    }

    void merge(List<Changes.Change> changes) throws IOException {
        merge(changes, () -> false);
    }

    /** Merges for one round, publishes the tree, and returns where the next round must go on. */
    byte[] merge(List<Changes.Change> changes, BooleanSupplier enough) throws IOException {
        Iterator<Changes.Change> next = changes.iterator();
        try (Generation generation = begin()) {
            TreeMerger.Result result = new TreeMerger(tree(), generation, Runnable::run, enough)
                    .apply(() -> next.hasNext() ? next.next() : null);
            generation.publish(
                    manifestOf(generation, result.tree().top(), result.tree().height()));
            return result.resumeAt();
        } finally {
            pages.release(new long[0]);
        }
    }

    static Manifest manifestOf(Generation generation, Pointer top, int height) {
        return new Manifest(generation.number(), HistoryPoint.START, 0, height, top, List.of(), Keys.EMPTY, List.of());
    }

    Generation begin() {
        return pages.begin(
                Pacer.alone(
                        settings.forCheckpoints().schedule(),
                        settings.pacing(),
                        settings.sizes().newDiskModel(),
                        settings.clock()),
                new Failure(),
                true);
    }

    /** Checks the order of the tree, and that it reaches exactly the blocks of its map. */
    void check() {
        TreeChecker checker =
                new TreeChecker(pages.reader(), pages.readMap(pages.current().manifest()), () -> {});
        checker.check(tree(), key -> true);
        checker.checkAllReached();
    }

    @Override
    public void close() throws IOException {
        pages.close();
    }
}
