package io.gangway.examples;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Snapshot;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Tuple;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A shop: orders with a secondary index on tuple keys, and an outbox that several consumers compete for. */
public final class Orders {
    record Order(String customer, String item, long quantity) {
        /** A tuple makes a quick codec for a small record. */
        static final Codec<Order> CODEC =
                Codec.of(order -> Codecs.TUPLE.encode(Tuple.of(order.customer, order.item, order.quantity)), bytes -> {
                    Tuple fields = Codecs.TUPLE.decode(bytes);
                    return new Order(fields.getString(0), fields.getString(1), fields.getLong(2));
                });
    }

    private final Store store;
    private final Table<Long, Order> orders;

    /** The index. Its keys, (customer, order number), say everything. */
    private final Table<Tuple, byte[]> byCustomer;

    /** The queue of orders that await shipping, oldest first. */
    private final Table<Long, String> outbox;

    /** From an order's number to the consumer that shipped it. */
    private final Table<Long, String> shipments;

    Orders(Store store) {
        this.store = store;
        orders = store.table("orders", Codecs.LONG, Order.CODEC);
        byCustomer = store.table("orders by customer", Codecs.TUPLE, Codecs.BYTES);
        outbox = store.table("outbox", Codecs.LONG, Codecs.STRING);
        shipments = store.table("shipments", Codecs.LONG, Codecs.STRING);
    }

    /** Saves an order, its index entry and its message, all or none, and returns its number. */
    long place(Order order) {
        return store.compute(tx -> {
            Map.Entry<Long, Order> newest = tx.last(orders, Range.all());
            long number = newest == null ? 1 : newest.getKey() + 1;
            tx.put(orders, number, order);
            tx.put(byCustomer, Tuple.of(order.customer(), number), new byte[0]);
            tx.put(outbox, number, "ship " + order.quantity() + " " + order.item());
            return number;
        });
    }

    /** Returns a customer's latest orders, newest first. The snapshot keeps the index and the orders in step. */
    List<Order> latest(String customer, int limit) {
        try (Snapshot snapshot = store.snapshot();
                Cursor<Tuple, byte[]> index = snapshot.scanReverse(byCustomer, Range.prefix(Tuple.of(customer)))) {
            return index.stream()
                    .limit(limit)
                    .map(entry -> Objects.requireNonNull(
                            snapshot.get(orders, entry.getKey().getLong(1))))
                    .toList();
        }
    }

    /**
     * Takes the oldest message, if there is one, and returns its order's number. Of two consumers that take the same
     * message one commits, and the other runs again. So do nothing in the transaction but use the store.
     */
    OptionalLong shipNext(String consumer) {
        return store.compute(tx -> {
            Map.Entry<Long, String> message = tx.first(outbox, Range.all());
            if (message == null) {
                return OptionalLong.empty();
            }
            tx.delete(outbox, message.getKey());
            tx.put(shipments, message.getKey(), consumer + ": " + message.getValue());
            return OptionalLong.of(message.getKey());
        });
    }

    /** Empties the outbox with competing consumers, and returns the orders that each shipped. */
    List<List<Long>> shipAll(int consumers) throws InterruptedException, ExecutionException {
        List<Callable<List<Long>>> tasks = new ArrayList<>();
        for (int i = 1; i <= consumers; i++) {
            String consumer = "consumer " + i;
            tasks.add(() -> {
                List<Long> shipped = new ArrayList<>();
                for (OptionalLong next = shipNext(consumer); next.isPresent(); next = shipNext(consumer)) {
                    shipped.add(next.getAsLong());
                }
                return shipped;
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(consumers);
        try {
            List<List<Long>> shipped = new ArrayList<>();
            for (Future<List<Long>> result : threads.invokeAll(tasks)) {
                shipped.add(result.get());
            }
            return shipped;
        } finally {
            threads.shutdown();
        }
    }

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        int count = 1000;
        List<String> items = List.of("rope", "anchor", "lantern");
        List<Long> shipped;
        try (Store store = Store.open(Path.of(args[0]))) {
            Orders shop = new Orders(store);
            for (int i = 0; i < count; i++) {
                shop.place(new Order("customer-" + i % 50, items.get(i % items.size()), 1 + i % 7));
            }
            System.out.printf("Placed %,d orders. The latest of customer-7, through the index:%n", count);
            shop.latest("customer-7", 3).forEach(order -> System.out.println("  " + order));

            List<List<Long>> shares = shop.shipAll(4);
            System.out.println("Four consumers emptied the outbox, taking "
                    + shares.stream().map(List::size).toList());
            shipped = shares.stream().flatMap(List::stream).toList();
        }
        boolean once = shipped.size() == count && shipped.stream().distinct().count() == count;
        System.out.println(once ? "Every order was shipped exactly once" : "AN ORDER WAS LOST OR SHIPPED TWICE");
        System.exit(once ? 0 : 1);
    }
}
