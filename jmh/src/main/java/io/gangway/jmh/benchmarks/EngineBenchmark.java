package io.gangway.jmh.benchmarks;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.GangwayDatabase;
import io.gangway.jmh.engines.Session;
import io.gangway.jmh.engines.Settings;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A benchmark on one engine's fresh copy of a loaded store. */
@SuppressWarnings("NullAway.Init")
public abstract class EngineBenchmark extends Defaults {
    @Param({"gangway", "rocksdb", "je"})
    public String engine;

    @Param("1000000")
    public long keys;

    @Param("100")
    public int valueBytes;

    @Param("256")
    public int cacheMiB;

    Dataset data;
    Database database;
    private Path directory;

    /** A thread's session. */
    @State(Scope.Thread)
    public static class Client {
        private @Nullable Session session;

        Session of(Database database) throws Exception {
            if (session == null) {
                session = database.session();
            }
            return session;
        }
    }

    /** Returns the store to copy. */
    Path template(Workspace workspace) throws Exception {
        return workspace.template(Engine.named(engine), data);
    }

    Settings.Goal goal() {
        return Settings.Goal.THROUGHPUT;
    }

    /** Brings the open database to the state that is measured. */
    void prepare() throws Exception {
        database.primeLog();
    }

    /** Throws if the work that was measured left wrong data. */
    void check() throws Exception {}

    @Setup
    public void open() throws Exception {
        Workspace workspace = Workspace.fromProperty();
        data = new Dataset(keys, valueBytes);
        directory = workspace.copyOf(template(workspace));
        Settings settings = new Settings(cacheMiB, Settings.DEFAULT.bufferMiB(), goal());
        database = Engine.named(engine).open(directory, settings);
        prepare();
        DiskProfiler.watch(
                database::flushes,
                () -> database instanceof GangwayDatabase gangway
                        ? OptionalLong.of(gangway.store().stats().checkpoints())
                        : OptionalLong.empty());
    }

    @TearDown
    public void close() throws Exception {
        DiskProfiler.stopWatching();
        check();
        database.close();
        Directories.delete(directory);
        Directories.delete(Engine.archiveOf(directory));
    }
}
