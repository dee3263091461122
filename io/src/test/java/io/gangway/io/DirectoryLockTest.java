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
import org.junit.jupiter.api.io.TempDir;

class DirectoryLockTest {
    @TempDir
    Path directory;

    /** Tries the lock, says how it went, and keeps it for as long as its parent lives. */
    static final class Rival {
        public static void main(String[] arguments) throws IOException {
            try {
                Closeable held = SystemDisk.INSTANCE.lock(Path.of(arguments[0]), true);
                System.out.println("locked");
                System.in.readAllBytes();
                held.close();
            } catch (DirectoryLockedException e) {
                System.out.println(e.getMessage());
            }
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
    void refusalsInThisProcessLeaveTheLockHeldAgainstOthers(@TempDir Path elsewhere) throws Exception {
        Path alias = Files.createSymbolicLink(elsewhere.resolve("alias"), directory);
        Closeable held = lock(directory);
        System.gc();
        assertThatThrownBy(() -> lock(directory)).hasMessageContaining("this process");
        assertThatThrownBy(() -> lock(alias)).hasMessageContaining("this process");
        assertThatThrownBy(this::lockFromAnotherClassLoader).cause().hasMessageContaining("this process");
        try (ChildJvm rival = new ChildJvm(Rival.class, directory)) {
            assertThat(rival.readLine()).contains("another process");
        }
        held.close();
    }

    private static Closeable lock(Path path) throws IOException {
        return SystemDisk.INSTANCE.lock(path, true);
    }

    private void lockFromAnotherClassLoader() throws Exception {
        URL classes = SystemDisk.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
            Class<?> other = loader.loadClass(SystemDisk.class.getName());
            other.getMethod("lock", Path.class, boolean.class)
                    .invoke(other.getField("INSTANCE").get(null), directory, true);
        }
    }
}
