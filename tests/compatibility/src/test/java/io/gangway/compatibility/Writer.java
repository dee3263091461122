package io.gangway.compatibility;

import io.gangway.wal.LogOptions;
import io.gangway.wal.WriteAheadLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** A process that writes one fixture, and then closes it or dies. */
final class Writer {
    private Writer() {}

    /** Takes the name of a {@link Fixture.Kind}, and a directory. */
    public static void main(String[] arguments) throws Exception {
        Fixture.Kind kind = Fixture.Kind.valueOf(arguments[0]);
        Path directory = Path.of(arguments[1]);
        AutoCloseable written = switch (kind) {
            case CLOSED_STORE, CRASHED_STORE -> StoreWriter.write(directory);
            case CLOSED_LOG, CRASHED_LOG -> writeLog(directory);
            case ARCHIVED_STORE -> ArchiveWriter.write(directory);
            case CLUSTER_MEMBER -> MemberWriter.write(directory);
        };
        if (!kind.isCrashed()) {
            written.close();
        }
        Runtime.getRuntime().halt(0);
    }

    private static WriteAheadLog writeLog(Path directory) throws IOException {
        WriteAheadLog log = WriteAheadLog.open(
                directory, LogOptions.builder().segmentBytes(64 << 10).build());
        for (long lsn = 1; lsn <= Content.LOG_RECORDS; lsn++) {
            log.append(ByteBuffer.wrap(Content.logRecord(lsn)));
            if (lsn % 2 == 0) {
                log.sync(lsn);
            }
            // Leaves recycled segments, which still hold their old frames.
            if (lsn == Content.LOG_RECORDS - 5) {
                log.discardBefore(Content.LOG_DISCARDED_BEFORE);
            }
        }
        return log;
    }
}
