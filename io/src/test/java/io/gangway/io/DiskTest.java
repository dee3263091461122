package io.gangway.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.Disk.Mode;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract of {@link Disk}, which the simulated disk must share with the real one. */
@ParameterizedClass
@ValueSource(strings = {"real", "simulated"})
class DiskTest {
    private Disk disk;
    private Home home;
    private Path directory;
    private Path path;

    DiskTest(String kind) {
        disk = kind.equals("real") ? SystemDisk.INSTANCE : new SimulatedDisk();
    }

    @BeforeEach
    void createDirectories(@TempDir Path parent) throws IOException {
        home = disk.enter(parent.resolve("two/deep"), parent.resolve("two/deep/file"), true);
        disk = home.disk();
        directory = home.path();
        path = directory.resolve("file");
    }

    @AfterEach
    void leave() throws IOException {
        home.close();
    }

    private Home lock(boolean create) throws IOException {
        Home other = disk.enter(directory, path, false);
        try {
            other.lock(create);
            return other;
        } catch (IOException e) {
            other.close();
            throw e;
        }
    }

    @Test
    void aWritePastTheEndLeavesZerosBeforeIt() throws IOException {
        write(path, 3, "abc");
        assertThat(read(path)).isEqualTo("\0\0\0abc");
    }

    @Test
    void aWriteInBlocksWritesEveryByteInItsPlace() throws IOException {
        String text = "0123456789".repeat(1000);
        ByteBuffer bytes = ByteBuffer.allocateDirect(10_002).put(("--" + text).getBytes(StandardCharsets.US_ASCII));
        try (DiskFile file = disk.open(path, Mode.CREATE)) {
            file.writeInBlocks(bytes.position(2), 1);
        }
        assertThat(read(path)).isEqualTo("\0" + text);
    }

    @Test
    void onlyARealDiskOnLinuxTakesCacheHints() {
        boolean linux = System.getProperty("os.name").equals("Linux");
        assertThat(disk.hasCacheHints()).isEqualTo(linux && !(disk instanceof SimulatedDisk));
    }

    @Test
    void aReadSaysWhereTheFileEnds() throws IOException {
        write(path, 0, "abc");
        try (DiskFile file = disk.open(path, Mode.READ)) {
            assertThat(file.read(ByteBuffer.allocateDirect(8), 1)).isEqualTo(2);
            assertThat(file.read(ByteBuffer.allocateDirect(8), 3)).isEqualTo(-1);
            assertThat(file.readFully(ByteBuffer.allocateDirect(4), 0)).isFalse();
        }
    }

    @Test
    void truncationNeverGrowsAFileAndItsBytesDoNotComeBack() throws IOException {
        write(path, 0, "abcdef");
        try (DiskFile file = disk.open(path, Mode.WRITE)) {
            file.truncate(2);
            file.truncate(100);
        }
        write(path, 4, "x");
        assertThat(read(path)).isEqualTo("ab\0\0x");
    }

    @Test
    void onlyCreateMakesAFile() {
        for (Mode mode : new Mode[] {Mode.READ, Mode.WRITE, Mode.DSYNC}) {
            assertThatThrownBy(() -> disk.open(path, mode)).isInstanceOf(NoSuchFileException.class);
        }
        assertThatThrownBy(() -> disk.list(path)).isInstanceOf(NoSuchFileException.class);
        assertThat(disk.exists(path)).isFalse();
    }

    @Test
    void aRenameReplacesItsTarget() throws IOException {
        write(path, 0, "old");
        write(directory.resolve("next"), 0, "new");
        disk.rename(directory.resolve("next"), path);
        disk.syncDirectory(directory);
        assertThat(disk.list(directory)).containsExactly("file");
        assertThat(read(path)).isEqualTo("new");
    }

    @Test
    void namesAreSortedAndDeletingTwiceIsHarmless() throws IOException {
        for (String name : new String[] {"c", "a", "d", "b"}) {
            write(directory.resolve(name), 0, name);
        }
        disk.delete(directory.resolve("d"));
        disk.delete(directory.resolve("d"));
        assertThat(disk.list(directory)).containsExactly("a", "b", "c");
    }

    @Test
    void aDirectoryCannotTakeThePlaceOfAFile() throws IOException {
        write(path, 0, "kept");
        assertThatIOException().isThrownBy(() -> disk.enter(path, path.resolve("file"), true));
        assertThat(read(path)).isEqualTo("kept");
    }

    @Test
    void aDirectoryHasOneHolderAtATime() throws IOException {
        Closeable held = lock(true);
        assertThatThrownBy(() -> lock(false)).isInstanceOf(DirectoryLockedException.class);
        held.close();
        lock(true).close();
        assertThat(disk.list(directory)).isNotEmpty().allMatch(Disk::isIgnored);
    }

    @Test
    void aLockThatMayNotCreateLeavesNothing() throws IOException {
        lock(false).close();
        assertThat(disk.list(directory)).isEmpty();
    }

    @Test
    void hintsChangeNoData() throws IOException {
        write(path, 0, "abc");
        try (DiskFile file = disk.open(path, Mode.WRITE)) {
            file.startWriteback(0, 3);
            file.dropFromCache(0, 3);
        }
        assertThat(read(path)).isEqualTo("abc");
    }

    @Test
    void interruptsCloseNothingAndStaySet() {
        Concurrently.underInterrupts(() -> {
            try (DiskFile file = disk.open(path, Mode.CREATE)) {
                for (int i = 0; i < 50; i++) {
                    file.writeFully(bytes("x"), i);
                    file.sync(i % 2 == 0);
                    disk.syncDirectory(directory);
                    lock(true).close();
                    assertThat(read(path)).hasSize(i + 1);
                    assertThat(Thread.currentThread().isInterrupted()).isTrue();
                }
            }
        });
    }

    private void write(Path target, long position, String text) throws IOException {
        try (DiskFile file = disk.open(target, Mode.CREATE)) {
            file.writeFully(bytes(text), position);
        }
    }

    private String read(Path source) throws IOException {
        try (DiskFile file = disk.open(source, Mode.READ)) {
            ByteBuffer bytes = ByteBuffer.allocateDirect((int) file.size());
            assertThat(file.readFully(bytes, 0)).isTrue();
            return StandardCharsets.US_ASCII.decode(bytes.flip()).toString();
        }
    }

    private static ByteBuffer bytes(String text) {
        return ByteBuffer.allocateDirect(text.length())
                .put(text.getBytes(StandardCharsets.US_ASCII))
                .flip();
    }
}
