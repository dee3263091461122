package io.gangway.twophase.stress;

import static io.gangway.twophase.stress.Tables.ABSENT;
import static io.gangway.twophase.stress.Tables.KEYS;
import static io.gangway.twophase.stress.Tables.cell;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.WriteAccess;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * Random reads and writes through one snapshot or transaction, recorded so that they can be checked once it is known
 * which state they ran on. A transaction learns that late, since locking the head may move it to a newer one. One
 * thread.
 */
final class Trace implements AutoCloseable {
    private static final int END = -1;

    private final Tables tables;
    private final ReadAccess reader;
    private final SplittableRandom random;
    private final List<Consumer<int[]>> steps = new ArrayList<>();
    private final List<Walk> walks = new ArrayList<>();

    Trace(Tables tables, ReadAccess reader, SplittableRandom random) {
        this.tables = tables;
        this.reader = reader;
        this.random = random;
    }

    /** Gets a key, or opens a cursor over at most so many keys; and then moves every open cursor a little. */
    void read(int span) {
        int table = random.nextInt(Tables.COUNT);
        int key = random.nextInt(KEYS);
        if (random.nextInt(10) == 0) {
            int end = Math.min(KEYS, key + 1 + random.nextInt(span));
            int count = (int) reader.count(tables.rows().get(table), Range.between(key, end));
            steps.add(cells ->
                    check("A count", table, key, count, (int) Arrays.stream(cells, cell(table, key), cell(table, end))
                            .filter(writer -> writer != ABSENT)
                            .count()));
        } else if (random.nextBoolean()) {
            int found = Tables.writerOf(table, key, reader.get(tables.rows().get(table), key));
            steps.add(cells -> check("A get", table, key, found, cells[cell(table, key)]));
        } else {
            walks.add(new Walk(table, key, Math.min(KEYS, key + 1 + random.nextInt(span)), random.nextBoolean()));
        }
        walks.forEach(walk -> walk.move(random.nextInt(1 + span / 4)));
    }

    /** Puts a key, deletes a run of keys one by one, or deletes a range. */
    void write(WriteAccess writer, int id) {
        int table = random.nextInt(Tables.COUNT);
        Table<Integer, byte[]> rows = tables.rows().get(table);
        int from = random.nextInt(KEYS);
        int to = Math.min(KEYS, from + 1 + random.nextInt(table == 2 ? 24 : 6));
        int roll = random.nextInt(100);
        boolean puts = roll >= (table == 2 ? 40 : 15);
        if (roll < 4) {
            writer.deleteRange(rows, Range.between(from, to));
        } else {
            for (int key = from; key < to; key++) {
                if (puts && roll % 4 == 0) {
                    writer.put(rows, key, Tables.value(table, key, id), Duration.ofDays(1));
                } else if (puts) {
                    writer.put(rows, key, Tables.value(table, key, id));
                } else if (roll % 2 == 0) {
                    // This is as good as a delete, and makes the remover race with the writers.
                    writer.put(rows, key, Tables.value(table, key, id), Instant.EPOCH);
                } else {
                    writer.delete(rows, key);
                }
            }
        }
        steps.add(cells -> Arrays.fill(cells, cell(table, from), cell(table, to), puts ? id : ABSENT));
        if (writer instanceof Transaction tx && random.nextInt(5) == 0) {
            Transaction.Savepoint savepoint = tx.savepoint();
            tx.deleteRange(rows, Range.between(from - 3, to + 3));
            tx.put(rows, from, new byte[0]);
            savepoint.rollback();
        }
    }

    /** Checks every read against a state, and returns that state with the writes. */
    int[] replayOn(Model.State state) {
        int[] cells = state.cells().clone();
        steps.forEach(step -> step.accept(cells));
        return cells;
    }

    @Override
    public void close() {
        walks.forEach(walk -> walk.cursor.close());
    }

    private static void check(String what, int table, int key, int found, int wanted) {
        if (found != wanted) {
            throw new AssertionError(
                    "%s at key %d of table %d found %d, not %d".formatted(what, key, table, found, wanted));
        }
    }

    /** A cursor, which reads each value only when it is about to move on, whatever has happened meanwhile. */
    private final class Walk {
        final Cursor<Integer, byte[]> cursor;
        private final int table;
        private final int lower;
        private final int upper;
        private final int stride;
        private int position;
        private boolean onEntry;
        private boolean ended;

        /** During a replay, what the entry held when the cursor came to it. */
        private int wantedWriter;

        Walk(int table, int lower, int upper, boolean forward) {
            Table<Integer, byte[]> rows = tables.rows().get(table);
            Range<Integer> range = Range.between(lower, upper);
            this.cursor = forward ? reader.scan(rows, range) : reader.scanReverse(rows, range);
            this.table = table;
            this.lower = lower;
            this.upper = upper;
            this.stride = forward ? 1 : -1;
            this.position = forward ? lower - 1 : upper;
        }

        void move(int entries) {
            for (int i = 0; i <= entries && !ended; i++) {
                int from = position;
                if (onEntry) {
                    int found = Tables.writerOf(table, from, cursor.value());
                    steps.add(cells -> check("A cursor's value", table, from, found, wantedWriter));
                }
                onEntry = cursor.next();
                ended = !onEntry;
                int reached = onEntry ? cursor.key() : END;
                steps.add(cells -> checkStep(cells, from, reached));
                position = reached;
            }
        }

        private void checkStep(int[] cells, int from, int reached) {
            int key = from + stride;
            while (key >= lower && key < upper && cells[cell(table, key)] == ABSENT) {
                key += stride;
            }
            check("A cursor's step", table, from, reached, key >= lower && key < upper ? key : END);
            wantedWriter = reached == END ? ABSENT : cells[cell(table, reached)];
        }
    }
}
