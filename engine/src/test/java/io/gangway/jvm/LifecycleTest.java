package io.gangway.jvm;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Durability;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.StoreLockedException;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.io.Concurrently;
import io.gangway.testing.Jvm;
import io.gangway.wal.SyncMethod;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Opening and closing, as an application server does it. */
class LifecycleTest {
    @TempDir
    Path directory;

    @Test
    void aRefusedSecondOpenLeavesTheLockHeld() throws Exception {
        Path home = directory.resolve("store");
        try (Store store = Store.open(home);
                URLClassLoader loader = Jvm.isolatedLoader()) {
            // Symbolic links need a privilege on Windows, and Wine makes none.
            Path alias = OS.WINDOWS.isCurrentOs()
                    ? directory.resolve("STORE")
                    : Files.createSymbolicLink(directory.resolve("alias"), home);
            assertThatThrownBy(() -> Store.open(home)).isInstanceOf(StoreLockedException.class);
            assertThatThrownBy(() -> Store.open(alias)).isInstanceOf(StoreLockedException.class);
            assertThatThrownBy(() -> runIn(loader, Use.class, home))
                    .cause()
                    .matches(e -> e.getClass().getName().equals(StoreLockedException.class.getName()));
            assertThatThrownBy(() -> Jvm.run(Use.class, home, 64))
                    .hasMessageContainingAll("StoreLockedException", "another process");
            store.put(store.table("t"), bytes(1), bytes(2));
        }
        Use.main(home.toString());
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void hundredsOfCyclesLeakNoThreadDescriptorOrDirectMemory() throws Exception {
        Jvm.run(Cycles.class, directory, 128);
    }

    @Test
    void theClassLoaderIsCollectedAfterClose() throws Exception {
        Jvm.run(Redeploy.class, directory, 128);
    }

    @Test
    @Tag("real-faults")
    void directWorksOnRamfsWhichRefusesIt() throws Exception {
        assertThat(exec("mount", "-t", "ramfs", "ramfs", directory.toString())).isZero();
        try {
            Options direct = Options.builder().syncMethod(SyncMethod.DIRECT).build();
            for (int opening = 0; opening < 2; opening++) {
                try (Store store = Store.open(directory, direct)) {
                    store.put(store.table("t"), bytes(opening), bytes(7));
                    assertThat(store.get(store.table("t"), bytes(0))).containsExactly(7);
                }
            }
        } finally {
            assertThat(exec("umount", directory.toString())).isZero();
        }
    }

    private static int exec(String... command) throws Exception {
        return new ProcessBuilder(command).start().waitFor();
    }

    private static void runIn(ClassLoader loader, Class<?> main, Path directory) throws Exception {
        String[] arguments = {directory.toString()};
        loader.loadClass(main.getName()).getMethod("main", String[].class).invoke(null, (Object) arguments);
    }

    /** Touches all that starts a thread or takes memory, and leaves things open for close to end. */
    public static final class Use {
        public static void main(String... arguments) {
            try (Store store = Store.open(Path.of(arguments[0]))) {
                Table<byte[], byte[]> table = store.table("t");
                store.put(table, bytes(1), new byte[100 * KIB]);
                Transaction locking = store.begin();
                locking.getForUpdate(table, bytes(2));
                Transaction waiting = store.begin();
                waiting.put(table, bytes(2), bytes());
                var future = waiting.commitAsync().thenRun(() -> {});
                locking.rollback();
                future.join();
                for (int i = 0; i < 40; i++) {
                    Transaction queueing = store.begin();
                    queueing.delete(table, bytes(0, i));
                    queueing.commit(Durability.DEFERRED);
                    store.first(table, Range.from(bytes(0, 20 - i / 2)));
                }
                store.begin().prepare(bytes(1)).commit();
                store.compact();
                store.verify();
                store.scan(table, Range.all()).next();
                store.snapshot().get(table, bytes(1));
                store.begin().getForUpdate(table, bytes(1));
            }
        }
    }

    static final class Cycles {
        public static void main(String[] arguments) {
            Use.main(arguments);
            long descriptors = Jvm.descriptors();
            long directBytes = Jvm.directBytes();
            for (int i = 0; i < 200; i++) {
                Use.main(arguments);
                assertThat(Jvm.storeThreads()).isEmpty();
                assertThat(Jvm.directBytes()).isLessThan(directBytes + 64 * KIB);
            }
            // The JVM itself opens a file now and then, and the class path's jars as it needs them.
            assertThat(Jvm.descriptors()).isLessThan(descriptors + 20);
        }
    }

    static final class Redeploy {
        public static void main(String[] arguments) throws Exception {
            WeakReference<ClassLoader> loader = deploy(Path.of(arguments[0]));
            Concurrently.awaitThat(() -> {
                System.gc();
                return loader.get() == null;
            });
        }

        /** Uses the store from a thread that lives on, as a server's pooled threads do. */
        private static WeakReference<ClassLoader> deploy(Path directory) throws Exception {
            try (URLClassLoader loader = Jvm.isolatedLoader()) {
                runIn(loader, Use.class, directory);
                runIn(loader, Use.class, directory);
                return new WeakReference<>(loader);
            }
        }
    }
}
