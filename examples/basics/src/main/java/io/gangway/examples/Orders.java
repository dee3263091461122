package io.gangway.examples;

import io.gangway.Codec;
import io.gangway.Codecs;
import io.gangway.Cursor;
import io.gangway.Range;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.Transaction;
import io.gangway.Tuple;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * A shop: orders with ids from a sequence and an index, requests that may be repeated, and an outbox with consumers.
 */
public final class Orders {
    record Order(String customer, String item, long quantity) {
        static final Codec<Order> CODEC = Codecs.TUPLE.map(
                order -> Tuple.of(order.customer, order.item, order.quantity),
                fields -> new Order(fields.getString(0), fields.getString(1), fields.getLong(2)));
    }

    private final Store store;
    private final Table<Long, Order> orders;

    /** The index, from (customer, order number) to the order's item. */
    private final Table<Tuple, String> byCustomer;

    /** From a request's idempotency key to the order that it placed. */
    private final Table<String, Long> requests;

    /** The orders that await shipping, oldest first. */
    private final Table<Long, String> outbox;

    Orders(Store store) {
        this.store = store;
        orders = store.table("orders", Codecs.LONG, Order.CODEC);
        byCustomer = store.table("items by customer", Codecs.TUPLE, Codecs.STRING);
        requests = store.table("requests", Codecs.STRING, Codecs.LONG);
        outbox = store.table("outbox", Codecs.LONG, Codecs.STRING);
    }

    /** Saves an order with its index entry and its message, unless the request was made within the last day. */
    long place(String request, Order order) {
        return store.compute(tx -> {
            Long number = tx.get(requests, request);
            if (number == null) {
                number = store.sequence("orders").next();
                tx.put(requests, request, number, Duration.ofDays(1));
                tx.put(orders, number, order);
                tx.put(byCustomer, Tuple.of(order.customer(), number), order.item());
                tx.put(outbox, number, "ship " + order.quantity() + " " + order.item());
            }
            return number;
        });
    }

    /** Returns the items that a customer ordered last, newest first. */
    List<String> latest(String customer, int limit) {
        try (Cursor<Tuple, String> index = store.scanReverse(byCustomer, Range.prefix(Tuple.of(customer)))) {
            return index.stream().limit(limit).map(Map.Entry::getValue).toList();
        }
    }

    /** Takes the oldest message that no other consumer has, waiting for one, and returns its order's number. */
    long shipNext() {
        while (true) {
            // The watch comes before the look, so that no order slips in between.
            CompletableFuture<Void> change = store.watch(outbox, Range.all());
            try (Transaction tx = store.begin()) {
                Map.Entry<Long, String> message = tx.firstForUpdate(outbox, Range.all());
                if (message != null) {
                    change.cancel(false);
                    tx.delete(outbox, message.getKey());
                    tx.commit();
                    return message.getKey();
                }
            }
            change.join();
        }
    }

    public static void main(String[] args) {
        ExecutorService consumers = Executors.newFixedThreadPool(4);
        Set<Long> placed = new HashSet<>();
        Set<Long> shipped = new HashSet<>();
        try (Store store = Store.open(Path.of(args[0]))) {
            Orders shop = new Orders(store);
            List<CompletableFuture<Long>> shipments = Stream.generate(
                            () -> CompletableFuture.supplyAsync(shop::shipNext, consumers))
                    .limit(1000)
                    .toList();
            String run = UUID.randomUUID().toString();
            for (int i = 0; i < 2000; i++) {
                placed.add(shop.place(run + i / 2, new Order("customer-" + i / 2 % 50, "rope " + i / 2, 3)));
            }
            System.out.printf("1,000 requests, each sent twice, placed %,d orders%n", placed.size());
            System.out.println("The latest of customer-7, through the index: " + shop.latest("customer-7", 3));
            shipments.forEach(shipment -> shipped.add(shipment.join()));
        }
        boolean once = shipped.equals(placed);
        System.out.println(once ? "Every order was shipped exactly once" : "AN ORDER WAS LOST OR SHIPPED TWICE");
        System.exit(once ? 0 : 1);
    }
}
