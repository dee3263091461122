package io.gangway.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.CorruptionException;
import io.gangway.Options;
import io.gangway.PreparedTransaction;
import io.gangway.Range;
import io.gangway.Restore;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.engine.admin.Archives;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RestoreTest extends Site {
    @Test
    void eachTargetGivesExactlyItsCommitsWhileTheStoreRuns() {
        write(10);
        store.backup(backup);
        write(10);
        long position = store.stats().position();
        write(10);
        Instant time = Instant.now();
        write(10);
        awaitArchive();
        Restore all = Restore.of(backup, archive);

        assertThat(restored(all)).isEqualTo(40);
        assertThat(restored(all.through(position))).isEqualTo(20);
        assertThat(restored(all.through(position - 10))).isEqualTo(10);
        assertThat(restored(all.before(time))).isEqualTo(30);
        assertThat(restored(all.before(Instant.MAX))).isEqualTo(40);
        assertThat(restored(all.before(time).through(position))).isEqualTo(20);
        assertThat(restored(all.through(Long.MAX_VALUE).before(time))).isEqualTo(30);
    }

    @Test
    void aResultsTimeLeavesItsOwnCommitOut() {
        store.backup(backup);
        write(3);
        store.close();

        Restore.Result last = Restore.of(backup, archive).into(top.resolve("all"));

        assertThat(restored(Restore.of(backup, archive).before(last.time()))).isEqualTo(2);
    }

    @Test
    void preparedTransactionsSequencesLifetimesAndLargeCommitsComeAlong() {
        store.backup(backup);
        Table<Long, String> rows = rows(store);
        long number = store.sequence("ids").next();
        Instant deadline = Instant.now().plus(1, ChronoUnit.DAYS).truncatedTo(ChronoUnit.SECONDS);
        store.update(tx -> {
            tx.put(rows, -1L, "lasts", deadline);
            tx.put(rows, -2L, "has expired", Instant.EPOCH);
            LongStream.range(0, 12_000).forEach(key -> tx.put(rows, key, "large".repeat(200)));
        });
        store.put(store.unloggedTable("scratch", Codecs.LONG, Codecs.LONG), 1L, 1L);
        try (Transaction tx = store.begin()) {
            tx.put(rows, -3L, "in doubt");
            tx.prepare(new byte[] {1});
        }
        reopen();
        store.close();

        Restore.of(backup, archive).into(top.resolve("copy"));

        try (Store copy = open(top.resolve("copy"), top.resolve("its archive"))) {
            assertThat(copy.sequence("ids").next()).isGreaterThan(number);
            assertThat(copy.expiry(rows(copy), -1L)).isEqualTo(deadline);
            assertThat(copy.count(rows(copy), Range.all())).isEqualTo(12_001);
            assertThat(copy.get(copy.unloggedTable("scratch", Codecs.LONG, Codecs.LONG), 1L))
                    .isNull();
            assertThat(copy.prepared()).hasSize(1).first().satisfies(PreparedTransaction::commit);
            assertThat(copy.get(rows(copy), -3L)).isEqualTo("in doubt");
        }
    }

    @Test
    void aBackupOfTheStoppedStoreOrOfABackupRollsForwardToo() {
        write(5);
        store.close();
        Options reading = Options.builder().readOnly(true).archive(archive).build();
        try (Store stopped = Store.open(home, reading)) {
            stopped.backup(backup);
        }
        try (Store first = Store.open(backup, reading)) {
            first.backup(top.resolve("second"));
        }
        reopen();
        write(5);
        store.close();

        assertThat(restored(Restore.of(backup, archive))).isEqualTo(10);
        assertThat(restored(Restore.of(top.resolve("second"), archive))).isEqualTo(10);
    }

    @Test
    void anArchiveThatEndsBeforeTheBackupGivesTheBackup() throws IOException {
        write(5);
        store.close();
        Path old = copy(archive, "old");
        reopen();
        write(5);
        store.backup(backup);
        write(5);

        assertThat(restored(Restore.of(backup, old))).isEqualTo(10);
    }

    @Test
    void aWrongTargetIsRefused() throws IOException {
        write(5);
        store.backup(backup);
        long last = write(5) + 1;
        store.close();
        Restore all = Restore.of(backup, archive);
        Path to = top.resolve("to");

        assertRefused(
                StoreException.class, "before the backup", () -> all.through(2).into(to));
        assertRefused(
                StoreException.class,
                "before the backup",
                () -> all.before(Instant.MIN).into(to));
        assertRefused(
                StoreException.class, "beyond", () -> all.through(last + 1).into(to));
        assertRefused(StoreException.class, "not empty", () -> all.into(home));
        assertRefused(StoreException.class, "within", () -> all.into(archive.resolve("to")));
        assertRefused(StoreException.class, "within", () -> all.into(backup.resolve("to")));
        assertRefused(
                StoreException.class,
                "no whole backup",
                () -> Restore.of(archive, backup).into(to));
        assertRefused(
                StoreException.class,
                "no archive",
                () -> Restore.of(backup, home).into(to));
        assertRefused(
                StoreException.class,
                "no backup",
                () -> Restore.of(home, archive).into(to));
    }

    @Test
    void damageAndGapsAreRefusedButWhatLiesBeforeThemRestores() throws IOException {
        store.backup(backup);
        write(50);
        long sound = store.stats().position();
        for (int file = 0; file < 2; file++) {
            reopen();
            write(50);
        }
        store.close();
        Restore all = Restore.of(backup, archive);
        Path to = top.resolve("to");
        Path middle = archiveFiles().get(1);
        byte[] bytes = Files.readAllBytes(middle);

        for (int at = 0; at < bytes.length; at += at < 110 ? 7 : 601) {
            bytes[at] ^= 0x40;
            Files.write(middle, bytes);
            assertRefused(CorruptionException.class, middle.getFileName().toString(), () -> all.into(to));
            bytes[at] ^= 0x40;
        }
        Files.write(middle, Arrays.copyOf(bytes, bytes.length - 1));
        assertRefused(CorruptionException.class, "unreadable", () -> all.into(to));
        Files.delete(middle);
        assertRefused(StoreException.class, "gap", () -> all.into(to));
        assertThat(restored(all.through(sound))).isEqualTo(50);

        Files.write(middle, bytes);
        Files.delete(archiveFiles().get(3));
        assertRefused(StoreException.class, "last file", () -> all.into(to));
    }

    @Test
    void aCopyOfAGrowingArchiveWithoutItsMarkRestoresToItsLastWholeRecord() throws IOException {
        store.backup(backup);
        write(50);
        awaitArchive();
        Path copied = Files.createDirectory(top.resolve("copied"));
        Path file = archiveFiles().get(0);
        Files.write(
                copied.resolve(file.getFileName()),
                Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 9));

        assertThat(restored(Restore.of(backup, copied))).isEqualTo(49);
    }

    @Test
    void aPruneCutsAtItsBackupAndKeepsAllThatItNeeds() throws IOException {
        Path older = top.resolve("older");
        store.backup(older);
        write(20);
        store.backup(backup);
        long position = store.stats().position();
        write(20);
        awaitArchive();

        assertThat(Archives.prune(archive, older).files()).isZero();
        assertThat(Archives.prune(archive, backup).firstPosition()).isEqualTo(position + 1);
        write(20);
        reopen();
        store.close();

        assertThat(restored(Restore.of(backup, archive))).isEqualTo(60);
        assertRefused(
                StoreException.class, "gap", () -> Restore.of(older, archive).into(top.resolve("to")));
        assertRefused(StoreException.class, "gap", () -> Archives.prune(archive, older));
    }

    @Test
    void aDamagedBackupPrunesNothingAndRestoresToNothingThatOpens() throws IOException {
        write(200);
        store.backup(backup);
        store.close();
        Path pages = backup.resolve("pages-000000");
        byte[] bytes = Files.readAllBytes(pages);
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("row 150")] ^= 1;
        Files.write(pages, bytes);

        assertRefused(CorruptionException.class, "pages-", () -> Archives.prune(archive, backup));
        assertThatThrownBy(() -> Restore.of(backup, archive).into(top.resolve("to")))
                .isInstanceOf(CorruptionException.class);
        assertThatThrownBy(() -> Store.open(top.resolve("to"))).hasMessageContaining("restore again");
    }
}
