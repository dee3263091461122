package io.gangway.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Restore;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreLockedException;
import io.gangway.engine.admin.Admin;
import io.gangway.engine.admin.Archives;
import io.gangway.io.Concurrently;
import io.gangway.testing.Logged;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Every wrong pairing of store, backup and archive is refused, with nothing changed. */
class PairingTest extends Site {
    @Test
    void anotherStoreMayNotUseTheArchive() throws IOException {
        Path other = top.resolve("other");
        open(other, top.resolve("its archive")).close();
        assertThatThrownBy(() -> open(other, archive)).isInstanceOf(StoreLockedException.class);
        store.backup(backup);
        store.close();

        assertRefused(StoreException.class, "another store", () -> open(other, archive));
        assertRefused(StoreException.class, "restore it there", () -> open(top.resolve("new"), archive));
        Path wrong = top.resolve("its archive");
        assertRefused(
                StoreException.class,
                "another store",
                () -> Restore.of(backup, wrong).into(top.resolve("to")));
        assertRefused(StoreException.class, "another store", () -> Archives.prune(wrong, backup));
    }

    @Test
    void aRestoredStoreAndAUsedBackupStartHistoriesOfTheirOwn() throws IOException {
        store.backup(backup);
        write(3);
        store.close();
        Restore.of(backup, archive).into(top.resolve("restored"));

        assertRefused(StoreException.class, "another history", () -> open(top.resolve("restored"), archive));
        assertRefused(StoreException.class, "another history", () -> open(backup, archive));
        try (Store used = Store.open(backup)) {
            rows(used);
        }
        assertRefused(
                StoreException.class,
                "opened for writing",
                () -> Restore.of(backup, archive).into(top.resolve("to")));
    }

    @Test
    void aCopyOfTheDirectoryIsRefusedOnceEitherHasMovedOn() throws IOException {
        write(3);
        store.close();
        Path stale = copy(home, "stale");
        Path twin = copy(home, "twin");
        try (Store diverging = open(twin, copy(archive, "twin's archive"))) {
            diverging.put(rows(diverging), 3L, "another");
            diverging.backup(backup);
        }
        reopen();
        write(1);
        store.close();

        assertRefused(StoreException.class, "older copy", () -> open(stale, archive));
        assertRefused(StoreException.class, "diverged", () -> open(twin, archive));
        assertRefused(
                StoreException.class,
                "diverged",
                () -> Restore.of(backup, archive).into(top.resolve("to")));
        assertRefused(StoreException.class, "diverged", () -> Archives.prune(archive, backup));
    }

    @Test
    void runningWithoutTheArchiveLeavesAGapOnlyIfSomethingIsCommitted() throws IOException {
        write(3);
        store.close();
        Store.open(home).close();
        reopen();
        store.close();
        store = Store.open(home);
        write(1);
        assertThat(store.stats().archivedPosition()).isZero();
        store.close();

        assertRefused(StoreException.class, "gap", () -> open(home, archive));

        archive = top.resolve("next");
        reopen();
        store.backup(backup);
        write(1);
        store.close();
        assertThat(restored(Restore.of(backup, archive))).isEqualTo(5);
    }

    @Test
    void anArchiveNeedsADirectoryOfItsOwn() throws IOException {
        store.backup(backup);
        store.close();
        Path file = Files.createFile(top.resolve("file"));

        for (Path directory : List.of(home, top.resolve("new"))) {
            assertRefused(StoreException.class, "of its own", () -> open(directory, backup));
            assertRefused(StoreException.class, "is a file", () -> open(directory, file));
            assertRefused(StoreException.class, "within", () -> open(directory, directory));
            assertRefused(StoreException.class, "within", () -> open(directory, directory.resolve("archive")));
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "A directory with open files cannot be moved there")
    void anArchiveThatGoesAwayIsWaitedFor() throws IOException {
        store.backup(backup);
        write(10);
        awaitArchive();
        Path away = Files.move(archive, top.resolve("away"));
        Files.createDirectory(archive);
        write(10);
        store.checkpoint();

        Concurrently.awaitThat(() -> String.valueOf(failure()).contains("gone"));
        assertThat(archive).isEmptyDirectory();

        Files.move(away, archive, StandardCopyOption.ATOMIC_MOVE);
        awaitArchive();
        assertThat(restored(Restore.of(backup, archive))).isEqualTo(20);
    }

    private String failure() {
        return Admin.of(store).monitor().protection().archiveFailure();
    }

    @Test
    void aVolumeThatIsMountedLateMissesNothing() throws IOException {
        store.backup(backup);
        write(10);
        store.close();
        Path volume = Files.move(archive, top.resolve("volume"));
        for (int restart = 0; restart < 2; restart++) {
            reopen();
            write(1000);
            awaitArchive();
            assertThat(failure()).contains("begun anew");
            assertThatThrownBy(store::compact).hasMessageContaining("begun anew");
        }
        store.close();

        Files.move(archive, top.resolve("beneath the mount point"));
        Files.move(volume, archive);
        reopen();
        store.compact();

        assertThat(failure()).isNull();
        assertThat(restored(Restore.of(backup, archive))).isEqualTo(2010);
    }

    @Test
    void anArchiveThatIsGoneForGoodIsReplacedOnceThereIsABackup() throws IOException {
        write(10);
        store.close();
        Files.move(archive, top.resolve("lost"));
        try (Logged logged = new Logged()) {
            reopen();
            assertThat(logged.lines(Level.WARNING, "begun anew")).hasSize(1);
        }

        store.backup(backup);
        write(10);
        store.compact();

        assertThat(failure()).isNull();
        assertThat(restored(Restore.of(backup, archive))).isEqualTo(20);
    }

    @Test
    void aCopysBackupFromBeyondTheArchivesEndPrunesNothing() throws IOException {
        write(3);
        store.close();
        store = Store.open(copy(home, "twin"));
        write(3);
        store.backup(backup);
        store.close();

        assertRefused(StoreException.class, "not known to belong together", () -> Archives.prune(archive, backup));
    }
}
