package io.gangway.simulation;

import static io.gangway.io.Concurrently.awaitThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.CorruptionException;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreFailedException;
import io.gangway.TestStores;
import io.gangway.io.Clock;
import io.gangway.io.Disk;
import io.gangway.io.DiskFile;
import io.gangway.io.Environment;
import io.gangway.io.Home;
import io.gangway.io.SystemDisk;
import io.gangway.testing.Quiet;
import io.gangway.testing.StoredRoots;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real kernel and ext4, over a device that loses its write cache or fails. Needs root. */
@Tag("real-faults")
@ExtendWith(Quiet.class)
class PowerCutTest {
    private static final Path TOOL = Path.of("../tools/power-cut-disk");
    private static final int CUTS_TO_A_REBOOT = 10;

    private final SplittableRandom random = new SplittableRandom(Long.getLong("seed", 1));
    private final Map<Integer, Long> acknowledged = new ConcurrentHashMap<>();
    private Path device;
    private Path live;
    private Store store;
    private Ledger ledger;
    private CompletableFuture<Void> writers;
    private int cutsWithUnflushedSectors;
    private int cutsOnAPartWayRoot;
    private int cutsWithRuns;

    @BeforeEach
    void startTheDevice(@TempDir Path parent) throws IOException {
        device = parent.resolve("device");
        live = Path.of(tool("start", 128));
    }

    @AfterEach
    void stopTheDevice() throws IOException {
        stopWork();
        tool("stop");
    }

    @ParameterizedTest
    @EnumSource
    void powerCutsAndRebootsLoseNothing(SyncMethod method) throws IOException {
        int cuts = Integer.getInteger("cuts", 250);
        startWork(Ledger.open(live.resolve("store"), method));
        for (int cut = 1; cut <= cuts; cut++) {
            if (cut % CUTS_TO_A_REBOOT == 0) {
                cutAndReboot(method);
            } else {
                cutAndAudit(25 * random.nextInt(4));
            }
        }
        assertThat(cutsWithUnflushedSectors).isPositive();
        assertThat(cutsOnAPartWayRoot).isPositive();
        assertThat(cutsWithRuns).isPositive();
        System.out.printf(
                "%s: %d cuts, %d with unflushed sectors, %d on a part-way root, %d with runs; commits by writer %s%n",
                method, cuts, cutsWithUnflushedSectors, cutsOnAPartWayRoot, cutsWithRuns, acknowledged);
    }

    @ParameterizedTest
    @EnumSource
    void aDeviceErrorStopsTheStoreAndLosesNothing(SyncMethod method) throws IOException {
        startWork(Ledger.open(live.resolve("store"), method));
        for (int round = 0; round < 10; round++) {
            awaitProgress();
            tool("fail", round % 2 == 0 ? 1 : 1_000_000);
            assertThatThrownBy(() -> writers.get(1, TimeUnit.MINUTES)).hasCauseInstanceOf(StoreFailedException.class);
            stopWork();
            tool("heal");
            // Without a reboot, so the cache still shows what never reached the device.
            startWork(Ledger.open(live.resolve("store"), method));
            cutAndAudit(0);
        }
    }

    @Test
    void theControlThatSkipsTheLogsSyncDoesLoseCommits() throws IOException {
        // With no checkpoint, whose root would show recovery that the log is short.
        startWork(TestStores.open(
                live.resolve("store"),
                Options.builder().build(),
                new Environment(withoutLogSyncs(SystemDisk.INSTANCE), Clock.SYSTEM, true)));
        int losses = 0;
        for (int cut = 0; cut < 20; cut++) {
            // Commits that wait for no disk would soon fill it, so they come in short bursts.
            awaitProgress();
            ledger.stop();
            writers.join();
            try {
                cutAndAudit(0);
            } catch (AssertionError e) {
                assertThat(e).hasMessageContaining("the last commit of writer");
                losses++;
            } catch (CorruptionException e) {
                // A later frame did reach the device, and so recovery itself noticed the loss.
                assertThat(e).hasMessageContaining("a frame that was durable");
                losses++;
            }
            startWriters();
        }
        System.out.println("The control lost commits in " + losses + " of 20 cuts");
        assertThat(losses).isPositive();
    }

    private void startWork(Store opened) {
        store = opened;
        new Ledger(store).audit(acknowledged);
        startWriters();
    }

    private void startWriters() {
        ledger = new Ledger(store);
        writers = ledger.start((writer, number) -> acknowledged.merge(writer, number, Math::max));
    }

    private void stopWork() {
        if (store != null) {
            ledger.stop();
            writers.exceptionally(reportedElsewhere -> null).join();
            store.close();
        }
    }

    private void awaitProgress() {
        long wanted = acknowledged.getOrDefault(0, 0L) + 1 + random.nextInt(10);
        awaitThat(() -> acknowledged.getOrDefault(0, 0L) >= wanted || writers.isDone());
        writers.getNow(null);
    }

    /** Saves an image, and returns what had been acknowledged while the device was stalled before it. */
    private Map<Integer, Long> cut(int percentKept) throws IOException {
        awaitProgress();
        tool("hold");
        Map<Integer, Long> promised = Map.copyOf(acknowledged);
        tool("cut", "image", percentKept, random.nextInt(1_000_000));
        cutsWithUnflushedSectors += tool("status").endsWith(" 0") ? 0 : 1;
        return promised;
    }

    private void cutAndAudit(int percentKept) throws IOException {
        Map<Integer, Long> promised = cut(percentKept);
        Path image = Path.of(tool("mount", "image"));
        cutsOnAPartWayRoot += StoredRoots.isPartWay(SystemDisk.INSTANCE, image.resolve("store")) ? 1 : 0;
        cutsWithRuns += StoredRoots.haveRuns(SystemDisk.INSTANCE, image.resolve("store")) ? 1 : 0;
        try (Store recovered = Ledger.open(image.resolve("store"), SyncMethod.FDATASYNC)) {
            new Ledger(recovered).audit(promised);
        } finally {
            tool("drop", "image");
        }
    }

    private void cutAndReboot(SyncMethod method) throws IOException {
        Map<Integer, Long> promised = cut(50);
        stopWork();
        tool("reboot", "image");
        tool("drop", "image");
        acknowledged.clear();
        acknowledged.putAll(promised);
        startWork(Ledger.open(live.resolve("store"), method));
    }

    private String tool(String verb, Object... arguments) throws IOException {
        List<Object> command = new ArrayList<>(List.of(TOOL, verb, device));
        command.addAll(List.of(arguments));
        return Shell.run(command.toArray());
    }

    private static Disk withoutLogSyncs(Disk real) {
        return proxy(Disk.class, (disk, method, arguments) -> {
            Object result = call(real, method, arguments);
            if (result instanceof Home home) {
                return proxy(
                        Home.class,
                        (self, use, with) ->
                                use.getName().equals("disk") ? withoutLogSyncs(home.disk()) : call(home, use, with));
            }
            return result instanceof DiskFile && arguments[0].toString().endsWith(".log")
                    ? proxy(
                            DiskFile.class,
                            (file, use, with) -> use.getName().equals("sync") ? null : call(result, use, with))
                    : result;
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
