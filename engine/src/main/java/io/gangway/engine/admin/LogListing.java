package io.gangway.engine.admin;

import io.gangway.engine.StoreDirectory;
import io.gangway.engine.archive.ArchiveFiles;
import io.gangway.engine.archive.ArchiveReader;
import io.gangway.engine.archive.FileHeader;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Deadline;
import io.gangway.engine.common.Errors;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.StoreRecord;
import io.gangway.engine.record.TableEntry;
import io.gangway.io.DamageException;
import io.gangway.io.Environment;
import io.gangway.io.Home;
import io.gangway.wal.core.LogRemains;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists the writes in an archive, or in the log of a store that is not open and may be damaged. It changes nothing. One
 * thread.
 */
public final class LogListing {
    /** The kinds of write. A clear is a range delete. */
    public enum Operation {
        PUT,
        DELETE,
        CLEAR
    }

    /**
     * One write, by the user's key.
     *
     * @param time that of its commit, or null if format version 1 logged it
     * @param value that of a put
     * @param before where a clear ends, or null if it runs to the end of its table
     */
    public record Write(
            long lsn,
            @Nullable Instant time,
            Operation operation,
            TableSummary table,
            byte[] key,
            byte @Nullable [] value,
            byte @Nullable [] before) {
        /** Says whether it writes a key, or deletes a range that holds it. */
        public boolean touches(byte[] other) {
            return operation == Operation.CLEAR
                    ? Keys.compare(key, other) <= 0 && (before == null || Keys.compare(other, before) < 0)
                    : Arrays.equals(key, other);
        }
    }

    /** The records that are listed: from an LSN on, made at or after one time and before another. */
    public record Window(long fromLsn, Instant since, Instant before) {}

    /** Takes the writes in the order of the log. */
    public interface Visitor {
        void visit(Write write) throws IOException;
    }

    /** How many records were listed, and the damage that was met, a line each. */
    public record Result(long records, List<String> problems) {}

    private final Map<Integer, TableSummary> tables = new HashMap<>();
    private final List<String> problems = new ArrayList<>();
    private final long fromLsn;
    private final long sinceMicros;
    private final long beforeMicros;
    private final Visitor visitor;
    private long records;

    private LogListing(Window window, Visitor visitor) {
        this.fromLsn = window.fromLsn;
        this.sinceMicros = Deadline.at(window.since);
        this.beforeMicros = Deadline.at(window.before);
        this.visitor = visitor;
    }

    /** Lists a store's log. Tables are named as they are known, or as the log creates them. */
    public static Result ofStore(Path store, List<TableSummary> known, Window window, Visitor visitor)
            throws IOException {
        LogListing listing = new LogListing(window, visitor);
        known.forEach(table -> listing.tables.put(table.id(), table));
        try (Home home = StoreDirectory.lockRemains(Environment.SYSTEM.disk(), store)) {
            LogRemains log =
                    LogRemains.read(Environment.SYSTEM, home.path().resolve(StoreDirectory.LOG), listing::list);
            return new Result(
                    listing.records,
                    Stream.concat(log.problems().stream(), listing.problems.stream())
                            .toList());
        }
    }

    /** Lists an archive, up to any damage or gap, which is thrown. Files that lie before the window are not read. */
    public static Result ofArchive(Path archive, Window window, Visitor visitor) {
        LogListing listing = new LogListing(window, visitor);
        try {
            listing.list(ArchiveFiles.of(Environment.SYSTEM.disk(), archive.toAbsolutePath()));
        } catch (DamageException e) {
            throw Errors.of(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Result(listing.records, listing.problems);
    }

    private void list(ArchiveFiles files) throws IOException {
        int first = files.indexOf(fromLsn);
        while (first + 1 < files.count() && files.header(first + 1).before().timeMicros() < sinceMicros) {
            first++;
        }
        if (first > 0) {
            // A table that was dropped while the archive lagged is missing from the later header.
            learn(files.header(first - 1).tables());
        }
        try (ArchiveReader reader = new ArchiveReader(files, first)) {
            FileHeader named = null;
            while (reader.next() && reader.point().timeMicros() < beforeMicros) {
                if (reader.header() != named) {
                    named = reader.header();
                    learn(named.tables());
                }
                list(reader.point().lsn(), reader.record());
            }
        }
    }

    private void learn(List<TableEntry> entries) {
        entries.forEach(table -> tables.put(table.id(), TableSummary.of(table)));
    }

    private void list(long lsn, byte[] bytes) throws IOException {
        long micros = Batch.timeBytes(bytes, 0, bytes.length) == 0 ? 0 : Batch.timeOf(bytes);
        try {
            if (lsn >= fromLsn && micros >= sinceMicros && micros < beforeMicros) {
                records++;
                Instant time = micros == 0 ? null : Deadline.toInstant(micros);
                for (Batch write = new Batch(bytes); write.next(); ) {
                    visitor.visit(describe(lsn, time, write));
                }
            }
            learn(StoreRecord.decode(bytes).createdTables());
        } catch (MalformedException e) {
            problems.add("Record " + lsn + " " + e.getMessage());
        }
    }

    private Write describe(long lsn, @Nullable Instant time, Batch write) {
        TableSummary table = tables.computeIfAbsent(write.table(), TableSummary::standIn);
        byte[] key = Keys.userKey(write.key());
        return switch (write.kind()) {
            case PUT -> new Write(lsn, time, Operation.PUT, table, key, write.value(), null);
            case DELETE -> new Write(lsn, time, Operation.DELETE, table, key, null, null);
            case CLEAR ->
                new Write(
                        lsn,
                        time,
                        Operation.CLEAR,
                        table,
                        key,
                        null,
                        write.range().userUpper());
        };
    }
}
