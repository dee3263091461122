package io.gangway.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gangway.Codecs;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.engine.admin.Admin;
import io.gangway.wal.SyncMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class TemporaryStoreTest {
    @Test
    void livesInAPrivateDirectoryThatCloseDeletes() throws IOException {
        Store store =
                Store.openTemporary(Options.builder().createIfMissing(false).build());
        Path directory = Admin.of(store).info().directory();
        store.put(store.table("t"), new byte[1], new byte[1]);
        store.checkpoint();
        // Windows has no POSIX permissions.
        if (!OS.WINDOWS.isCurrentOs()) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
                    .isEqualTo("rwx------");
        }

        store.close();
        store.close();

        assertThat(directory).doesNotExist();
    }

    @Test
    void itsBackupIsAnOrdinaryStore(@TempDir Path copy) {
        try (Store store = Store.openTemporary(
                Options.builder().syncMethod(SyncMethod.DIRECT).build())) {
            store.put(store.table("t", Codecs.INT, Codecs.INT), 1, 2);
            store.backup(copy);
        }
        try (Store store = Store.open(copy)) {
            assertThat(store.get(store.table("t", Codecs.INT, Codecs.INT), 1)).isEqualTo(2);
        }
    }

    @Test
    void cannotBeReadOnly() {
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Store.openTemporary(Options.builder().readOnly(true).build()))
                .withMessageContaining("read-only");
    }
}
