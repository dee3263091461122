package io.gangway.engine.admin;

import io.gangway.engine.StoreDirectory;
import io.gangway.engine.batch.Batch;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.common.Keys;
import io.gangway.engine.record.HiddenChange;
import io.gangway.engine.record.StoreRecord;
import io.gangway.io.Environment;
import io.gangway.io.Home;
import io.gangway.wal.core.LogRemains;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the writes in the log of a store that is not open, and may be damaged. It changes nothing. One thread. */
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
     * @param value that of a put
     * @param before where a clear ends, or null if it runs to the end of its table
     */
    public record Write(
            long lsn,
            Operation operation,
            TableSummary table,
            byte[] key,
            byte @Nullable [] value,
            byte @Nullable [] before) {}

    /** Takes the writes in the order of the log. */
    public interface Visitor {
        void visit(Write write) throws IOException;
    }

    /** How many records were listed, and the damage that was met, a line each. */
    public record Result(long records, List<String> problems) {}

    private final Map<Integer, TableSummary> tables = new HashMap<>();
    private final List<String> problems = new ArrayList<>();
    private final long fromLsn;
    private final Visitor visitor;
    private long records;

    private LogListing(List<TableSummary> known, long fromLsn, Visitor visitor) {
        known.forEach(table -> tables.put(table.id(), table));
        this.fromLsn = fromLsn;
        this.visitor = visitor;
    }

    /** Lists the records from an LSN on. Tables are named as they are known, or as the log creates them. */
    public static Result read(Path store, List<TableSummary> known, long fromLsn, Visitor visitor) throws IOException {
        LogListing listing = new LogListing(known, fromLsn, visitor);
        try (Home home = StoreDirectory.lockRemains(Environment.SYSTEM.disk(), store)) {
            LogRemains log =
                    LogRemains.read(Environment.SYSTEM, home.path().resolve(StoreDirectory.LOG), listing::list);
            return new Result(
                    listing.records,
                    Stream.concat(log.problems().stream(), listing.problems.stream())
                            .toList());
        }
    }

    private void list(long lsn, byte[] bytes) throws IOException {
        if (lsn < fromLsn) {
            return;
        }
        records++;
        try {
            for (Batch write = new Batch(bytes); write.next(); ) {
                visitor.visit(describe(lsn, write));
            }
            for (HiddenChange change : StoreRecord.decode(bytes).hiddenChanges()) {
                if (change instanceof HiddenChange.TableCreated created) {
                    tables.put(created.table().id(), TableSummary.of(created.table()));
                }
            }
        } catch (MalformedException e) {
            problems.add("Record " + lsn + " " + e.getMessage());
        }
    }

    private Write describe(long lsn, Batch write) {
        TableSummary table = tables.computeIfAbsent(write.table(), TableSummary::standIn);
        byte[] key = Keys.userKey(write.key());
        return switch (write.kind()) {
            case PUT -> new Write(lsn, Operation.PUT, table, key, write.value(), null);
            case DELETE -> new Write(lsn, Operation.DELETE, table, key, null, null);
            case CLEAR ->
                new Write(lsn, Operation.CLEAR, table, key, null, write.range().userUpper());
        };
    }
}
