package io.gangway.wal;

import io.gangway.io.Environment;
import io.gangway.io.SimulatedDisk;
import io.gangway.io.SteppedClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Verbs for the log's tests. Segments are as small as can be, so that little work crosses many. */
final class Logs {
    static final Path DIRECTORY = Path.of("/data/log");
    static final int SEGMENT_BYTES = 64 << 10;

    private Logs() {}

    static LogOptions options(SyncMethod method) {
        return LogOptions.builder()
                .syncMethod(method)
                .segmentBytes(SEGMENT_BYTES)
                .build();
    }

    /** Opens a log with no threads. */
    static StandaloneLog open(SimulatedDisk disk, SyncMethod method) throws IOException {
        return StandaloneLog.open(DIRECTORY, options(method), new Environment(disk, new SteppedClock(), false));
    }

    static StandaloneLog open(SimulatedDisk disk) throws IOException {
        return open(disk, SyncMethod.FDATASYNC);
    }

    static Path segment(int number) {
        return DIRECTORY.resolve("%012d.log".formatted(number));
    }

    /** Returns random bytes, the same for the same arguments. */
    static ByteBuffer record(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    /** Appends a record of each length, syncs them together, and returns them. */
    static List<ByteBuffer> flush(WriteAheadLog log, int... lengths) throws IOException {
        List<ByteBuffer> records = new ArrayList<>();
        for (int length : lengths) {
            ByteBuffer record = record(log.lastLsn(), length);
            log.append(record.duplicate());
            records.add(record);
        }
        log.sync(log.lastLsn());
        return records;
    }

    /** Makes many flushes of one record each, and returns the records. */
    static List<ByteBuffer> flushEach(WriteAheadLog log, int count, int length) throws IOException {
        List<ByteBuffer> records = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            records.addAll(flush(log, length));
        }
        return records;
    }

    /** Returns copies of the durable records from an LSN on, and checks their numbering. */
    static List<ByteBuffer> read(WriteAheadLog log, long fromLsn) throws IOException {
        List<ByteBuffer> records = new ArrayList<>();
        try (LogReader reader = log.read(fromLsn)) {
            while (reader.next()) {
                if (reader.lsn() != fromLsn + records.size()) {
                    throw new AssertionError("LSN " + reader.lsn() + " came in place " + records.size());
                }
                ByteBuffer record = reader.record();
                records.add(ByteBuffer.allocate(record.remaining()).put(record).flip());
            }
        }
        return records;
    }

    static List<ByteBuffer> recover(SimulatedDisk disk) throws IOException {
        try (WriteAheadLog log = open(disk)) {
            return read(log, log.firstLsn());
        }
    }
}
