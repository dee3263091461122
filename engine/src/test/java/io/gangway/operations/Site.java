package io.gangway.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.Durability;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Restore;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Table;
import io.gangway.io.Concurrently;
import io.gangway.testing.Quiet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A store, its archive and its backup on the real disk, with one table that counts. */
@ExtendWith(Quiet.class)
@Timeout(120)
abstract class Site {
    @TempDir
    Path top;

    Path home;
    Path archive;
    Path backup;
    Store store;
    private long written;
    private int restores;

    @BeforeEach
    void start() {
        home = top.resolve("store");
        archive = top.resolve("archive");
        backup = top.resolve("backup");
        store = open(home, archive);
    }

    @AfterEach
    void stop() {
        store.close();
    }

    static Store open(Path directory, Path archivedTo) {
        return Store.open(
                directory,
                Options.builder().maxLogBytes(1 << 20).archive(archivedTo).build());
    }

    static Table<Long, String> rows(Store in) {
        return in.table("rows", Codecs.LONG, Codecs.STRING);
    }

    /** Commits so many new rows, one by one, and returns how many there are. */
    long write(int count) {
        for (int i = 0; i < count; i++) {
            store.update(Durability.DEFERRED, tx -> tx.put(rows(store), written, ("row " + written).repeat(20)));
            written++;
        }
        store.sync();
        return written;
    }

    void reopen() {
        store.close();
        store = open(home, archive);
    }

    void awaitArchive() {
        Concurrently.awaitThat(
                () -> store.stats().archivedPosition() == store.stats().position());
    }

    /** Returns how many rows a restore gives. */
    long restored(Restore restore) {
        Path target = top.resolve("restored-" + ++restores);
        Restore.Result result = restore.into(target);
        try (Store copy =
                Store.open(target, Options.builder().createIfMissing(false).build())) {
            copy.verify();
            assertThat(copy.stats().position()).isEqualTo(result.position());
            return copy.count(rows(copy), Range.all());
        }
    }

    List<Path> archiveFiles() throws IOException {
        try (Stream<Path> files = Files.list(archive)) {
            return files.filter(file -> file.toString().endsWith(".archive"))
                    .sorted()
                    .toList();
        }
    }

    /** Asserts that a call is refused for a reason, and that it changes and creates nothing. No store may be open. */
    void assertRefused(Class<? extends StoreException> type, String reason, ThrowingCallable call) throws IOException {
        Map<Path, Integer> before = contents();
        assertThatThrownBy(call).isExactlyInstanceOf(type).hasMessageContaining(reason);
        assertThat(contents()).isEqualTo(before);
    }

    private Map<Path, Integer> contents() throws IOException {
        Map<Path, Integer> contents = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(top)) {
            for (Path path : paths.toList()) {
                contents.put(path, Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path)));
            }
        }
        return contents;
    }

    Path copy(Path from, String name) throws IOException {
        Path to = top.resolve(name);
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
        return to;
    }
}
