package io.gangway.compatibility;

import io.gangway.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A committed archive of files that one version of the format wrote. */
record Fixture(int version, Kind kind) {
    /** The newest version that has fixtures. Every one before it has them too. */
    static final int NEWEST_VERSION = 2;

    /** The file with the times before and after a version's fixtures were written. */
    static final String TIMES = "written.txt";

    enum Kind {
        CLOSED_STORE,
        CRASHED_STORE,
        CLOSED_LOG,
        CRASHED_LOG,
        /** A closed store, a backup of it, and its archive, in three directories. */
        ARCHIVED_STORE,
        /** The directory of a cluster's only member, whose store is behind its Raft log. */
        CLUSTER_MEMBER;

        int firstVersion() {
            return this == ARCHIVED_STORE || this == CLUSTER_MEMBER ? 2 : 1;
        }

        boolean isLog() {
            return this == CLOSED_LOG || this == CRASHED_LOG;
        }

        boolean isStore() {
            return this == CLOSED_STORE || this == CRASHED_STORE;
        }

        boolean isCrashed() {
            return this == CRASHED_STORE || this == CRASHED_LOG;
        }

        String fileName() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-') + ".zip";
        }
    }

    static Stream<Fixture> stores() {
        return all().filter(fixture -> fixture.kind.isStore());
    }

    static Stream<Fixture> logs() {
        return all().filter(fixture -> fixture.kind.isLog());
    }

    static Stream<Fixture> archivedStores() {
        return all().filter(fixture -> fixture.kind == Kind.ARCHIVED_STORE);
    }

    static Stream<Fixture> members() {
        return all().filter(fixture -> fixture.kind == Kind.CLUSTER_MEMBER);
    }

    private static Stream<Fixture> all() {
        return IntStream.rangeClosed(1, NEWEST_VERSION)
                .boxed()
                .flatMap(version -> Stream.of(Kind.values()).map(kind -> new Fixture(version, kind)))
                .filter(fixture -> fixture.version >= fixture.kind.firstVersion());
    }

    static Path directoryOf(int version) {
        return Path.of("fixtures", "format-" + version);
    }

    /** Creates a store, and returns the highest version that its root or its log declares. */
    static int currentVersion(Path emptyDirectory) throws IOException {
        Store.open(emptyDirectory).close();
        Path segment = segmentsIn(emptyDirectory).get(0);
        return Math.max(
                read(emptyDirectory.resolve("root")).getInt(8), read(segment).getInt(8));
    }

    static List<Path> segmentsIn(Path directory) throws IOException {
        return Archives.filesIn(directory).stream()
                .filter(file -> file.toString().endsWith(".log"))
                .toList();
    }

    static ByteBuffer read(Path file) throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    }

    void unpackTo(Path directory) throws IOException {
        Archives.unpack(directoryOf(version).resolve(kind.fileName()), directory);
    }

    List<Instant> writtenBetween() throws IOException {
        return Files.readAllLines(directoryOf(version).resolve(TIMES)).stream()
                .map(Instant::parse)
                .toList();
    }
}
