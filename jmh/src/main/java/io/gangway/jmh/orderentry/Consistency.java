package io.gangway.jmh.orderentry;

import static io.gangway.jmh.orderentry.Schema.row;
import static io.gangway.jmh.orderentry.Terminal.rows;

import io.gangway.Range;
import io.gangway.ReadAccess;
import io.gangway.Tuple;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** One check of the consistency conditions of TPC-C's clause 3.3.2, under their numbers there. */
final class Consistency {
    private final List<String> violations = new ArrayList<>();

    /** The history's sums by the (w) and the (w, d) that were paid, and by the (w, d, c) that paid. */
    private final Map<Tuple, Long> payments = new HashMap<>();

    private final ReadAccess snapshot;
    private final Schema schema;
    private final OrderEntry.Scale scale;

    Consistency(ReadAccess snapshot, Schema schema, OrderEntry.Scale scale) {
        this.snapshot = snapshot;
        this.schema = schema;
        this.scale = scale;
    }

    List<String> violations() {
        for (var payment : rows(snapshot, schema.history, Range.all())) {
            Tuple key = payment.getKey();
            for (Tuple party : List.of(
                    Tuple.of(key.get(4)),
                    Tuple.of(key.get(4), key.get(5)),
                    Tuple.of(key.get(0), key.get(1), key.get(2)))) {
                payments.merge(party, payment.getValue()[Schema.CENTS], Long::sum);
            }
        }
        for (int w = 1; w <= scale.warehouses(); w++) {
            long districts = 0;
            for (int d = 1; d <= Schema.DISTRICTS; d++) {
                districts += district(w, d);
            }
            long takings = row(snapshot, schema.warehouses, Tuple.of(w))[Schema.YEAR_TO_DATE];
            require(1, Tuple.of(w), takings == districts);
            require(8, Tuple.of(w), takings == paid(Tuple.of(w)));
        }
        return violations;
    }

    /** Checks a district, and returns its takings. */
    private long district(int w, int d) {
        Tuple key = Tuple.of(w, d);
        long[] district = row(snapshot, schema.districts, key);
        require(9, key, district[Schema.YEAR_TO_DATE] == paid(key));

        TreeSet<Long> waiting = new TreeSet<>();
        rows(snapshot, schema.newOrders, Range.prefix(key))
                .forEach(order -> waiting.add(order.getKey().getLong(2)));
        var orders = rows(snapshot, schema.orders, Range.prefix(key));
        long last = district[Schema.NEXT_ORDER] - 1;
        require(
                2,
                key,
                orders.get(orders.size() - 1).getKey().getLong(2) == last
                        && (waiting.isEmpty() || waiting.last() == last));
        require(3, key, waiting.isEmpty() || waiting.last() - waiting.first() + 1 == waiting.size());

        Map<Long, List<long[]>> lines = new HashMap<>();
        var allLines = rows(snapshot, schema.orderLines, Range.prefix(key));
        allLines.forEach(line -> lines.computeIfAbsent(line.getKey().getLong(2), o -> new ArrayList<>())
                .add(line.getValue()));
        require(
                4,
                key,
                orders.stream()
                                .mapToLong(order -> order.getValue()[Schema.LINES])
                                .sum()
                        == allLines.size());

        Map<Long, Long> charged = new HashMap<>();
        for (var order : orders) {
            long o = order.getKey().getLong(2);
            boolean delivered = order.getValue()[Schema.CARRIER] != 0;
            List<long[]> own = lines.getOrDefault(o, List.of());
            require(5, order.getKey(), delivered != waiting.contains(o));
            require(6, order.getKey(), order.getValue()[Schema.LINES] == own.size());
            for (long[] line : own) {
                require(7, order.getKey(), delivered == (line[Schema.DELIVERED_AT] != 0));
                charged.merge(order.getValue()[Schema.CUSTOMER], delivered ? line[Schema.AMOUNT] : 0, Long::sum);
            }
        }
        long deliveries = 0;
        for (var customer : rows(snapshot, schema.customers, Range.prefix(key))) {
            long[] row = customer.getValue();
            long charges = charged.getOrDefault(customer.getKey().getLong(2), 0L);
            require(10, customer.getKey(), row[Schema.BALANCE] == charges - paid(customer.getKey()));
            require(12, customer.getKey(), row[Schema.BALANCE] + row[Schema.PAID] == charges);
            deliveries += row[Schema.DELIVERIES];
        }
        // As written, this condition holds only for a new database, so it is given the deliveries since.
        require(11, key, orders.size() - waiting.size() == scale.deliveredOrders() + deliveries);
        return district[Schema.YEAR_TO_DATE];
    }

    private long paid(Tuple party) {
        return payments.getOrDefault(party, 0L);
    }

    private void require(int condition, Tuple where, boolean holds) {
        if (!holds) {
            violations.add("condition " + condition + " at " + where);
        }
    }
}
