package io.gangway;

import static io.gangway.testing.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gangway.engine.admin.Salvage;
import io.gangway.io.Concurrently;
import io.gangway.testing.Logged;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators and other software do to the real directory of a store. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It relies on POSIX permissions, links and moves of what is open")
class DirectoryTest {
    @TempDir
    Path base;

    private Path home;

    @BeforeEach
    void create() {
        home = base.resolve("store");
        try (Store store = Store.open(home)) {
            put(store, 0);
        }
    }

    @Test
    void aBackupThatTakesTheStoresPlaceIsNotTouched() throws IOException {
        int acknowledged = 1;
        Map<Path, Integer> before;
        try (Store store = Store.open(home)) {
            store.backup(base.resolve("backup"));
            Files.move(home, base.resolve("aside"));
            Files.move(base.resolve("backup"), home);
            before = hashes(home);
            try {
                for (; acknowledged < 10_000; acknowledged++) {
                    put(store, acknowledged);
                }
            } catch (StoreFailedException e) {
                assertThat(e).hasMessageContainingAll(home.toRealPath().toString(), "while it was in use");
            }
        }

        assertThat(acknowledged).isLessThan(10_000);
        assertThat(hashes(home)).isEqualTo(before);
        assertThat(count(base.resolve("aside"))).isEqualTo(acknowledged);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "log", "root", "pages-000000", "log/000000000001.log"})
    void anIdleStoreNoticesThatAPartIsGone(String part) throws IOException {
        try (Logged logged = new Logged();
                Store store = Store.open(home)) {
            Table<Integer, Integer> table = table(store);
            Files.move(home.resolve(part), base.resolve("elsewhere"));

            Concurrently.awaitThat(
                    () -> !logged.lines(Level.SEVERE, "moved or deleted").isEmpty());

            assertThatThrownBy(() -> store.put(table, 1, 1))
                    .isInstanceOf(StoreFailedException.class)
                    .hasMessageContainingAll(part, "moved or deleted");
        }
        assertThat(home.resolve(part)).doesNotExist();
    }

    @Test
    void aBackupThatIsCopiedOverTheStoreStopsIt() throws IOException {
        try (Logged logged = new Logged();
                Store store = Store.open(home)) {
            Table<Integer, Integer> table = table(store);
            store.backup(base.resolve("backup"));

            Files.write(home.resolve("root"), Files.readAllBytes(base.resolve("backup/root")));

            Concurrently.awaitThat(
                    () -> !logged.lines(Level.SEVERE, "overwritten").isEmpty());
            assertThatThrownBy(() -> store.put(table, 1, 1)).isInstanceOf(StoreFailedException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"root.backup", "root.new", "pages-20300101"})
    void anOperatorsCopyOfAFileIsLeftAlone(String name) throws IOException {
        Files.copy(home.resolve("root"), home.resolve(name));

        try (Store store = Store.open(home)) {
            store.compact();
        }

        assertThat(home.resolve(name)).exists();
    }

    @Test
    void aVolumeThatAGroupMayWriteStaysWritableByIt() throws IOException {
        Path volume = Files.createDirectory(base.resolve("volume"));
        Files.setPosixFilePermissions(volume, PosixFilePermissions.fromString("rwxrwx---"));

        Store.open(volume).close();

        assertThat(Files.getPosixFilePermissions(volume.resolve("lock")))
                .isEqualTo(PosixFilePermissions.fromString("rw-rw----"));
    }

    @Test
    void aSalvageIsNoMoreOpenThanASourceThatHasLostItsRoot() throws IOException {
        Files.delete(home.resolve("root"));
        Path target = Files.createDirectory(base.resolve("salvaged"));
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rwxr-xr-x"));

        Salvage.run(home, target, bytes -> {});

        assertThat(Files.getPosixFilePermissions(target.resolve("pages-000000")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void aStoreThatLostItsDirectoryCanStillBeBackedUp() throws IOException {
        try (Store store = Store.open(home)) {
            put(store, 1);
            Files.move(home, base.resolve("aside"));
            store.backup(base.resolve("rescued"));
        }

        assertThat(count(base.resolve("rescued"))).isEqualTo(2);
    }

    @Test
    void aLinkThatIsRepointedChangesNothing() throws IOException {
        Path link = Files.createSymbolicLink(base.resolve("current"), home);
        Path other = Files.createDirectory(base.resolve("other"));
        try (Store store = Store.open(link)) {
            Files.delete(link);
            Files.createSymbolicLink(link, other);
            IntStream.range(1, 200).forEach(key -> put(store, key));
        }

        assertThat(other).isEmptyDirectory();
        assertThat(count(home)).isEqualTo(200);
    }

    @Test
    void deletingTheLockFilesNeitherAdmitsNorStopsAnybody() throws IOException {
        try (Store store = Store.open(home)) {
            Files.delete(home.resolve("lock"));
            Files.delete(home.resolve("lock.guard"));

            assertThatThrownBy(() -> Store.open(home)).isInstanceOf(StoreLockedException.class);
            IntStream.range(1, 200).forEach(key -> put(store, key));
        }
        assertThat(count(home)).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SHA256SUMS", "root~", "@eaDir/thumbnail", "log/hs_err_pid7.log"})
    void aWholeStoreOpensBesideOtherPeoplesFiles(String name) throws IOException {
        Files.createDirectories(home.resolve(name).getParent());
        Files.writeString(home.resolve(name), "theirs");

        assertThat(count(home)).isEqualTo(1);
        assertThat(home.resolve(name)).hasContent("theirs");
    }

    @Test
    void aNewStoreIsItsOwnersAlone() throws IOException {
        assertThat(modes(home)).containsExactlyInAnyOrder("rwx------", "rw-------");
    }

    @Test
    void newFilesMatchAStoreThatAGroupShares() throws IOException {
        for (Path path : all(home)) {
            chmod(path, Files.isDirectory(path) ? "rwxrwx---" : "rw-rw----");
        }

        growTheLog();

        assertThat(modes(home)).containsExactlyInAnyOrder("rwxrwx---", "rw-rw----");
    }

    @Test
    void aBackupInAnOpenDirectoryIsNoMoreOpenThanItsSource() throws IOException {
        Path target = chmod(Files.createDirectory(base.resolve("backup")), "rwxrwxrwx");
        try (Store store = Store.open(home)) {
            store.backup(target);
        }

        assertThat(modes(chmod(target, "rwx------"))).containsExactlyInAnyOrder("rwx------", "rw-------");
    }

    @Test
    void rootLeavesEveryFileToTheStoresOwner() throws IOException {
        assumeTrue(Files.getAttribute(home, "unix:uid").equals(0), "only root can give files away");
        for (Path path : all(home)) {
            Files.setAttribute(path, "unix:uid", 4242);
            Files.setAttribute(path, "unix:gid", 4343);
        }
        Files.delete(home.resolve("lock"));

        growTheLog();
        try (Store store = Store.open(home)) {
            store.backup(base.resolve("backups/first"));
        }

        for (Path path : Stream.concat(all(home).stream(), all(base.resolve("backups")).stream())
                .toList()) {
            assertThat(Files.readAttributes(path, "unix:uid,gid"))
                    .as("%s", path)
                    .isEqualTo(Map.of("uid", 4242, "gid", 4343));
        }
    }

    @Test
    void creatingOpeningAndRecoveringEachLogOneLine() throws IOException {
        Path fresh = base.resolve("fresh");
        Path killed = base.resolve("killed");
        try (Logged logged = new Logged()) {
            try (Store store = Store.open(fresh)) {
                put(store, 0);
                for (Path path : all(fresh)) {
                    Files.copy(path, killed.resolve(fresh.relativize(path).toString()));
                }
            }
            Store.open(fresh).close();
            Store.open(killed).close();

            assertThat(logged.lines(Level.INFO, base.toString()))
                    .satisfiesExactly(
                            line -> assertThat(line).startsWith("Created"),
                            line -> assertThat(line).startsWith("Opened"),
                            line -> assertThat(line).startsWith("Recovered").contains("2 records"));
        }
    }

    private void growTheLog() {
        try (Store store = Store.open(home)) {
            store.put(store.table("raw"), new byte[1], new byte[MIB]);
        }
    }

    private static Table<Integer, Integer> table(Store store) {
        return store.table("t", Codecs.INT, Codecs.INT);
    }

    private static void put(Store store, int key) {
        store.put(table(store), key, key);
    }

    private static long count(Path directory) {
        try (Store store = Store.open(directory)) {
            store.verify();
            return store.scan(table(store), Range.all()).stream().count();
        }
    }

    private static Path chmod(Path path, String mode) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }

    private static Set<String> modes(Path directory) throws IOException {
        Set<String> modes = new HashSet<>();
        for (Path path : all(directory)) {
            modes.add(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)));
        }
        return modes;
    }

    private static Map<Path, Integer> hashes(Path directory) throws IOException {
        Map<Path, Integer> hashes = new TreeMap<>();
        for (Path path : all(directory)) {
            hashes.put(path, Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path)));
        }
        return hashes;
    }

    private static List<Path> all(Path directory) throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.toList();
        }
    }
}
