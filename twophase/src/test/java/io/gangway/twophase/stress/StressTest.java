package io.gangway.twophase.stress;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.TestStores;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.common.Sizes;
import io.gangway.io.Call;
import io.gangway.io.Clock;
import io.gangway.io.Concurrently;
import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.Threads;
import io.gangway.testing.Quiet;
import io.gangway.testing.Seeds;
import io.gangway.testing.SmallSizes;
import io.gangway.testing.StoredRoots;
import io.gangway.twophase.ResourceManager;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real threads on the simulated disk, where every transaction, snapshot, backup and crash image must equal one exact
 * state of the {@link Model}. A seed fixes the sizes and each thread's choices, but not how the threads interleave.
 *
 * <p>A run ends when it has done enough of everything, so its length is a matter of counts and not of time.
 */
@ExtendWith(Quiet.class)
class StressTest {
    private static final Path HOME = Path.of("/stressed");
    private static final Map<String, Integer> WANTED = Map.of(
            "snapshots", 300, "gets", 1000, "backups", 3, "compactions", 3, "crashes", 25, "part-way crashes", 2);
    private static final int WANTED_OF_EACH_WAY = 80;

    private record Image(SimulatedDisk disk, int durableDepth) {}

    private interface Step {
        void run(SplittableRandom random) throws Exception;
    }

    private final Model model = new Model();
    private final Auditor auditor = new Auditor(model);
    private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();
    private final AtomicReference<CompletableFuture<Image>> wantedImage = new AtomicReference<>();
    private final List<CompletableFuture<Void>> threads = new ArrayList<>();
    private volatile boolean stopped;
    private SplittableRandom seeds;
    private SimulatedDisk disk;
    private Options options;
    private Sizes sizes;

    static LongStream seeds() {
        return Seeds.first(3);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyReaderBackupAndCrashImageEqualsOneExactState(long seed) {
        configure(seed);
        try (Store store = open(disk, HOME)) {
            Tables tables = fill(store);
            disk.faults().beforeEachCall(this::disturb);
            startThreads(tables);
            try {
                Concurrently.awaitThat(() ->
                        (hasDoneEnough() && (!spills(seed) || counts.containsKey("crashes with runs"))) || stopped);
            } finally {
                stopped = true;
                threads.forEach(CompletableFuture::join);
                System.out.println("Seed " + seed + ": " + store.stats().checkpoints() + " checkpoints, " + counts);
            }
            store.sync();
            model.assertOneChainTo(auditor.audit(store, model.visibleDepth()));
            assertThat(counts).containsKey("conflicts");
        }
    }

    private void configure(long seed) {
        seeds = new SplittableRandom(seed);
        disk = new SimulatedDisk(seed);
        do {
            sizes = SmallSizes.draw(seeds);
        } while (sizes.roundBytes() > 64 * KIB || spills(seed) != (sizes.sweep().cheapRatio() == 0));
        options = Options.builder()
                .writeBufferBytes(seed % 2 == 0 ? 96 * KIB : 512 * KIB)
                .cacheBytes(seed % 3 == 0 ? MIB : 64 * KIB)
                .maxLogBytes(4 * MIB)
                .lockTimeout(Duration.ofMinutes(1))
                .build();
    }

    private static boolean spills(long seed) {
        return seed % 3 != 0;
    }

    private Store open(SimulatedDisk on, Path directory) {
        return TestStores.open(directory, options, new Environment(on, Clock.SYSTEM, true), sizes);
    }

    private Tables fill(Store store) {
        Tables tables = Tables.of(store);
        int id = model.nextId();
        int[] cells = new int[Tables.CELLS];
        Arrays.fill(cells, id);
        store.update(tx -> {
            for (int cell = 0; cell < cells.length; cell++) {
                int table = cell / Tables.KEYS;
                tx.put(tables.rows().get(table), cell % Tables.KEYS, Tables.value(table, cell % Tables.KEYS, id));
            }
            tx.put(tables.head(), Tables.HEAD_KEY, id);
        });
        model.durable(model.attempt(id, null, cells));
        return tables;
    }

    private void startThreads(Tables tables) {
        ResourceManager manager = ResourceManager.of(tables.store());
        for (int i = 0; i < 4; i++) {
            repeat(0, random -> {
                Writer.Way way = Writer.Way.values()[random.nextInt(Writer.Way.values().length)];
                count(new Writer(tables, model, manager, random).transact(way) ? way.name() : "conflicts");
            });
        }
        for (int i = 0; i < 2; i++) {
            repeat(2, random -> {
                auditor.readSnapshot(tables, random);
                count("snapshots");
            });
        }
        repeat(1, random -> {
            for (int i = 0; i < 10; i++) {
                auditor.get(tables, random);
                count("gets");
            }
        });
        repeat(200, random -> maintain(tables.store(), random));
        repeat(600, random -> backUp(tables.store()));
        repeat(20, random -> crash());
    }

    /**
     * Starts a thread that runs a step until the test stops, with a pause of up to so many milliseconds before each.
     */
    private void repeat(int pauseMillis, Step step) {
        SplittableRandom random = seeds.split();
        threads.add(Concurrently.start(() -> {
            try {
                while (!stopped) {
                    Threads.park(random.nextLong(1 + TimeUnit.MILLISECONDS.toNanos(pauseMillis)));
                    step.run(random);
                }
            } finally {
                stopped = true;
            }
        }));
    }

    private void maintain(Store store, SplittableRandom random) {
        counts.compute("removals", (name, before) -> {
            int removed = (int) Admin.of(store).monitor().expiredKeys();
            return removed == 0 ? null : removed;
        });
        switch (random.nextInt(4)) {
            case 0 -> store.checkpoint();
            case 1 -> store.verify();

            default -> {
                store.compact();
                count("compactions");
            }
        }
    }

    private void backUp(Store store) {
        Path target = Path.of("/backup-" + counts.getOrDefault("backups", 0));
        int atLeast = model.visibleDepth();
        store.backup(target);
        try (Store copy = open(disk.afterPowerCut(atLeast), target)) {
            auditor.audit(copy, atLeast);
        }
        count("backups");
    }

    private void crash() {
        CompletableFuture<Image> wanted = new CompletableFuture<>();
        wantedImage.set(wanted);
        Concurrently.awaitThat(() -> wanted.isDone() || stopped);
        if (wanted.isDone()) {
            Image image = wanted.join();
            if (StoredRoots.isPartWay(image.disk, HOME)) {
                count("part-way crashes");
            }
            if (StoredRoots.haveRuns(image.disk, HOME)) {
                count("crashes with runs");
            }
            try (Store recovered = open(image.disk, HOME)) {
                auditor.audit(recovered, image.durableDepth);
            }
            count("crashes");
        }
    }

    /** Takes a crash image when one is wanted, most often while a root is written, and makes some syncs slow. */
    private void disturb(Call call) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        if (call.isChange() && random.nextInt(call.is(Call.Kind.SYNC, "root") ? 5 : 100) == 0) {
            CompletableFuture<Image> wanted = wantedImage.getAndSet(null);
            if (wanted != null) {
                int durableDepth = model.durableDepth();
                wanted.complete(new Image(disk.afterPowerCut(random.nextLong()), durableDepth));
            }
        }
        if (call.isSync() && random.nextInt(20) == 0) {
            Threads.park(random.nextInt(1_000_000));
        }
    }

    private void count(String what) {
        counts.merge(what, 1, Integer::sum);
    }

    private boolean hasDoneEnough() {
        return counts.containsKey("removals")
                && WANTED.entrySet().stream().allMatch(goal -> counts.getOrDefault(goal.getKey(), 0) >= goal.getValue())
                && Stream.of(Writer.Way.values())
                        .allMatch(way -> counts.getOrDefault(way.name(), 0) >= WANTED_OF_EACH_WAY);
    }
}
