package io.gangway.jmh.orderentry;

import io.gangway.Durability;
import io.gangway.Store;
import io.gangway.Transaction;
import io.gangway.Tuple;
import io.gangway.WriteAccess;
import java.util.SplittableRandom;
import java.util.function.ObjIntConsumer;

/** Loads the initial rows, the same ones every time. Each customer has made one payment and one order. */
final class Population {
    private static final long FIRST_PAYMENT = 1000;
    private static final int BATCH = 500;

    private final SplittableRandom random = new SplittableRandom(0);
    private final Store store;
    private final Schema schema;
    private final OrderEntry.Scale scale;

    Population(Store store, Schema schema, OrderEntry.Scale scale) {
        this.store = store;
        this.schema = schema;
        this.scale = scale;
    }

    void load() {
        each(scale.items(), (tx, i) -> tx.put(schema.items, Tuple.of(i), new long[] {random.nextLong(100, 10_001)}));
        for (int w = 1; w <= scale.warehouses(); w++) {
            warehouse(w);
        }
        store.sync();
    }

    private void warehouse(int w) {
        long districtTakings = FIRST_PAYMENT * scale.customers();
        store.put(schema.warehouses, Tuple.of(w), new long[] {tax(), Schema.DISTRICTS * districtTakings});
        each(
                scale.items(),
                (tx, i) -> tx.put(schema.stock, Tuple.of(w, i), new long[] {random.nextLong(10, 101), 0, 0}));
        for (int district = 1; district <= Schema.DISTRICTS; district++) {
            int d = district;
            store.put(schema.districts, Tuple.of(w, d), new long[] {tax(), districtTakings, scale.customers() + 1L});
            each(scale.customers(), (tx, number) -> {
                customer(tx, w, d, number);
                order(tx, w, d, number);
            });
        }
    }

    private void customer(WriteAccess tx, int w, int d, int c) {
        int name = c <= scale.lastNames() ? c : Terminal.skewed(random, 255, scale.lastNames());
        tx.put(schema.customers, Tuple.of(w, d, c), new long[] {-FIRST_PAYMENT, FIRST_PAYMENT, 1, 0});
        tx.put(schema.customersByName, Tuple.of(w, d, name, c), Schema.NO_FIELDS);
        tx.put(schema.history, Tuple.of(w, d, c, 1, w, d), new long[] {FIRST_PAYMENT});
    }

    private void order(WriteAccess tx, int w, int d, int o) {
        // A prime above the number of customers permutes them.
        long c = o * 1_000_003L % scale.customers() + 1;
        boolean delivered = o <= scale.deliveredOrders();
        int lines = random.nextInt(5, 16);
        tx.put(schema.orders, Tuple.of(w, d, o), new long[] {c, delivered ? random.nextInt(1, 11) : 0, lines});
        tx.put(schema.ordersByCustomer, Tuple.of(w, d, c, o), Schema.NO_FIELDS);
        if (!delivered) {
            tx.put(schema.newOrders, Tuple.of(w, d, o), Schema.NO_FIELDS);
        }
        for (int line = 1; line <= lines; line++) {
            long[] row = {
                1 + random.nextLong(scale.items()), delivered ? 0 : random.nextLong(1, 1_000_000), delivered ? 1 : 0
            };
            tx.put(schema.orderLines, Tuple.of(w, d, o, line), row);
        }
    }

    /** Returns a rate in hundredths of a percent. */
    private long tax() {
        return random.nextLong(2001);
    }

    private void each(int count, ObjIntConsumer<WriteAccess> write) {
        for (int start = 1; start <= count; start += BATCH) {
            try (Transaction tx = store.begin()) {
                for (int number = start; number < start + BATCH && number <= count; number++) {
                    write.accept(tx, number);
                }
                tx.commit(Durability.DEFERRED);
            }
        }
    }
}
