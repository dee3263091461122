package io.gangway.jmh.orderentry;

import static io.gangway.jmh.orderentry.Schema.row;

import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Tuple;
import io.gangway.WriteAccess;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** One transaction at a random warehouse and district. Inputs are drawn first, so that a retry does the same work. */
final class Terminal {
    private record Line(int item, int supplier, int quantity) {}

    /** Rolls back an order that names an unknown item, as one in a hundred does. */
    private static final class UnknownItemException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Store store;
    private final Schema schema;
    private final OrderEntry.Scale scale;
    private final SplittableRandom random;
    private final int w;
    private final int d;

    Terminal(Store store, Schema schema, OrderEntry.Scale scale, SplittableRandom random) {
        this.store = store;
        this.schema = schema;
        this.scale = scale;
        this.random = random;
        this.w = 1 + random.nextInt(scale.warehouses());
        this.d = 1 + random.nextInt(Schema.DISTRICTS);
    }

    /** Returns what the terminal would display. */
    long runOne() {
        int choice = random.nextInt(100);
        if (choice < 45) {
            return newOrder();
        } else if (choice < 88) {
            return payment();
        } else if (choice < 92) {
            return orderStatus();
        }
        return choice < 96 ? delivery() : stockLevel();
    }

    private long newOrder() {
        int c = skewed(random, 1023, scale.customers());
        Line[] lines = new Line[random.nextInt(5, 16)];
        for (int i = 0; i < lines.length; i++) {
            lines[i] = new Line(skewed(random, 8191, scale.items()), warehouse(1), random.nextInt(1, 11));
        }
        if (random.nextInt(100) == 0) {
            lines[lines.length - 1] = new Line(scale.items() + 1, w, 1);
        }
        try {
            return store.compute(tx -> enter(tx, c, lines));
        } catch (UnknownItemException expected) {
            return 0;
        }
    }

    private long enter(WriteAccess tx, int c, Line[] lines) {
        long[] district = change(tx, schema.districts, Tuple.of(w, d), row -> row[Schema.NEXT_ORDER]++);
        long o = district[Schema.NEXT_ORDER] - 1;
        long tax = district[Schema.TAX] + row(tx, schema.warehouses, Tuple.of(w))[Schema.TAX];
        row(tx, schema.customers, Tuple.of(w, d, c));
        tx.put(schema.orders, Tuple.of(w, d, o), new long[] {c, 0, lines.length});
        tx.put(schema.ordersByCustomer, Tuple.of(w, d, c, o), Schema.NO_FIELDS);
        tx.put(schema.newOrders, Tuple.of(w, d, o), Schema.NO_FIELDS);
        long total = 0;
        for (int i = 0; i < lines.length; i++) {
            Line line = lines[i];
            long[] item = tx.get(schema.items, Tuple.of(line.item));
            if (item == null) {
                throw new UnknownItemException();
            }
            change(tx, schema.stock, Tuple.of(line.supplier, line.item), stock -> {
                stock[Schema.QUANTITY] += (stock[Schema.QUANTITY] >= line.quantity + 10L ? 0 : 91) - line.quantity;
                stock[Schema.SOLD] += line.quantity;
                stock[Schema.SALES]++;
            });
            long amount = line.quantity * item[Schema.CENTS];
            tx.put(schema.orderLines, Tuple.of(w, d, o, i + 1), new long[] {line.item, amount, 0});
            total += amount;
        }
        return total + total * tax / 10_000;
    }

    private long payment() {
        int payerW = warehouse(15);
        int payerD = payerW == w ? d : 1 + random.nextInt(Schema.DISTRICTS);
        ToLongFunction<ReadAccess> payer = customerChoice(payerW, payerD);
        long amount = random.nextLong(100, 500_001);
        return store.compute(tx -> {
            long c = payer.applyAsLong(tx);
            change(tx, schema.warehouses, Tuple.of(w), row -> row[Schema.YEAR_TO_DATE] += amount);
            change(tx, schema.districts, Tuple.of(w, d), row -> row[Schema.YEAR_TO_DATE] += amount);
            long[] customer = change(tx, schema.customers, Tuple.of(payerW, payerD, c), row -> {
                row[Schema.BALANCE] -= amount;
                row[Schema.PAID] += amount;
                row[Schema.PAYMENTS]++;
            });
            tx.put(schema.history, Tuple.of(payerW, payerD, c, customer[Schema.PAYMENTS], w, d), new long[] {amount});
            return customer[Schema.BALANCE];
        });
    }

    private long orderStatus() {
        try (Snapshot snapshot = store.snapshot()) {
            long c = customerChoice(w, d).applyAsLong(snapshot);
            row(snapshot, schema.customers, Tuple.of(w, d, c));
            var latest =
                    Objects.requireNonNull(snapshot.last(schema.ordersByCustomer, Range.prefix(Tuple.of(w, d, c))));
            Tuple order = Tuple.of(w, d, latest.getKey().getLong(3));
            row(snapshot, schema.orders, order);
            return rows(snapshot, schema.orderLines, Range.prefix(order)).size();
        }
    }

    private long delivery() {
        int carrier = random.nextInt(1, 11);
        return store.compute(tx -> {
            long delivered = 0;
            for (int district = 1; district <= Schema.DISTRICTS; district++) {
                Map.Entry<Tuple, long[]> oldest = tx.first(schema.newOrders, Range.prefix(Tuple.of(w, district)));
                if (oldest != null) {
                    deliver(tx, oldest.getKey(), carrier);
                    delivered++;
                }
            }
            return delivered;
        });
    }

    private void deliver(WriteAccess tx, Tuple key, int carrier) {
        tx.delete(schema.newOrders, key);
        long[] order = change(tx, schema.orders, key, row -> row[Schema.CARRIER] = carrier);
        List<Map.Entry<Tuple, long[]>> lines = rows(tx, schema.orderLines, Range.prefix(key));
        for (Map.Entry<Tuple, long[]> line : lines) {
            line.getValue()[Schema.DELIVERED_AT] = System.currentTimeMillis();
            tx.put(schema.orderLines, line.getKey(), line.getValue());
        }
        change(tx, schema.customers, Tuple.of(w, key.getLong(1), order[Schema.CUSTOMER]), row -> {
            row[Schema.BALANCE] += lines.stream()
                    .mapToLong(line -> line.getValue()[Schema.AMOUNT])
                    .sum();
            row[Schema.DELIVERIES]++;
        });
    }

    private long stockLevel() {
        int threshold = random.nextInt(10, 21);
        try (Snapshot snapshot = store.snapshot()) {
            long next = row(snapshot, schema.districts, Tuple.of(w, d))[Schema.NEXT_ORDER];
            Range<Tuple> recent = Range.between(Tuple.of(w, d, next - 20), Tuple.of(w, d, next));
            return rows(snapshot, schema.orderLines, recent).stream()
                    .map(line -> line.getValue()[Schema.ITEM])
                    .distinct()
                    .filter(item -> row(snapshot, schema.stock, Tuple.of(w, item))[Schema.QUANTITY] < threshold)
                    .count();
        }
    }

    /** Chooses a customer by number or, six times in ten, as the middle one of those with a last name. */
    private ToLongFunction<ReadAccess> customerChoice(int warehouse, int district) {
        if (random.nextInt(100) >= 60) {
            int c = skewed(random, 1023, scale.customers());
            return access -> c;
        }
        Tuple name = Tuple.of(warehouse, district, skewed(random, 255, scale.lastNames()));
        return access -> {
            List<Map.Entry<Tuple, long[]>> namesakes = rows(access, schema.customersByName, Range.prefix(name));
            return namesakes.get((namesakes.size() - 1) / 2).getKey().getLong(3);
        };
    }

    /** Returns this warehouse or, some of the time, another. */
    private int warehouse(int remotePercent) {
        boolean remote = scale.warehouses() > 1 && random.nextInt(100) < remotePercent;
        return remote ? (w + random.nextInt(scale.warehouses() - 1)) % scale.warehouses() + 1 : w;
    }

    /** TPC-C's non-uniform choice from 1 to a count. */
    static int skewed(SplittableRandom random, int mask, int count) {
        return (random.nextInt(mask + 1) | random.nextInt(1, count + 1)) % count + 1;
    }

    private static long[] change(WriteAccess tx, Table<Tuple, long[]> table, Tuple key, Consumer<long[]> change) {
        long[] row = row(tx, table, key);
        change.accept(row);
        tx.put(table, key, row);
        return row;
    }

    static List<Map.Entry<Tuple, long[]>> rows(ReadAccess access, Table<Tuple, long[]> table, Range<Tuple> range) {
        try (Cursor<Tuple, long[]> cursor = access.scan(table, range);
                Stream<Map.Entry<Tuple, long[]>> entries = cursor.stream()) {
            return entries.toList();
        }
    }
}
