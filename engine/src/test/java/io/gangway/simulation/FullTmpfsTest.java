package io.gangway.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.DiskFullException;
import io.gangway.Options;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.io.Concurrently;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A real file system with no byte free. Needs root. */
@Tag("real-faults")
class FullTmpfsTest {
    private static final String VALUE = "v".repeat(20_000);

    @TempDir
    Path mount;

    private long committed;

    @BeforeEach
    void mountSixteenMebibytes() throws IOException {
        Shell.run("mount", "-t", "tmpfs", "-o", "size=16m", "gangway-test", mount);
    }

    @AfterEach
    void unmount() throws IOException {
        Shell.run("umount", mount);
    }

    @ParameterizedTest
    @EnumSource
    void aFullDiskRefusesWritesButNotReadsOutcomesOrReopening(SyncMethod method) throws IOException {
        Options options = Stores.smallOptions().syncMethod(method).build();
        Files.write(mount.resolve("ballast"), new byte[8 << 20]);
        try (Store store = Store.open(mount.resolve("store"), options)) {
            try (Transaction transaction = store.begin()) {
                transaction.put(rows(store), -1L, VALUE);
                transaction.prepare(new byte[] {1});
            }
            assertThatThrownBy(() -> write(store, 10_000)).isInstanceOf(DiskFullException.class);
            assertThatIOException().isThrownBy(() -> Files.write(mount.resolve("crumbs"), new byte[8 << 20]));
            assertThat(count(store)).isEqualTo(committed);
        }
        try (Store store = Store.open(mount.resolve("store"), options)) {
            store.prepared().get(0).commit();
            assertThat(count(store)).isEqualTo(committed + 1);
            assertThatThrownBy(() -> write(store, 10_000)).isInstanceOf(DiskFullException.class);

            Files.delete(mount.resolve("ballast"));
            Concurrently.awaitThat(() -> takesWrites(store));
            write(store, 50);
            store.checkpoint();
            store.verify();
            assertThat(count(store)).isEqualTo(committed + 1);
        }
    }

    private boolean takesWrites(Store store) {
        try {
            write(store, 1);
            return true;
        } catch (DiskFullException e) {
            return false;
        }
    }

    private void write(Store store, int rows) {
        for (int i = 0; i < rows; i++, committed++) {
            store.put(rows(store), committed, VALUE);
        }
    }

    private static long count(Store store) {
        return store.scan(rows(store), Range.all()).stream()
                .filter(row -> row.getValue().equals(VALUE))
                .count();
    }

    private static Table<Long, String> rows(Store store) {
        return store.table("rows", Codecs.LONG, Codecs.STRING);
    }
}
