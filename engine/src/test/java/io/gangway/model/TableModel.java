package io.gangway.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Table;
import io.gangway.WriteAccess;
import io.gangway.testing.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;

/** What one table should hold, with random operations that are made on both it and the store, and compared. */
final class TableModel {
    private static final int MAX_KEY_BYTES = 8 * Bytes.KIB;

    /** Bytes that escapes, prefixes and signed comparisons get wrong. */
    private static final byte[] AWKWARD = Bytes.bytes(0, 1, 0x7f, 0x80, 0xff);

    final String name;

    private final Random random;
    private final int keyStyle;
    private final NavigableMap<byte[], byte[]> rows;

    /** A range for the store, and the same rows as a view of the model. */
    private record Part(Range<byte[]> range, NavigableMap<byte[], byte[]> rows) {}

    TableModel(String name, Random random) {
        this(name, random, random.nextInt(4), new TreeMap<>(Arrays::compareUnsigned));
    }

    private TableModel(String name, Random random, int keyStyle, NavigableMap<byte[], byte[]> rows) {
        this.name = name;
        this.random = random;
        this.keyStyle = keyStyle;
        this.rows = rows;
    }

    TableModel copy() {
        return new TableModel(name, random, keyStyle, new TreeMap<>(rows));
    }

    void write(WriteAccess tx, Table<byte[], byte[]> table) {
        int choice = random.nextInt(100);
        if (choice < 55) {
            put(tx, table, key());
        } else if (choice < 70) {
            delete(tx, table, key());
        } else if (choice < 80) {
            for (int count = random.nextInt(keyStyle < 2 ? 400 : 40); count > 0; count--) {
                put(tx, table, freshKey());
            }
        } else if (choice < 83) {
            Part part = random.nextInt(8) == 0 ? part() : narrowPart();
            tx.deleteRange(table, part.range);
            part.rows.clear();
        } else if (choice < 92) {
            takeFromQueue(tx, table);
        } else {
            walk(tx, table, part(), 30, tx);
        }
    }

    void read(ReadAccess reader, Table<byte[], byte[]> table) {
        byte[] key = key();
        assertSame("the value", reader.get(table, key), rows.get(key));
        Part part = random.nextBoolean() ? part() : new Part(Range.all(), rows);
        assertSame(reader.first(table, part.range), part.rows.firstEntry());
        assertSame(reader.last(table, part.range), part.rows.lastEntry());
        walk(reader, table, part(), 20, null);
    }

    void readAll(ReadAccess reader, Table<byte[], byte[]> table) {
        walk(reader, table, new Part(Range.all(), rows), Integer.MAX_VALUE, null);
    }

    private void takeFromQueue(WriteAccess tx, Table<byte[], byte[]> table) {
        boolean forward = random.nextBoolean();
        Part part = random.nextBoolean() ? part() : new Part(Range.all(), rows);
        for (int count = 1 + random.nextInt(40); count > 0; count--) {
            Map.Entry<byte[], byte[]> head = forward ? tx.first(table, part.range) : tx.last(table, part.range);
            assertSame(head, forward ? part.rows.firstEntry() : part.rows.lastEntry());
            if (head != null) {
                delete(tx, table, head.getKey());
            }
        }
    }

    /** Follows a cursor in either direction, and with a writer, changes the table around it. */
    private void walk(ReadAccess reader, Table<byte[], byte[]> table, Part part, int steps, WriteAccess writer) {
        boolean forward = random.nextBoolean();
        NavigableMap<byte[], byte[]> expected = forward ? part.rows : part.rows.descendingMap();
        try (Cursor<byte[], byte[]> cursor =
                forward ? reader.scan(table, part.range) : reader.scanReverse(table, part.range)) {
            Map.Entry<byte[], byte[]> next = expected.firstEntry();
            for (int step = 0; step < steps; step++) {
                assertSame(cursor.next() ? Map.entry(cursor.key(), cursor.value()) : null, next);
                if (next == null) {
                    return;
                }
                if (writer != null) {
                    disturb(writer, table, next.getKey(), expected.higherKey(next.getKey()));
                }
                next = expected.higherEntry(next.getKey());
            }
        }
    }

    private void disturb(WriteAccess tx, Table<byte[], byte[]> table, byte[] current, byte[] following) {
        byte[] near = following == null || random.nextBoolean() ? current : following;
        switch (random.nextInt(8)) {
            case 0 -> put(tx, table, near);
            case 1 -> put(tx, table, neighbourOf(near));
            case 2 -> delete(tx, table, near);
            case 3 -> {
                tx.deleteRange(table, Range.from(near).and(Range.through(near)));
                rows.remove(near);
            }
            default -> assertSame("the value", tx.get(table, near), rows.get(near));
        }
    }

    private void put(WriteAccess tx, Table<byte[], byte[]> table, byte[] key) {
        int choice = random.nextInt(1000);
        int limit = choice == 0 ? 300 * Bytes.KIB : choice < 20 ? 20 * Bytes.KIB : choice < 100 ? 2 : 200;
        byte[] value = Bytes.noise(random.nextLong(), random.nextInt(limit));
        tx.put(table, key, value);
        rows.put(key, value);
    }

    private void delete(WriteAccess tx, Table<byte[], byte[]> table, byte[] key) {
        tx.delete(table, key);
        rows.remove(key);
    }

    private Part part() {
        byte[] key = key();
        return switch (random.nextInt(7)) {
            case 0 -> new Part(Range.all(), rows);
            case 1 -> new Part(Range.from(key), rows.tailMap(key, true));
            case 2 -> new Part(Range.after(key), rows.tailMap(key, false));
            case 3 -> new Part(Range.before(key), rows.headMap(key, false));
            case 4 -> new Part(Range.through(key), rows.headMap(key, true));
            case 5 -> prefixPart(Arrays.copyOf(key, Math.max(0, key.length - random.nextInt(3))));
            default -> between(key, key());
        };
    }

    private Part narrowPart() {
        byte[] lower = key();
        return between(
                lower,
                rows.tailMap(lower, true).keySet().stream()
                        .skip(random.nextInt(300))
                        .findFirst()
                        .orElse(lower));
    }

    private Part between(byte[] lower, byte[] upper) {
        byte[] end = Arrays.compareUnsigned(lower, upper) < 0 ? upper : lower;
        return new Part(Range.between(lower, upper), rows.subMap(lower, true, end, false));
    }

    private Part prefixPart(byte[] prefix) {
        byte[] highest = Arrays.copyOf(prefix, MAX_KEY_BYTES);
        Arrays.fill(highest, prefix.length, highest.length, (byte) 0xff);
        return new Part(Range.prefix(prefix), rows.subMap(prefix, true, highest, true));
    }

    /** Returns a key that is present, next to one that is, or new. */
    private byte[] key() {
        byte[] fresh = freshKey();
        byte[] present = rows.ceilingKey(fresh);
        int choice = random.nextInt(10);
        return present == null || choice < 3 ? fresh : choice < 8 ? present : neighbourOf(present);
    }

    private byte[] neighbourOf(byte[] key) {
        int length = key.length + (random.nextBoolean() ? 1 : -1);
        return Arrays.copyOf(key, Math.max(0, Math.min(MAX_KEY_BYTES, length)));
    }

    private byte[] freshKey() {
        return switch (keyStyle) {
            case 0 -> ByteBuffer.allocate(4).putInt(random.nextInt(50_000)).array();
            case 1 -> awkwardKey(0, random.nextInt(9));
            case 2 -> awkwardKey(random.nextBoolean() ? 500 : MAX_KEY_BYTES - 6, random.nextInt(7));
            default -> Bytes.noise(random.nextInt(5000), random.nextInt(random.nextInt(8) == 0 ? MAX_KEY_BYTES : 40));
        };
    }

    private byte[] awkwardKey(int sharedBytes, int ownBytes) {
        byte[] key = new byte[sharedBytes + ownBytes];
        for (int i = sharedBytes; i < key.length; i++) {
            key[i] = AWKWARD[random.nextInt(AWKWARD.length)];
        }
        return key;
    }

    private void assertSame(Map.Entry<byte[], byte[]> actual, Map.Entry<byte[], byte[]> expected) {
        assertSame("the key", actual == null ? null : actual.getKey(), expected == null ? null : expected.getKey());
        if (actual != null) {
            assertSame("the value", actual.getValue(), expected.getValue());
        }
    }

    private void assertSame(String what, byte[] actual, byte[] expected) {
        if (!Arrays.equals(actual, expected)) {
            assertThat(actual).as("%s in %s", what, name).isEqualTo(expected);
        }
    }
}
