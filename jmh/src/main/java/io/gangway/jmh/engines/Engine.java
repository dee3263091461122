package io.gangway.jmh.engines;

import io.gangway.Options;
import io.gangway.Store;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/** Everything that can be measured. */
public enum Engine {
    GANGWAY,
    /** Gangway with a meter registry. */
    GANGWAY_METERED,
    /** Gangway, reading with {@code getForUpdate} in transactions. */
    GANGWAY_LOCKING,
    /** Gangway with 10,000 watches in the measured table, on ranges that lie between its keys. */
    GANGWAY_WATCHED,
    /** Gangway with an archive on the same disk. */
    GANGWAY_ARCHIVED,
    ROCKSDB,
    JE,
    LMDB,
    H2,
    XODUS,
    SQLITE,
    /** No engine: a write and a sync. */
    BARE;

    /** Returns the engine that prints as a name. */
    public static Engine named(String name) {
        return Arrays.stream(values())
                .filter(engine -> engine.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "No engine is named '" + name + "'; choose from " + Arrays.toString(values())));
    }

    /** Returns the engine whose files this one opens. */
    public Engine format() {
        return name().startsWith(GANGWAY.name()) ? GANGWAY : this;
    }

    /** Says whether the work is done by native code. */
    public boolean isNative() {
        return this == ROCKSDB || this == LMDB || this == SQLITE || this == BARE;
    }

    /** Returns where the archive of a trial's store lies, which may not be inside it. */
    public static Path archiveOf(Path directory) {
        return directory.resolveSibling(directory.getFileName() + "-archive");
    }

    /** Opens or creates a database. */
    public Database open(Path directory, Settings settings) throws Exception {
        Files.createDirectories(directory);
        return switch (this) {
            case GANGWAY, GANGWAY_METERED, GANGWAY_LOCKING -> {
                Options.Builder options = GangwayDatabase.options(settings);
                if (this == GANGWAY_METERED) {
                    options.meterRegistry(new SimpleMeterRegistry());
                }
                yield new GangwayDatabase(Store.open(directory, options.build()), this == GANGWAY_LOCKING);
            }
            case GANGWAY_WATCHED ->
                GangwayDatabase.open(directory, GangwayDatabase.options(settings))
                        .watched(10_000);
            case GANGWAY_ARCHIVED ->
                GangwayDatabase.open(
                        directory, GangwayDatabase.options(settings).archive(archiveOf(directory)));
            case ROCKSDB -> new RocksDatabase(directory, settings);
            case JE -> new JeDatabase(directory, settings);
            case LMDB -> new LmdbDatabase(directory);
            case H2 -> new H2Database(directory, settings);
            case XODUS -> new XodusDatabase(directory, settings);
            case SQLITE -> new SqliteDatabase(directory, settings);
            case BARE -> new BareFile(directory);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
