package io.gangway;

import static io.gangway.testing.Bytes.KIB;
import static io.gangway.testing.Bytes.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.io.Call;
import io.gangway.io.Disk;
import io.gangway.io.SimulatedDisk;
import io.gangway.testing.Rows;
import io.gangway.testing.StoreFixture;
import io.gangway.testing.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class BackupTest extends StoreFixture {
    private static final Path BACKUP = Path.of("/backup").toAbsolutePath();

    @Test
    void aBackupHoldsCommitsAndPreparedWorkButNoUnloggedRows() {
        put("checkpointed", 1);
        store.put(scratch(), "checkpointed", 1L);
        store.checkpoint();
        store.put(scratch(), "buffered", 1L);
        writing("prepared").prepare(bytes(1));
        writing("deferred").commit(Durability.DEFERRED);
        store.backup(BACKUP);
        put("later", 1);
        restore();
        assertThat(contents()).containsOnlyKeys("checkpointed", "deferred");
        assertThat(store.first(scratch(), Range.all())).isNull();
        store.prepared().get(0).commit();
        assertThat(get("prepared")).isEqualTo(1);
    }

    @Test
    void aBackupIsOneMomentWhileCommitsCheckpointsAndCompactionGoOn() {
        Rows rows = Rows.of(store, 3000, KIB).write(1);
        hold(call -> call.path().startsWith(BACKUP) && call.is(Call.Kind.WRITE, "pages"));
        Task<Void> backup = Task.run(() -> store.backup(BACKUP));
        awaitHeldCall();
        rows.write(2).write(3);
        store.checkpoint();
        store.compact();
        release();
        backup.join();
        restore();
        Rows.of(store, 3000, KIB).assertVersion(1);
    }

    @Test
    void aReadOnlyStoreCanBeBackedUp() {
        put("a", 1);
        cutPower();
        options.readOnly(true);
        open();
        store.backup(BACKUP);
        options.readOnly(false);
        restore();
        assertThat(get("a")).isEqualTo(1);
    }

    @Test
    void aDirectoryThatIsNotEmptyIsRefusedUntouched() throws IOException {
        disk.createDirectory(BACKUP);
        disk.open(BACKUP.resolve("notes.txt"), Disk.Mode.CREATE).close();
        for (Path target : List.of(BACKUP, HOME)) {
            assertThatThrownBy(() -> store.backup(target))
                    .isInstanceOfAny(StoreException.class, IllegalArgumentException.class)
                    .hasMessageContaining(target.toString());
        }
        assertThat(disk.list(BACKUP)).containsExactly("notes.txt");
        put("a", 1);
    }

    @Test
    void aBackupThatWasCutShortNeverOpensAsAStore() {
        Rows.of(store, 300, KIB).write(1);
        List<SimulatedDisk> images = new CopyOnWriteArrayList<>();
        disk.faults()
                .beforeEachCall(call -> images.addAll(List.of(disk.afterKill(), disk.afterPowerCut(call.number()))));
        store.backup(BACKUP);
        disk.faults().beforeEachCall(call -> {});
        int refused = 0;
        for (SimulatedDisk image : images) {
            disk = image;
            refused += holdsFiles(image) && isRefused() ? 1 : 0;
        }
        assertThat(refused).isGreaterThan(5);
    }

    @Test
    void aBackupThatFailsLeavesTheStoreWorking() {
        Rows.of(store, 300, KIB).write(1);
        disk.faults().failEach(call -> call.path().startsWith(BACKUP) && call.is(Call.Kind.SYNC, "pages"));
        assertThatThrownBy(() -> store.backup(BACKUP))
                .isInstanceOf(StoreException.class)
                .isNotInstanceOf(StoreFailedException.class);
        disk.faults().heal();
        assertThat(isRefused()).isTrue();
        put("a", 1);
        store.checkpoint();
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Symbolic links need a privilege there, and Wine makes none")
    void aLinkCannotLeadABackupIntoTheStore(@TempDir Path directory) throws IOException {
        Path home = Files.createDirectory(directory.resolve("store"));
        Path link = Files.createSymbolicLink(directory.resolve("link"), home);
        for (List<Path> names : List.of(List.of(home, link), List.of(link, home))) {
            try (Store real = Store.open(names.get(0))) {
                assertThatThrownBy(() -> real.backup(names.get(1).resolve("a/b")))
                        .hasMessageContaining("within the store");
            }
        }
        assertThat(home.resolve("a")).doesNotExist();
    }

    @Test
    void theLoserOfTwoBackupsToOneDirectoryLeavesTheWinnersWhole() {
        put("a", 1);
        AtomicBoolean first = new AtomicBoolean(true);
        hold(call -> call.is(Call.Kind.CREATE, "root.backup") && first.getAndSet(false));
        Task<Void> loser = Task.run(() -> store.backup(BACKUP));
        awaitHeldCall();
        store.backup(BACKUP);
        release();

        assertThatThrownBy(loser::join).hasMessageContaining("somebody else");
        restore();
        assertThat(get("a")).isEqualTo(1);
    }

    private static boolean holdsFiles(SimulatedDisk image) {
        return image.contents().keySet().stream()
                .anyMatch(file -> file.startsWith(BACKUP)
                        && !Disk.isIgnored(file.getFileName().toString()));
    }

    /** Says whether the backup is refused; if it opens, it must be whole. */
    private boolean isRefused() {
        Store copy;
        try {
            copy = openAt(BACKUP);
        } catch (StoreException e) {
            return true;
        }
        try (copy) {
            Rows.of(copy, 300, KIB).assertVersion(1);
            return false;
        }
    }

    private void restore() {
        cutPower();
        store = openAt(BACKUP);
        table = store.table(TABLE, Codecs.STRING, Codecs.LONG);
        store.verify();
    }
}
