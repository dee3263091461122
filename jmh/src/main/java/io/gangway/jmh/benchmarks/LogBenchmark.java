package io.gangway.jmh.benchmarks;

import io.gangway.jmh.data.Dataset;
import io.gangway.jmh.data.Directories;
import io.gangway.jmh.data.Workspace;
import io.gangway.wal.LogOptions;
import io.gangway.wal.SyncMethod;
import io.gangway.wal.WriteAheadLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The log alone: append a record and sync it. Old records are discarded, so that segments are recycled. */
@SuppressWarnings("NullAway.Init")
public class LogBenchmark extends Defaults {
    private static final int DISCARD_EVERY = 1024;

    @Param
    public SyncMethod syncMethod;

    @Param("116")
    public int recordBytes;

    private byte[] record;
    private Path directory;
    private WriteAheadLog log;

    @Setup
    public void open() throws IOException {
        record = new Dataset(1, recordBytes).randomValue();
        directory = Workspace.fromProperty().newDirectory();
        log = WriteAheadLog.open(
                directory, LogOptions.builder().syncMethod(syncMethod).build());
        DiskProfiler.watch(OptionalLong::empty, OptionalLong::empty);
    }

    @Benchmark
    public void appendAndSync() throws IOException {
        long lsn = log.append(ByteBuffer.wrap(record));
        log.sync(lsn);
        if (lsn % DISCARD_EVERY == 0) {
            log.discardBefore(lsn);
        }
    }

    @TearDown
    public void close() throws IOException {
        DiskProfiler.stopWatching();
        log.close();
        Directories.delete(directory);
    }
}
