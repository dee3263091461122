package io.gangway.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileErrorsTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "No space left on device,        false, true",
        "Disk quota exceeded,            false, true",
        "Die Datei ist zu gross,         true,  true",
        "Eingabe-/Ausgabefehler,         false, false",
        "Input/output error,             true,  false",
        "Read-only file system,          true,  false",
        "Too many open files in system,  false, false"
    })
    void aFullDiskIsKnownByItsMessageOrByAFileThatCannotGrow(String message, boolean grows, boolean full) {
        Path file = directory.resolve("file");

        IOException named = FileErrors.needingSpace("write", file, new IOException(message), grows);

        assertThat(named instanceof NoSpaceException).isEqualTo(full);
        assertThat(named).hasMessageContainingAll("write", file.toString(), message);
    }

    @Test
    void aFilesNameIsNotTakenForTheReason() {
        Path file = directory.resolve("No space left");

        assertThat(FileErrors.needingSpace("create", file, new AccessDeniedException(file.toString()), false))
                .isInstanceOf(AccessDeniedException.class);
    }

    @Test
    void everyFailedOperationNamesItselfAndItsPath() {
        Disk disk = SystemDisk.INSTANCE;
        Path absent = directory.resolve("absent/file");

        assertNames("open", absent, () -> disk.open(absent, Disk.Mode.READ));
        assertNames("create", absent, () -> disk.open(absent, Disk.Mode.CREATE));
        assertNames("list", absent, () -> disk.list(absent));
        assertNames("resolve", absent, () -> disk.realPath(absent));
        assertNames("rename", absent, () -> disk.rename(directory.resolve("other"), absent));
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "A directory cannot be opened as a file there")
    void aFailedReadNamesItselfAndItsPath() throws IOException {
        try (DiskFile folder = SystemDisk.INSTANCE.open(directory, Disk.Mode.READ)) {
            assertNames("read", directory, () -> folder.read(ByteBuffer.allocateDirect(1), 0));
        }
    }

    private static void assertNames(String operation, Path path, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("cannot " + operation, path.toString());
    }
}
