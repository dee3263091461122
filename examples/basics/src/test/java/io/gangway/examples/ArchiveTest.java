package io.gangway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Store;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveTest {
    @TempDir
    Path root;

    @Test
    void awkwardFilesAndLinksRoundTripAndTheStoreItselfIsLeftOut() throws IOException {
        Files.createFile(root.resolve("empty"));
        Files.writeString(Files.createDirectory(root.resolve("a b")).resolve("100%\n#?"), "text");
        Files.createSymbolicLink(root.resolve("loop"), root);
        Files.createSymbolicLink(root.resolve("dangling"), Path.of("nowhere"));
        archive();
        assertThat(compare()).isEqualTo(new Archive.Comparison(2, 4, 2, List.of()));
    }

    @Test
    void aFileOverTheValueLimitRoundTripsAndItsLastByteIsCompared() throws IOException {
        long size = (64 << 20) + 1;
        try (RandomAccessFile file = new RandomAccessFile(root.resolve("large").toFile(), "rw")) {
            file.setLength(size);
            archive();
            assertThat(compare()).isEqualTo(new Archive.Comparison(1, size, 0, List.of()));
            file.seek(size - 1);
            file.write(1);
        }
        assertThat(compare().different()).singleElement().asString().endsWith("/large");
    }

    @Test
    void filesThatGrewOrVanishedDiffer() throws IOException {
        Path grown = Files.createFile(root.resolve("grown"));
        Path gone = Files.createFile(root.resolve("gone"));
        archive();
        Files.writeString(grown, "more");
        Files.delete(gone);
        assertThat(compare().different()).hasSize(2);
    }

    @Test
    void whatCannotBeReadIsReported() throws IOException {
        try (Store store = Store.open(root.resolve("store"))) {
            assertThat(new Archive(store).addAll(root.resolve("absent"), root.resolve("store")))
                    .singleElement()
                    .asString()
                    .endsWith("/absent: NoSuchFileException");
        }
    }

    private void archive() throws IOException {
        try (Store store = Store.open(root.resolve("store"))) {
            assertThat(new Archive(store).addAll(root, root.resolve("store"))).isEmpty();
        }
    }

    private Archive.Comparison compare() {
        try (Store store = Store.open(root.resolve("store"))) {
            return new Archive(store).compareAll();
        }
    }
}
