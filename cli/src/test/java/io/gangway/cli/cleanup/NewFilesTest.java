package io.gangway.cli.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NewFilesTest {
    @TempDir
    Path base;

    @Test
    void onlyTheStoresOwnFilesGo() throws IOException {
        Path directory = base.resolve("new");
        NewFiles files = made(directory);
        Path notes = Files.createFile(directory.resolve("notes.txt"));

        files.close();

        try (Stream<Path> left = Files.list(directory)) {
            assertThat(left).containsExactly(notes);
        }
    }

    @Test
    void aStoreThatHasTakenTheDirectorysPlaceStays() throws IOException {
        Path directory = base.resolve("new");
        NewFiles files = made(directory);
        Files.move(directory, base.resolve("aside"));
        Store.open(directory).close();

        files.close();

        assertThat(directory.resolve("root")).exists();
    }

    private static NewFiles made(Path directory) throws IOException {
        NewFiles files = NewFiles.from(directory);
        Store.open(directory).close();
        files.made();
        return files;
    }
}
