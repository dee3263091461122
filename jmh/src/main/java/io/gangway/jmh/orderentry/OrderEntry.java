package io.gangway.jmh.orderentry;

import io.gangway.Snapshot;
import io.gangway.Store;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/** The workload on one store. Thread-safe. */
public final class OrderEntry {
    /** The numbers of warehouses, of items, and of customers in a district. */
    public record Scale(int warehouses, int items, int customers) {
        /** Returns TPC-C's proportions. */
        public static Scale standard(int warehouses) {
            return new Scale(warehouses, 100_000, 3000);
        }

        /** Returns how many of a district's first orders are loaded as delivered. */
        int deliveredOrders() {
            return customers * 7 / 10;
        }

        int lastNames() {
            return customers / 3;
        }
    }

    private final Store store;
    private final Scale scale;
    private final Schema schema;

    public OrderEntry(Store store, Scale scale) {
        this.store = store;
        this.scale = scale;
        this.schema = new Schema(store);
    }

    /** Fills an empty store. */
    public void populate() {
        new Population(store, schema, scale).load();
    }

    /** Runs one transaction, chosen by TPC-C's mix. */
    public void runOne() {
        runOne(ThreadLocalRandom.current().nextLong());
    }

    void runOne(long seed) {
        new Terminal(store, schema, scale, new SplittableRandom(seed)).runOne();
    }

    /** Throws {@link IllegalStateException} unless TPC-C's twelve consistency conditions hold. */
    public void check() {
        try (Snapshot snapshot = store.snapshot()) {
            List<String> violations = new Consistency(snapshot, schema, scale).violations();
            if (!violations.isEmpty()) {
                throw new IllegalStateException(
                        "Inconsistent: " + violations.stream().limit(10).toList());
            }
        }
    }
}
