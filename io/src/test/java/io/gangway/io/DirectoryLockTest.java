package io.gangway.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DirectoryLockTest {
    @TempDir
    Path directory;

    /** Tries the lock, says how it went, and keeps it for as long as its parent lives. */
    static final class Rival {
        public static void main(String[] arguments) throws IOException {
            try {
                Closeable held = lock(Path.of(arguments[0]));
                System.out.println("locked");
                System.in.readAllBytes();
                held.close();
            } catch (DirectoryLockedException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    @Test
    void deletingTheLockFilesLetsNobodyIn() throws IOException {
        Files.createFile(directory.resolve("data"));
        try (Home held = lock(directory)) {
            for (String name : DirectoryLock.FILES) {
                Files.delete(directory.resolve(name));
            }
            assertThatThrownBy(() -> lock(directory)).hasMessageContaining("this process");
            assertRivalIsRefused();
            held.watch();
            assertThat(held.failure().cause()).isNull();
        }
    }

    @Test
    void aLockThatCopyingTheFilesDroppedIsTakenAgain() throws IOException {
        Files.createFile(directory.resolve("data"));
        try (Home held = lock(directory)) {
            dropLocksByReading();
            held.watch();
            assertRivalIsRefused();
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "A lock belongs to its handle there, so reading drops none")
    void aRivalThatGotInMeanwhileStopsTheFirstHolder() throws IOException {
        Files.createFile(directory.resolve("data"));
        try (Home held = lock(directory)) {
            dropLocksByReading();
            try (ChildJvm rival = new ChildJvm(Rival.class, directory)) {
                assertThat(rival.readLine()).isEqualTo("locked");
                for (int i = 0; i < 3; i++) {
                    held.watch();
                }
            }
            assertThat(held.failure().cause()).hasMessageContaining("opened by another process");
        }
    }

    private void dropLocksByReading() throws IOException {
        Files.readAllBytes(directory.resolve("lock"));
        Files.readAllBytes(directory.resolve("data"));
    }

    private void assertRivalIsRefused() throws IOException {
        try (ChildJvm rival = new ChildJvm(Rival.class, directory)) {
            assertThat(rival.readLine()).contains("another process");
        }
    }

    @Test
    void aKilledHolderLetsGo() throws IOException {
        try (ChildJvm rival = new ChildJvm(Rival.class, directory)) {
            assertThat(rival.readLine()).isEqualTo("locked");
            assertThatThrownBy(() -> lock(directory)).hasMessageContaining("another process");
        }
        lock(directory).close();
    }

    @Test
    void refusalsInThisProcessLeaveTheLockHeldAgainstOthers() throws Exception {
        Closeable held = lock(directory);
        System.gc();
        assertThatThrownBy(() -> lock(directory)).hasMessageContaining("this process");
        assertThatThrownBy(this::lockFromAnotherClassLoader).cause().hasMessageContaining("this process");
        try (ChildJvm rival = new ChildJvm(Rival.class, directory)) {
            assertThat(rival.readLine()).contains("another process");
        }
        held.close();
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Symbolic links need a privilege there, and Wine makes none")
    void aRefusalThroughASymbolicLinkLeavesTheLockHeldAgainstOthers(@TempDir Path elsewhere) throws IOException {
        Path alias = Files.createSymbolicLink(elsewhere.resolve("alias"), directory);
        try (Home held = lock(directory)) {
            System.gc();
            assertThatThrownBy(() -> lock(alias)).hasMessageContaining("this process");
            assertRivalIsRefused();
        }
    }

    private static Home lock(Path path) throws IOException {
        Home home = SystemDisk.INSTANCE.enter(path, path.resolve("data"), true);
        try {
            home.lock(true);
            home.anchor("data");
            return home;
        } catch (IOException e) {
            home.close();
            throw e;
        }
    }

    private void lockFromAnotherClassLoader() throws Exception {
        URL classes = SystemDisk.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
            Class<?> other = loader.loadClass(SystemDisk.class.getName());
            Object home = other.getMethod("enter", Path.class, Path.class, boolean.class)
                    .invoke(other.getField("INSTANCE").get(null), directory, directory.resolve("data"), false);
            try (Closeable closed = (Closeable) home) {
                loader.loadClass(Home.class.getName())
                        .getMethod("lock", boolean.class)
                        .invoke(closed, true);
            }
        }
    }
}
