package io.gangway.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.wal.WriteAheadLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Files from a later release are refused, are not taken for damaged ones, and stay as they are. */
class VersionsTest {
    private static final int NEWER = Fixture.NEWEST_VERSION + 1;

    @TempDir
    Path directory;

    @Test
    void theCurrentVersionHasFixtures() throws IOException {
        assertThat(Fixture.currentVersion(directory)).isEqualTo(Fixture.NEWEST_VERSION);
    }

    @ParameterizedTest
    @CsvSource({"CLOSED_STORE, 0", "CRASHED_STORE, 0", "CRASHED_STORE, 4096"})
    void aNewerVersionInEitherCopyOfTheRootIsRefused(Fixture.Kind kind, int copy) throws IOException {
        unpack(kind);
        assertRefused(kind, forge(directory.resolve("root"), copy, 8, NEWER, 4092), "version " + NEWER);
    }

    @ParameterizedTest
    @CsvSource({"CLOSED_STORE, 1", "CRASHED_STORE, 1073741824"})
    void anUnknownFeatureIsRefused(Fixture.Kind kind, int features) throws IOException {
        unpack(kind);
        assertRefused(kind, forge(directory.resolve("root"), 0, 12, features, 4092), "features " + features);
    }

    @ParameterizedTest
    @EnumSource(names = {"CLOSED_STORE", "CRASHED_STORE", "CLOSED_LOG", "CRASHED_LOG"})
    void aNewerFirstSegmentIsRefused(Fixture.Kind kind) throws IOException {
        unpack(kind);
        assertRefused(kind, forge(Fixture.segmentsIn(directory).get(0), 0, 8, NEWER, 24), "format " + NEWER);
    }

    @ParameterizedTest
    @EnumSource(names = {"CLOSED_STORE", "CRASHED_STORE", "CLOSED_LOG", "CRASHED_LOG"})
    void aNewerLastSegmentIsRefused(Fixture.Kind kind) throws IOException {
        unpack(kind);
        List<Path> segments = Fixture.segmentsIn(directory);
        assertRefused(kind, forge(segments.get(segments.size() - 1), 0, 8, NEWER, 24), "format " + NEWER);
    }

    private void unpack(Fixture.Kind kind) throws IOException {
        new Fixture(Fixture.NEWEST_VERSION, kind).unpackTo(directory);
    }

    /** Sets a field of the header at {@code start}, and the checksum of the header's bytes before {@code checksum}. */
    private static Path forge(Path file, int start, int field, int value, int checksum) throws IOException {
        ByteBuffer bytes = Fixture.read(file).putInt(start + field, value);
        CRC32C crc = new CRC32C();
        crc.update(bytes.slice(start, checksum));
        return Files.write(
                file, bytes.putInt(start + checksum, (int) crc.getValue()).array());
    }

    private void assertRefused(Fixture.Kind kind, Path file, String found) throws IOException {
        Map<Path, ByteBuffer> before = files();
        assertThatThrownBy(() -> (kind.isStore() ? Store.open(directory) : WriteAheadLog.open(directory)).close())
                .isExactlyInstanceOf(kind.isStore() ? StoreException.class : IOException.class)
                .hasMessageContainingAll(file.toString(), found, "use a newer");
        assertThat(files()).isEqualTo(before);
    }

    private Map<Path, ByteBuffer> files() throws IOException {
        Map<Path, ByteBuffer> files = new TreeMap<>();
        for (Path file : Archives.filesIn(directory)) {
            files.put(file, Fixture.read(file));
        }
        return files;
    }
}
